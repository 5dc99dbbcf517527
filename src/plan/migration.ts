// What carrying out moves is like: how long it takes, what holds it up, and what clients notice.
import { MAX_TOP } from '../model/limits.ts';
import { compareNames, nameFields } from '../model/name.ts';
import { sumOver } from '../model/slots.ts';
import type { RankedKey } from '../profile/counts.ts';
import { knows } from '../profile/profile.ts';
import { nameIn } from '../profile/slot-names.ts';
import type { PlanContext } from './context.ts';
import type { RateRange, Rates } from './rates.ts';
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

export function durationOf(
  { profile, sized, memory }: PlanContext,
  slots: readonly number[],
  rates: Rates,
): SecondsRange {
  const { keys, bytes, serializedBytes } = profile.slots;
  const sent = knows(profile, 'serializedBytes') ? serializedBytes : sized ? bytes : memory;
  const total = (perSlot: Float64Array): number => slots.reduce((sum, slot) => sum + perSlot[slot], 0);
  return timeFor(
    [slots.length, rates.slotsPerSecond],
    [total(keys), rates.keysPerSecond],
    [total(sent), rates.bytesPerSecond],
  );
}

export function clientEffects(context: PlanContext, slots: readonly number[]): ClientEffects {
  const { keys } = context.profile.slots;
  const filled = slots.filter((slot) => keys[slot] > 0);
  if (filled.length === 0) return { movedShare: 0, ask: null };
  const { bytesPerSecond, keysPerSecond } = context.rates.legacy;
  const effort = (slot: number): number =>
    keys[slot] / keysPerSecond[0] + context.memory[slot] / bytesPerSecond[0];
  const busiestSlot = filled.reduce((busiest, slot) => (effort(slot) > effort(busiest) ? slot : busiest));
  return {
    movedShare: filled.reduce((sum, slot) => sum + keys[slot], 0) / sumOver(keys),
    ask: {
      slots: filled.length,
      busiestSlot,
      keys: keys[busiestSlot],
      seconds: durationOf(context, [busiestSlot], context.rates.legacy),
    },
  };
}

/** Looks at the largest key of each moving slot, and at the largest and longest keys overall. */
export function findBlockingKeys(context: PlanContext, steps: readonly Step[]): BlockingKey[] {
  const { profile, nodes, rates, maxBulkBytes } = context;
  const stepOf = new Map(steps.flatMap((step) => step.slots.map((slot) => [slot, step])));
  const wireSize = (key: RankedKey): number => key.serializedBytes || key.bytes;
  const stall = (key: RankedKey): SecondsRange =>
    timeFor(
      [wireSize(key), rates.legacy.bytesPerSecond],
      [key.type === 'string' ? 0 : key.elements, STALL_ELEMENTS_PER_SECOND],
    );
  const tooLarge = (key: RankedKey): boolean => wireSize(key) > maxBulkBytes;

  const largest = [...stepOf.keys()].flatMap((slot): RankedKey[] => {
    const [name, bytes] = [nameIn(profile.slots.largestKeys, slot), profile.slots.largestBytes[slot]];
    return name
      ? [{ ...name, slot, bytes, serializedBytes: 0, elements: 0, type: 'unknown', database: 0 }]
      : [];
  });
  // Later entries know more about the same key, and replace earlier ones.
  const known = [...largest, ...profile.topKeys, ...profile.longestKeys].filter(({ slot }) =>
    stepOf.has(slot),
  );
  return [...new Map(known.map((key) => [`${key.slot} ${key.bytes} ${key.name}`, key])).values()]
    .filter((key) => tooLarge(key) || stall(key)[1] >= STALL_SECONDS)
    .sort(
      (a, b) => Number(tooLarge(b)) - Number(tooLarge(a)) || stall(b)[1] - stall(a)[1] || compareNames(a, b),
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
      stallSeconds: stall(key),
    }));
}
