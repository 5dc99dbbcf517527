// What carrying out moves is like: how long it takes, what holds it up, and what clients notice.
import { MAX_TOP } from '../model/limits.ts';
import { compareNames, nameFields } from '../model/name.ts';
import { sumOver } from '../model/slots.ts';
import type { RankedKey } from '../profile/counts.ts';
import { nameIn } from '../profile/slot-names.ts';
import type { PlanContext } from './context.ts';
import type { MigrationRates, RateRange } from './rates.ts';
import { STALL_ELEMENTS_PER_SECOND } from './rates.ts';
import type { BlockingKey, ClientEffects, SecondsRange } from './result.ts';
import type { Step } from './steps.ts';

/** A key that may hold its source this long is worth naming. */
const STALL_SECONDS = 0.1;

function timeFor(...work: [amount: number, rate: RateRange][]): SecondsRange {
  const at = (end: 0 | 1): number =>
    Math.round(1000 * work.reduce((seconds, [amount, rate]) => seconds + amount / rate[end], 0)) / 1000;
  return [at(1), at(0)];
}

/** A key whose own size is known, with the time for which MIGRATE holds its source. */
export interface LargeKey extends RankedKey {
  wireBytes: number;
  /** 0 for a string, which is copied in one piece. */
  rebuiltElements: number;
  stall: SecondsRange;
}

/** The largest key of each of these slots, and those of the largest and longest keys overall that lie in them. */
export function largeKeysIn(
  { profile, rates, knowsSerialized }: PlanContext,
  slots: readonly number[],
): LargeKey[] {
  const { largestKeys, largestBytes, serializedBytes } = profile.slots;
  const largest = slots.flatMap((slot): RankedKey[] => {
    const [name, bytes] = [nameIn(largestKeys, slot), largestBytes[slot]];
    return name
      ? [{ ...name, slot, bytes, serializedBytes: 0, elements: 0, type: 'unknown', database: 0 }]
      : [];
  });
  const wanted = new Set(slots);
  // Later entries know more about the same key, and replace earlier ones.
  const known = [...largest, ...profile.topKeys, ...profile.longestKeys].filter(({ slot }) =>
    wanted.has(slot),
  );
  return [...new Map(known.map((key) => [`${key.slot} ${key.bytes} ${key.name}`, key])).values()].map(
    (key) => {
      const wireBytes =
        key.serializedBytes || Math.min(key.bytes, knowsSerialized ? serializedBytes[key.slot] : Infinity);
      const rebuiltElements = key.type === 'string' ? 0 : key.elements;
      const stall = timeFor(
        [wireBytes, rates.legacy.bytesPerSecond],
        [rebuiltElements, STALL_ELEMENTS_PER_SECOND],
      );
      return { ...key, wireBytes, rebuiltElements, stall };
    },
  );
}

/** `largeKeys` are those in the slots. Either method has the target build a collection element by element. */
export function durationOf(
  context: PlanContext,
  slots: readonly number[],
  largeKeys: readonly LargeKey[],
  method: keyof MigrationRates,
): SecondsRange {
  const { profile, sized, memory } = context;
  const rates = context.rates[method];
  const { keys, bytes, serializedBytes } = profile.slots;
  const sent = context.knowsSerialized ? serializedBytes : sized ? bytes : memory;
  const total = (perSlot: Float64Array): number => slots.reduce((sum, slot) => sum + perSlot[slot], 0);
  const time = timeFor(
    [slots.length, rates.slotsPerSecond],
    [total(keys), rates.keysPerSecond],
    [total(sent), rates.bytesPerSecond],
    [largeKeys.reduce((sum, key) => sum + key.rebuiltElements, 0), STALL_ELEMENTS_PER_SECOND],
  );
  // The rates are for a stream of keys, and do not speed up a single one.
  const atLeastLongest = (end: 0 | 1): number =>
    largeKeys.reduce((most, { stall }) => Math.max(most, stall[end]), time[end]);
  return [atLeastLongest(0), atLeastLongest(1)];
}

export function clientEffects(
  context: PlanContext,
  slots: readonly number[],
  largeKeys: readonly LargeKey[],
): ClientEffects {
  const { keys } = context.profile.slots;
  const filled = slots.filter((slot) => keys[slot] > 0);
  if (filled.length === 0) return { movedShare: 0, ask: null };
  const bySlot = Map.groupBy(largeKeys, ({ slot }) => slot);
  const { slot: busiestSlot, seconds } = filled
    .map((slot) => ({ slot, seconds: durationOf(context, [slot], bySlot.get(slot) ?? [], 'legacy') }))
    .reduce((busiest, each) =>
      (each.seconds[1] - busiest.seconds[1] || keys[each.slot] - keys[busiest.slot]) > 0 ? each : busiest,
    );
  return {
    movedShare: filled.reduce((sum, slot) => sum + keys[slot], 0) / sumOver(keys),
    ask: { slots: filled.length, busiestSlot, keys: keys[busiestSlot], seconds },
  };
}

export function findBlockingKeys(
  { nodes, maxBulkBytes }: PlanContext,
  steps: readonly Step[],
  largeKeys: readonly LargeKey[],
): BlockingKey[] {
  const stepOf = new Map(steps.flatMap((step) => step.slots.map((slot) => [slot, step])));
  const tooLarge = (key: LargeKey): boolean => key.wireBytes > maxBulkBytes;
  return largeKeys
    .filter((key) => tooLarge(key) || key.stall[1] >= STALL_SECONDS)
    .sort(
      (a, b) => Number(tooLarge(b)) - Number(tooLarge(a)) || b.stall[1] - a.stall[1] || compareNames(a, b),
    )
    .slice(0, MAX_TOP)
    .map((key) => ({
      ...nameFields('key', key),
      problem: tooLarge(key) ? 'too-large' : 'stalls',
      slot: key.slot,
      from: nodes[stepOf.get(key.slot)!.from].id,
      to: nodes[stepOf.get(key.slot)!.to].id,
      type: key.type,
      bytes: key.bytes,
      serializedBytes: key.serializedBytes || null,
      elements: key.elements || null,
      stallSeconds: key.stall,
    }));
}
