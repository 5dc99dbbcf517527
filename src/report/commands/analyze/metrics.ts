// The metrics of `analyze`. Slots and keys get no labels, and prefixes and groups only so many.
import type { Amount, Analysis } from '../../../analysis/result.ts';
import { countSlots } from '../../../model/slots.ts';
import { nameText, nodeLabel } from '../../cells.ts';
import type { Metric } from '../../document.ts';
import { metricsOf } from '../../document.ts';

const MOST_PREFIXES = 100;
const MOST_GROUPS = 1000;
/** The groups beyond those are summed under this name. */
const SMALLER_GROUPS = '(smaller groups)';

type Row = Amount & { label: string; withoutTtl: Amount | null };

export function analysisMetrics(analysis: Analysis): Metric[] {
  const prefixes = analysis.topPrefixes.slice(0, MOST_PREFIXES);
  return [
    ...metricsOf([analysis], () => ({}), {
      keys: ['Keys in the input.', ({ totals }) => totals.keys],
      bytes: ['MEMORY USAGE of the keys in the input.', ({ totals }) => totals.bytes],
      uncovered_slots: [
        'Slots that no primary owns.',
        ({ nodes, uncovered }) => (nodes.length > 0 ? countSlots(uncovered) : null),
      ],
      least_share_ratio: [
        'The lowest share ratio that a reshard could give the heaviest primary.',
        ({ balance }) => balance?.floorRatio,
      ],
      analysis_input_timestamp_seconds: ['When the oldest input was taken.', oldestInput],
    }),
    ...metricsOf(analysis.nodes, (node) => ({ node: nodeLabel(node), id: node.id }), {
      node_slots: ['Slots that the primary owns.', ({ slotCount }) => slotCount],
      node_keys: ['Keys on the primary.', ({ keys }) => keys],
      node_bytes: ['MEMORY USAGE of the keys on the primary.', ({ bytes }) => bytes],
      node_share_ratio: ["The primary's load over its fair share.", ({ ratio }) => ratio],
    }),
    ...loadMetrics(
      'prefix',
      prefixes.map((row) => ({ ...row, label: nameText('prefix', row) })),
    ),
    ...loadMetrics(
      'group',
      analysis.groups.map((row, rank) => ({
        ...row,
        label: rank < MOST_GROUPS ? nameText('name', row) : SMALLER_GROUPS,
      })),
    ),
  ];
}

function loadMetrics(kind: 'prefix' | 'group', rows: Row[]): Metric[] {
  return metricsOf(rows, ({ label }) => ({ [kind]: label }), {
    [`${kind}_keys`]: [`Keys of the ${kind}.`, ({ keys }) => keys],
    [`${kind}_bytes`]: [`MEMORY USAGE of the keys of the ${kind}.`, ({ bytes }) => bytes],
    [`${kind}_without_ttl_bytes`]: [
      `The part of the ${kind} that has no TTL.`,
      ({ withoutTtl }) => withoutTtl?.bytes,
    ],
  });
}

function oldestInput({ inputs }: Analysis): number | null {
  const oldest = inputs.reduce((least, { takenAt = Infinity }) => Math.min(least, takenAt), Infinity);
  return oldest === Infinity ? null : oldest / 1000;
}
