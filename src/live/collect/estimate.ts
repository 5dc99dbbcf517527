// For `--quick`: from the counts of a sample to those of the whole shard.
//
// Each sampled key stands for a whole number of keys, so the tables still add up after scaling. The slots do not
// depend on that: their key counts are the server's own.
import { SLOT_COUNT, slotsIn, sumOver } from '../../model/slots.ts';
import { CELL_LENGTH, type Cells, listCells, toCells } from '../../profile/cells.ts';
import type { Counts, Load } from '../../profile/counts.ts';
import { filtersOf, type Scope } from '../../profile/scope.ts';
import { rowsOf, toTable, type UsageTable } from '../../profile/usage.ts';

export interface Sample {
  /** The keys that were drawn from each slot, whatever the filters. */
  drawn: Float64Array;
  /** Their sum, and their sizes. */
  measured: Load;
  /** What to multiply keys and bytes by. The second is the greater if the node's memory calls for it. */
  weight: Load;
}

/** With fewer sampled keys than this, a slot is taken to be like the other such slots, and a hash tag is left out. */
const TELLING_KEYS = 10;

/** `exact` has the number of keys in every slot. Changes `counts`. */
export function extrapolate(counts: Counts, sample: Sample, exact: Float64Array, scope: Scope): void {
  const { weight } = sample;
  estimateSlots(counts, sample, exact, scope);
  const { byType, bySize, expiry, outsideDatabase0, filteredOut, tags, slots } = counts;
  tags.entries = tags.entries.filter(({ keys }) => keys >= TELLING_KEYS);
  tags.missed.keys = Math.max(tags.missed.keys, TELLING_KEYS);
  const loads = [
    ...Object.values(byType),
    ...bySize,
    ...expiry.remaining,
    ...expiry.byDay.values(),
    ...tags.entries.flatMap((tag) => [tag, tag.missed]),
    expiry.never,
    outsideDatabase0,
    filteredOut,
    tags.missed,
  ];
  for (const load of new Set(loads))
    [load.keys, load.bytes] = [load.keys * weight.keys, load.bytes * weight.bytes];
  for (const tag of tags.entries)
    [tag.keys, tag.bytes] = [
      Math.min(tag.keys, slots.keys[tag.slot]),
      Math.min(tag.bytes, slots.bytes[tag.slot]),
    ];
  counts.prefixes.rows = scaleTable(counts.prefixes.rows, weight);
  counts.groups = scaleTable(counts.groups, weight);
}

function estimateSlots(
  { slots }: Counts,
  { drawn, measured, weight }: Sample,
  exact: Float64Array,
  scope: Scope,
): void {
  const { slots: ranges = [[0, SLOT_COUNT - 1]], ...otherFilters } = filtersOf(scope);
  const passesAll = Object.keys(otherFilters).length === 0;
  const wanted = slotsIn(ranges).filter((slot) => exact[slot] > 0);
  /** What a key of these slots adds, on average. */
  const meanOf = (some: number[]): Load & { expiring: number } => {
    const sum = (column: Float64Array): number => some.reduce((total, slot) => total + column[slot], 0);
    const keys = sum(drawn);
    if (keys > 0)
      return {
        keys: sum(slots.keys) / keys,
        bytes: sum(slots.bytes) / keys,
        expiring: sum(slots.expiringKeys) / keys,
      };
    return {
      keys: Number(passesAll),
      bytes: passesAll ? measured.bytes / Math.max(1, measured.keys) : 0,
      expiring: 0,
    };
  };
  const common = meanOf(wanted.filter((slot) => drawn[slot] < TELLING_KEYS));
  const unseen = wanted.map((slot) => {
    const mean = drawn[slot] < TELLING_KEYS ? common : meanOf([slot]);
    return { slot, mean, keys: Math.max(0, exact[slot] - drawn[slot]) };
  });
  // Without a filter, the slots must come to the same bytes as the tables.
  const unseenBytes = unseen.reduce((total, { mean, keys }) => total + mean.bytes * keys, 0);
  const stretch =
    passesAll && !scope.slots
      ? (measured.bytes * (weight.bytes - 1)) / (unseenBytes || 1)
      : weight.bytes / weight.keys;
  const [roundKeys, roundBytes, roundExpiring] = [carrying(), carrying(), carrying()];
  for (const { slot, mean, keys } of unseen) {
    const added = roundKeys(keys * mean.keys);
    if (added === 0) continue;
    slots.keys[slot] += added;
    slots.bytes[slot] += roundBytes(((added * mean.bytes) / mean.keys) * stretch);
    slots.expiringKeys[slot] += Math.min(added, roundExpiring((added * mean.expiring) / mean.keys));
  }
}

/** A standalone server has no counts by slot, so what the sample does not place is spread evenly. */
export function spreadOverSlots({ drawn, weight }: Sample, keys: number): Float64Array {
  const placed = drawn.map((count) => (count < TELLING_KEYS ? count : count * weight.keys));
  const each = Math.max(0, keys - sumOver(placed)) / SLOT_COUNT;
  const round = carrying();
  return placed.map((count) => count + round(each));
}

/** Rounds each of a run of numbers so that the sum stays right. */
function carrying(): (value: number) => number {
  let carried = 0.5;
  return (value) => {
    const whole = Math.floor((carried += value));
    carried -= whole;
    return whole;
  };
}

function scaleTable(table: UsageTable, { keys, bytes }: Load): UsageTable {
  const scale = (cells: Cells): Cells =>
    toCells(listCells(cells).map((number, at) => number * [1, keys, bytes][at % CELL_LENGTH]));
  return toTable(
    rowsOf(table).map(([name, { kinds, places }]) => [
      name,
      { kinds: scale(kinds), places: places && scale(places) },
    ]),
  );
}
