// Ways to colour the map of slots.
import { counted } from '../../../model/quantities.ts';
import type { SlotRange } from '../../../model/slots.ts';
import { SLOT_COUNT, slotsIn } from '../../../model/slots.ts';
import type { LegendEntry, Unit } from './plot.tsx';

export const OWNER_COLOURS = 7;
/** Classes start at these multiples of the median, so an even spread looks even and only real outliers glow. */
const HEAT_STEPS = [0.5, 1, 2, 5, 20, 100];
/** A circled slot is this many times the median, and within this factor of the heaviest. */
const RINGED_FROM = 20;
const MOST_RINGS = 8;

export interface Layer {
  title: string;
  /** For each slot, the class that paints it. */
  paints: string[];
  legend: LegendEntry[];
  /** Slots to circle, since a single cell is easily missed. */
  rings?: number[];
  note?: string;
}

export interface MapNode {
  label: string;
  slots: SlotRange[];
}

export function heatLayer(title: string, perSlot: number[], { format }: Unit): Layer {
  const loads = Float64Array.from(perSlot.filter((load) => load > 0)).sort();
  const median = loads[loads.length >> 1] ?? 0;
  const floors = [0, 1, ...HEAT_STEPS.map((step) => Math.max(1, Math.ceil(step * median)))];
  const classOf = (load: number): number => floors.findLastIndex((floor) => floor <= load);

  const legend = floors.flatMap((_, heat) => {
    const members = loads.filter((load) => classOf(load) === heat);
    const count = heat === 0 ? SLOT_COUNT - loads.length : members.length;
    const range = heat === 0 ? ['Empty'] : new Set([members[0], members[count - 1]].map(format));
    return count === 0
      ? []
      : [{ paint: `h${heat}`, label: [...range].join(' to '), detail: counted(count, 'slot') }];
  });
  const rings = [...perSlot.keys()]
    .filter((slot) => perSlot[slot] > Math.max(RINGED_FROM * median, loads[loads.length - 1] / RINGED_FROM))
    .sort((a, b) => perSlot[b] - perSlot[a])
    .slice(0, MOST_RINGS);
  return {
    title,
    paints: perSlot.map((load) => `h${classOf(load)}`),
    legend: legend.reverse(),
    rings,
    note: rings.length > 0 ? 'The heaviest slots are circled.' : undefined,
  };
}

/** For each slot, the label of the node that has it. */
export function labelsBySlot(nodes: MapNode[]): (string | null)[] {
  const labels = Array<string | null>(SLOT_COUNT).fill(null);
  for (const { label, slots } of nodes) for (const [from, to] of slots) labels.fill(label, from, to + 1);
  return labels;
}

/** Colours follow the order of `nodes`, so layers over the same nodes agree. */
export function ownerLayer(title: string, nodes: MapNode[], unowned: string): Layer {
  const paints = Array<string>(SLOT_COUNT).fill('h0');
  const entries = nodes.flatMap(({ label, slots }, index) => {
    const [paint, owned] = [`o${index % OWNER_COLOURS}`, slotsIn(slots)];
    for (const slot of owned) paints[slot] = paint;
    return owned.length > 0 ? [{ paint, label, detail: counted(owned.length, 'slot') }] : [];
  });
  const distinct = new Set(entries.map(({ paint }) => paint)).size === entries.length;
  const left = paints.filter((paint) => paint === 'h0').length;
  return {
    title,
    paints,
    legend: [
      ...(distinct ? entries : []),
      ...(left > 0 ? [{ paint: 'h0', label: unowned, detail: counted(left, 'slot') }] : []),
    ],
    note: distinct
      ? undefined
      : `${counted(entries.length, 'node')} share ${OWNER_COLOURS} colours. Choose a node to see its slots alone.`,
  };
}
