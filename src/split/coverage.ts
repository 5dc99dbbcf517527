// Whether the inputs are all the shards of their cluster. A restore without one would look complete.
import { InputError, type Warning } from '../model/errors.ts';
import { formatRanges, SLOT_COUNT, type SlotRange, slotsIn, toRanges } from '../model/slots.ts';
import type { Profile } from '../profile/profile.ts';

/** A run of empty slots less likely than this is taken for a missing shard. */
const LOG_FALSE_ALARM = Math.log(1e-12);
/** CRC16 spreads serial names less than evenly, and so leaves shorter runs empty that chance would not. */
const SHORTEST_RUN = 128;
const NAMED_RANGES = 4;

/** Refuses several inputs that lack a shard. One that is given alone may be meant so, and gets a warning. */
export function checkCoverage(profile: Profile): Warning[] {
  const missing = missingSlots(profile);
  if (missing.length === 0) return [];
  const slots =
    formatRanges(missing.slice(0, NAMED_RANGES)) + (missing.length > NAMED_RANGES ? ' and more' : '');
  if (profile.sources.length === 1) {
    const message = `${profile.sources[0].name} seems to be one shard of a cluster: it has nothing for slots ${slots}. To restore the cluster, give a snapshot of every shard.`;
    return [{ code: 'partial-dump', message }];
  }
  throw new InputError(
    'missing-shard',
    `A shard is missing: the inputs have nothing for slots ${slots}. Give a snapshot of every shard, or name the slots to restore with --slot.`,
  );
}

function missingSlots({ sources, wholeCluster, scope, slots: { keys } }: Profile): SlotRange[] {
  if (wholeCluster || (sources.length === 1 && sources[0].clusterMode === false)) return [];
  const wanted = slotsIn(scope.slots ?? [[0, SLOT_COUNT - 1]]);
  const owned = sources.map(({ node }) => node?.slots);
  if (!owned.every((ranges) => ranges !== undefined)) return unlikelyGaps(wanted, keys);
  return toRanges(new Set(wanted).difference(new Set(slotsIn(owned.flat()))));
}

/** It counts occupied slots, not keys, since a million keys under three hash tags fall in only three slots. */
function unlikelyGaps(wanted: number[], keys: Float64Array): SlotRange[] {
  const empty = wanted.filter((slot) => keys[slot] === 0);
  const occupied = wanted.length - empty.length;
  return toRanges(empty).filter(([from, to]) => {
    const length = to - from + 1;
    const logChance = Math.log(occupied) + occupied * Math.log(1 - length / wanted.length);
    return occupied > 0 && length >= SHORTEST_RUN && logChance < LOG_FALSE_ALARM;
  });
}
