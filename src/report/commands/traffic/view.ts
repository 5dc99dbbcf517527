// A traffic report, with the look-ups and the columns that all its sections share. Readers see rates, not totals.
import { formatBytes } from '../../../model/quantities.ts';
import type { Activity, TrafficReport } from '../../../traffic/result.ts';
import { countCell, figures, muted, names, nodeLabel } from '../../cells.ts';
import type { Unit } from '../../charts.ts';
import type { Cell, Column } from '../../document.ts';
import { formatCpu, formatRate } from '../../traffic-phrases.ts';

export interface View extends TrafficReport {
  label: (id: string) => string;
  /** A total as an amount for each second. It stays a total where the length of a log is not known. */
  perSecond: (total: number) => number;
  /** How amounts from `perSecond` are headed and written. */
  units: Record<keyof Activity, Unit & { title: string }>;
  /** Columns for those of the figures that some row has, and a row's cells under them. */
  activityColumns: (
    rows: readonly Activity[],
    wanted?: (keyof Activity)[],
  ) => { columns: Column[]; cells: (row: Activity) => Cell[] };
  /** Both are empty without a topology. */
  ownerColumns: Column[];
  ownerCells: (id: string | null) => Cell[];
}

const ALL_FIGURES: (keyof Activity)[] = ['commands', 'reads', 'writes', 'cpuMicroseconds', 'bytes'];

export function createView(report: TrafficReport): View {
  const { nodes, seconds, source } = report;
  const labels = new Map(nodes.map((node) => [node.id, nodeLabel(node)]));
  const label = (id: string): string => labels.get(id) ?? id;
  const perSecond = (total: number): number => total / (seconds ?? 1);
  const suffix = seconds === null ? '' : '/s';
  const counts = (title: string): View['units']['commands'] => ({
    title: title + suffix,
    format: formatRate,
    base: 1000,
  });
  const units: View['units'] = {
    commands: counts('Commands'),
    reads: counts('Reads'),
    writes: counts('Writes'),
    cpuMicroseconds: { title: 'CPU', format: formatCpu, base: 1000 },
    bytes: { title: (source === 'log' ? 'Sent' : 'Network') + suffix, format: formatBytes, base: 1024 },
  };
  return {
    ...report,
    label,
    perSecond,
    units,
    activityColumns(rows, wanted = ALL_FIGURES) {
      const known = wanted.filter((figure) => rows.some((row) => row[figure] !== null));
      const cell = (total: number | null, { format }: Unit): Cell =>
        total === null ? countCell(null) : { value: total, text: format(perSecond(total)) };
      return {
        columns: figures(...known.map((figure) => units[figure].title)),
        cells: (row) => known.map((figure) => cell(row[figure], units[figure])),
      };
    },
    ownerColumns: nodes.length > 0 ? names('Owner') : [],
    ownerCells: (id) => (nodes.length > 0 ? [id === null ? muted('no owner') : label(id)] : []),
  };
}

export function formatSeconds(seconds: number): string {
  return `${formatRate(seconds)} s`;
}
