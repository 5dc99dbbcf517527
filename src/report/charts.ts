// Charts as plain data. A section lists its own, and only the HTML page draws them (output/html/charts/).
import { formatBytes, formatCount, formatPercent } from '../model/quantities.ts';
import type { SlotRange } from '../model/slots.ts';
import { SLOT_COUNT } from '../model/slots.ts';

export type Chart =
  | BarChart
  | FlowChart
  | TreemapChart
  | TreeChart
  | GrowthChart
  | SlotLoadChart
  | SlotMapChart;

/** The most characters to show of a name. A page that would be too large asks again, for shorter names. */
export interface NameLengths {
  /** In a table or a chart. */
  name: number;
  /** In the slot map, which holds thousands of names. */
  slotName: number;
}

export interface Unit {
  format: (value: number) => string;
  /** An axis counts in powers of this, such as KiB and MiB for 1024. */
  base: number;
}

export const BYTES: Unit = { format: formatBytes, base: 1024 };
export const COUNT: Unit = { format: formatCount, base: 1000 };

export interface LegendEntry {
  /** The CSS class that colours it. */
  paint: string;
  label: string;
  detail?: string;
  line?: boolean;
}

export const FAIR_SHARE: LegendEntry = { paint: 'fair', label: 'Fair share', line: true };

export const MAXMEMORY: LegendEntry = { paint: 'limit', label: 'maxmemory', line: true };

export function headroomMark(headroom: number): LegendEntry {
  return {
    paint: 'headroom',
    label: `${formatPercent(1 - headroom).replace('.0', '')} of maxmemory`,
    line: true,
  };
}

/** Labelled bars against reference marks. */
export interface BarChart {
  kind: 'bars';
  caption: string;
  rows: BarRow[];
  series: LegendEntry[];
  marks?: LegendEntry[];
  /** What an alert on a row means. */
  alert?: string;
  unit: Unit;
  /** Whether it shows the same as the bars in the section's first table, which the page can then leave out. */
  replacesTableBars?: boolean;
}

export interface BarRow {
  label: string;
  /** One for each series. */
  values: number[];
  /** One for each mark; null where the row has none. */
  marks?: (number | null)[];
  /** Gives the row's bars the colour of an alert. */
  alert?: boolean;
  note?: string;
}

/** Ribbons from sources to targets, as wide as what they carry. */
export interface FlowChart {
  kind: 'flows';
  caption: string;
  flows: { from: string; to: string; value: number }[];
  unit: Unit;
}

/** Parts of a total as tiles. What they leave of the total gets a tile of its own. */
export interface TreemapChart {
  kind: 'treemap';
  caption: string;
  /** Largest first, with printable labels. */
  parts: { label: string; value: number }[];
  total: number;
  unit: Unit;
}

/** Prefixes that the reader can zoom into, search and see by node. It stands in for its section's blocks. */
export interface TreeChart {
  kind: 'tree';
  root: TreeBranch;
  /** The labels of the primaries. */
  nodes: string[];
  /** What a load is. */
  measure: 'bytes' | 'keys';
}

export interface TreeBranch {
  /** Printable. */
  label: string;
  keys: number;
  load: number;
  /** Each is a label and its text. */
  facts: string[][];
  /** Each is an index into the chart's nodes, keys and a load. Null if unknown. */
  nodes: number[][] | null;
  /** What they leave of it belongs to prefixes that are too light to be listed. */
  children: TreeBranch[];
}

/** Each node's memory in the past and over the coming months, against its limit. */
export interface GrowthChart {
  kind: 'growth';
  /** The first to fill comes first. */
  nodes: {
    label: string;
    history: { day: number; usedMemory: number }[];
    /** By month. */
    forecast: number[];
    forecastRange: { low: number[]; high: number[] } | null;
    maxmemory: number | null;
    daysToFull: number | null;
  }[];
  months: number;
  headroom: number;
}

/** A histogram of the slots by their load. It is the one chart that is drawn after its section's blocks. */
export interface SlotLoadChart {
  kind: 'slot-loads';
  perSlot: number[];
  unit: Unit;
  /** What the slots hold, such as `keys`. */
  noun: string;
}

/** All slots as a square that the reader can recolour and inspect. A document has one at most. */
export interface SlotMapChart {
  kind: 'slot-map';
  /** Up to five ways to colour it: by load, or by owner with `unowned` as the label of the other slots. */
  layers: (
    | { title: string; perSlot: number[]; unit: Unit; /** The label of no load. */ zero?: string }
    | { title: string; owners: MapNode[]; unowned: string }
  )[];
  facts: SlotFact[];
  /** The nodes whose slots can be highlighted. */
  nodes: MapNode[];
  /** The slot that is inspected when the page opens. */
  firstSlot: number;
}

export interface MapNode {
  label: string;
  slots: SlotRange[];
}

/** One line of what the map tells about a slot. */
export interface SlotFact {
  label: string;
  /** Printable text for each slot. */
  values: (string | null)[];
  code?: boolean;
}

/** For each slot, the label of the node that has it. */
export function labelsBySlot(nodes: MapNode[]): (string | null)[] {
  const labels = Array<string | null>(SLOT_COUNT).fill(null);
  for (const { label, slots } of nodes) for (const [from, to] of slots) labels.fill(label, from, to + 1);
  return labels;
}

export function largest(values: readonly (number | null | undefined)[]): number {
  return values.reduce<number>((most, value) => Math.max(most, value ?? 0), 0);
}
