// Whether two profiles can be compared, in what respects, and what may make the comparison mislead.
import { isDeepStrictEqual } from 'node:util';
import { missingPrimaries } from '../analysis/warnings.ts';
import type { Warning } from '../model/errors.ts';
import { InputError } from '../model/errors.ts';
import { counted } from '../model/quantities.ts';
import { countSlots, sumOver } from '../model/slots.ts';
import type { Profile } from '../profile/profile.ts';
import { knows, requireComplete } from '../profile/profile.ts';
import { filtersOf, sameKeys } from '../profile/scope.ts';
import type { Topology } from '../topology/topology.ts';
import { evenTopology } from '../topology/topology.ts';
import type { Pair } from './pair.ts';

const SIDES = ['older', 'newer'];
/** Without a topology, a missing shard shows as empty ranges among this many. */
const RANGES_TO_CHECK = 128;

export interface Comparable {
  /** Of keys and hash tags. */
  names: boolean;
  prefixes: boolean;
  groups: boolean;
  warnings: Warning[];
}

export function checkComparable(
  pair: Pair,
  topology: Topology | undefined,
  samePseudonyms: boolean,
): Comparable {
  const [older, newer] = pair.profiles;
  for (const profile of pair.profiles) {
    if (profile.skipped?.some((count) => count !== 'sketch')) requireComplete(profile, 'compared');
  }
  if (!isDeepStrictEqual(filtersOf(older.scope), filtersOf(newer.scope))) {
    throw new InputError(
      'not-comparable',
      'The two inputs were scanned with different filters, so keys would seem to come and go. Give the filters that the saved profile was made with, or make it again.',
    );
  }
  const names = samePseudonyms || !(older.redacted || newer.redacted);
  const prefixes = sameKeys(older.scope, newer.scope);
  const groups = isDeepStrictEqual(older.scope.groups, newer.scope.groups);
  const messages = {
    'partial-dump': missingShards(pair, topology),
    'newer-first':
      Math.min(...timesOf(older)) > Math.max(...timesOf(newer)) &&
      'The first input was taken after the second, so growth shows as shrinking. Swap them.',
    'unlike-sizes': unlikeSizes(pair),
    'redacted-input':
      !names &&
      'The names in a redacted profile mean nothing in another, so prefixes, groups, hash tags and keys are not compared. Give --redact to diff instead.',
    'unlike-prefixes':
      names &&
      !prefixes &&
      'The inputs were scanned with different --prefix-delimiter or --prefix-depth, so prefixes are not compared.',
    'coarse-prefixes':
      names &&
      prefixes &&
      pair.profiles.some(({ sampledPrefixes }) => sampledPrefixes?.missed.keys) &&
      'The profile of version 1 kept only its heaviest prefixes, so a prefix is listed only if it changed by more than all the others hold. If you still have its dump, compare with that.',
    'unlike-groups':
      names &&
      !groups &&
      'The inputs were not scanned with the same --group patterns, so groups are not compared.',
  };
  const own = pair.profiles.flatMap(({ warnings }) => warnings);
  return {
    names,
    prefixes: names && prefixes,
    groups: names && groups,
    warnings: [
      ...new Map(own.map((warning) => [warning.message, warning])).values(),
      ...Object.entries(messages).flatMap(([code, message]) => (message ? { code, message } : [])),
    ],
  };
}

/** An unknown time is NaN, which is neither before nor after any other. */
function timesOf({ sources }: Profile): number[] {
  return sources.map(({ takenAt }) => takenAt ?? NaN);
}

function missingShards({ profiles }: Pair, topology = evenTopology(RANGES_TO_CHECK)): string | undefined {
  for (const [side, profile] of profiles.entries()) {
    const other = profiles[1 - side];
    const emptyInBoth = new Set(missingPrimaries(other, topology));
    const slots = missingPrimaries(profile, topology)
      .filter((primary) => !emptyInBoth.has(primary))
      .flatMap((primary) => primary.slots);
    const keys = sumOver(other.slots.keys, slots);
    if (keys === 0) continue;
    return (
      `The ${SIDES[side]} input probably covers only part of the cluster: it has no key in ` +
      `${counted(countSlots(slots), 'slot')} where the ${SIDES[1 - side]} has ${counted(keys, 'key')}. Give dumps of the same shards.`
    );
  }
  return undefined;
}

function unlikeSizes({ profiles, measure }: Pair): string | undefined {
  const sized = profiles.findIndex((profile) => knows(profile, 'bytes'));
  if (measure === 'keys') {
    return sized >= 0 && !knows(profiles[1 - sized], 'bytes')
      ? `The ${SIDES[1 - sized]} input has no sizes, so only key counts are compared.`
      : undefined;
  }
  // A later version of a format measures as the earlier one did.
  const [before, after] = profiles.map(
    ({ sources }) => new Set(sources.map(({ format }) => format.replace(/ \d+$/, ''))),
  );
  if (!before.isDisjointFrom(after)) return undefined;
  return (
    `The sizes come from different kinds of input (${[...before].join(', ')}; ${[...after].join(', ')}). ` +
    'If these measure a key differently, part of the change in bytes is not real. Key counts are not affected.'
  );
}
