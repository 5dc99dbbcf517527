// The metrics of `traffic`. Slots and keys get no labels, and prefixes only so many.
import type { Activity, TrafficReport } from '../../../traffic/result.ts';
import { nameText, nodeLabel } from '../../cells.ts';
import { type Labels, type Metric, metricsOf } from '../../document.ts';

const MOST_PREFIXES = 100;

export function trafficMetrics(report: TrafficReport): Metric[] {
  const { seconds, verdict, totals, nodes, prefixes } = report;
  const rate = (total: number | null, unit = 1): number | null =>
    total === null || seconds === null ? null : total / unit / seconds;
  const rates = <Row extends Activity>(
    stem: string,
    of: string,
    rows: readonly Row[],
    labelsOf: (row: Row) => Labels,
  ): Metric[] =>
    metricsOf(rows, labelsOf, {
      [`${stem}_commands_per_second`]: [`Commands ${of}.`, ({ commands }) => rate(commands)],
      [`${stem}_reads_per_second`]: [`Reads ${of}.`, ({ reads }) => rate(reads)],
      [`${stem}_writes_per_second`]: [`Writes ${of}.`, ({ writes }) => rate(writes)],
      [`${stem}_bytes_per_second`]: [
        `Bytes ${of}; from a log, of requests only.`,
        ({ bytes }) => rate(bytes),
      ],
      [`${stem}_cpu_ratio`]: [
        `The part of one core spent in commands ${of}.`,
        ({ cpuMicroseconds }) => rate(cpuMicroseconds, 1e6),
      ],
    });
  const nodeLabels = (node: TrafficReport['nodes'][number]): Labels => ({
    node: nodeLabel(node),
    id: node.id,
  });
  return [
    ...metricsOf([report], () => ({}), {
      traffic_window_seconds: ['How long the traffic was watched or logged.', () => seconds],
      traffic_busiest_slot_ratio: [
        "The busiest slot's part of all slots' traffic.",
        () => verdict.slot?.share,
      ],
      traffic_least_share_ratio: [
        'The share ratio that moving slots could give a busy primary.',
        () => verdict.bestRatio,
      ],
      traffic_cross_slot_commands: [
        'Commands in the logs that would get CROSSSLOT.',
        () => report.crossSlot.commands,
      ],
      traffic_undeclared_key_scripts: [
        'Script calls in the logs that used undeclared keys.',
        () => report.undeclaredKeys.commands,
      ],
    }),
    ...rates('traffic', 'in all', [totals], () => ({})),
    ...rates('traffic_node', 'on the primary', nodes, nodeLabels),
    ...metricsOf(nodes, nodeLabels, {
      traffic_node_share_ratio: ["The primary's traffic over its fair share.", ({ ratio }) => ratio],
    }),
    ...rates('traffic_prefix', 'for the keys of the prefix', prefixes.slice(0, MOST_PREFIXES), (row) => ({
      prefix: nameText('prefix', row),
    })),
  ];
}
