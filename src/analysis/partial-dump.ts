// Tells a dump of only some shards from a skewed cluster.
import type { Warning } from '../model/errors.ts';
import type { Profile } from '../profile/profile.ts';
import { isFiltered } from '../profile/profile.ts';
import { formatCount } from '../model/quantities.ts';
import { countSlots, sumOver } from '../model/slots.ts';
import type { Primary, Topology } from '../topology/topology.ts';
import { listAddresses } from './warnings.ts';

/** Chance is ruled out below this. It is strict because CRC16 spreads serial names less than evenly. */
const LOG_FALSE_ALARM = Math.log(1e-6);
/** An empty primary is suspect only if this many of its slots would be in use, were it like the rest. */
const EXPECTED_SLOTS = 5;

/**
 * The primaries that own slots and have no keys where chance predicts many. It counts occupied
 * slots, not keys, since a million keys under three hash tags are only three throws of the dice.
 */
export function missingPrimaries(profile: Profile, { primaries }: Topology): Primary[] {
  if (profile.wholeCluster || isFiltered(profile.scope)) return [];
  const owners = primaries.filter(({ slots }) => slots.length > 0);
  const empty = owners.filter(({ slots }) => sumOver(profile.slots.keys, slots) === 0);
  if (empty.length === 0 || empty.length === owners.length) return [];

  const covered = owners.flatMap(({ slots }) => slots);
  const slotCount = countSlots(covered);
  const emptyCount = countSlots(empty.flatMap(({ slots }) => slots));
  const occupied = sumOver(profile.slots.keys.map(Math.sign), covered);
  // Each term bounds the chance that the occupied slots all miss these primaries.
  const logChance = Math.min(
    occupied * Math.log(1 - emptyCount / slotCount),
    emptyCount * Math.log(1 - occupied / slotCount),
  );
  if (logChance + logChoices(owners.length, empty.length) > LOG_FALSE_ALARM) return [];

  const density = occupied / (slotCount - emptyCount);
  return empty.filter(({ slots }) => countSlots(slots) * density >= EXPECTED_SLOTS);
}

/** The logarithm of the number of ways to pick `picked` of `count`. */
function logChoices(count: number, picked: number): number {
  let sum = 0;
  for (let index = 0; index < picked; index++) sum += Math.log((count - index) / (index + 1));
  return sum;
}

/** One warning if any primary is missing, otherwise none. */
export function partialDumpWarnings(missing: readonly Primary[]): Warning[] {
  if (missing.length === 0) return [];
  const slots = formatCount(countSlots(missing.flatMap((primary) => primary.slots)));
  const message =
    `The dump probably covers only part of the cluster: it has no key in the ${slots} slots of ` +
    `${listAddresses(missing)}. Give a dump of every primary.`;
  return [{ code: 'partial-dump', message }];
}
