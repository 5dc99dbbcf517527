// A traffic report, with the look-ups and the columns that all its sections share. Readers see rates, not totals.
import { formatBytes, formatCount, formatPercent } from '../../../model/quantities.ts';
import type { Activity, BusyName, TrafficReport } from '../../../traffic/result.ts';
import { countCell, figures, muted, nameInProse, names, nodeLabel } from '../../cells.ts';
import type { Unit } from '../../charts.ts';
import type { Cell, Column, Span } from '../../document.ts';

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

/** A rare command does not round to nothing. */
export function formatRate(rate: number): string {
  return rate >= 9.95 || Number.isInteger(rate) ? formatCount(rate) : String(Number(rate.toPrecision(2)));
}

/** Microseconds in each second, as a part of one core. */
export function formatCpu(microseconds: number): string {
  const cores = microseconds / 1e6;
  return cores > 0 && cores < 0.01 ? `${Number((100 * cores).toPrecision(2))}%` : formatPercent(cores);
}

export function formatSeconds(seconds: number): string {
  return `${formatRate(seconds)} s`;
}

/** `key cart:7` or `hash tag {acme}`. */
export function busyName(busiest: BusyName): Span[] {
  return busiest.kind === 'tag'
    ? ['hash tag ', nameInProse('tag', busiest)]
    : ['key ', nameInProse('key', busiest)];
}
