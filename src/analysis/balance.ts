// How evenly the primaries share the load.
import { CheckError, InputError } from '../model/errors.ts';
import { countSlots, sumOver } from '../model/slots.ts';
import type { Primary } from '../topology/topology.ts';
import { UNCOVERED } from '../topology/topology.ts';
import { memoryLimits } from './memory-limits.ts';
import { explainExcess, strayLoadOf } from './causes.ts';
import type { Load } from '../profile/counts.ts';
import type { Analysis, Balance, NodeLoad } from './result.ts';
import { heaviestSlots } from './slot-load.ts';
import type { AnalysisContext } from './context.ts';

/** A primary above this multiple of the fair share is heavy. */
const HEAVY_RATIO = 1.05;
const SLOTS_PER_HEAVY_NODE = 3;
/** Beyond this many slots for each primary, one slot more adds too little to make a primary heavy. */
const PIGEONHOLE_ROUNDS = 20;

/**
 * As in redis-cli, the fair share is the mean over the primaries that own slots, failed ones included.
 * Primaries that are missing from the dump are left out, or all the others would look heavy.
 */
export function nodeLoads(context: AnalysisContext, loads: Load[], missing: readonly Primary[]): NodeLoad[] {
  const { profile, topology, measure } = context;
  const limits = profile.sources.some(({ node }) => node) ? memoryLimits(profile, topology) : undefined;
  const absent = new Set(missing);
  const shares = topology.primaries.map((primary) => primary.slots.length > 0 && !absent.has(primary));
  const sharedLoads = loads.filter((_, index) => shares[index]);
  const fairShare = sharedLoads.reduce((sum, load) => sum + load[measure], 0) / sharedLoads.length;
  // The fields are listed because `...primary` for 1,000 nodes takes longer than the rest of the analysis.
  return topology.primaries.map((primary, index) => ({
    id: primary.id,
    address: primary.address,
    hostname: primary.hostname,
    failed: primary.failed,
    slots: primary.slots,
    replicas: primary.replicas,
    slotCount: countSlots(primary.slots),
    keys: loads[index].keys,
    bytes: context.sized ? loads[index].bytes : null,
    ratio: shares[index] && fairShare > 0 ? loads[index][measure] / fairShare : null,
    maxmemory: limits?.of(primary.id) ?? null,
  }));
}

/** The context has only the keys that the slots' owners hold, and the nodes have their strays too. */
export function judgeBalance(
  context: AnalysisContext,
  nodes: NodeLoad[],
  missing: readonly Primary[],
): Balance | null {
  const sharing = nodes.filter((node): node is NodeLoad & { ratio: number } => node.ratio !== null);
  if (sharing.length === 0) return null;
  const fairShare = sharing.reduce((sum, node) => sum + node[context.measure]!, 0) / sharing.length;
  const heaviest = sharing.reduce((most, node) => (node.ratio > most.ratio ? node : most));
  // With shards missing, the true share is unknown, and so is what exceeds it.
  const complete = missing.length === 0;
  const heavy = sharing
    .filter(({ ratio }) => complete && ratio > HEAVY_RATIO)
    .sort((a, b) => b.ratio - a.ratio);
  const owned = ownedLoads(context);
  const strayShare = sharing.reduce((sum, node) => sum + strayLoadOf(context, node), 0) / sharing.length;
  const cluster = { primaries: sharing.length, slots: owned.length, fairShare, strayShare };
  const listed = heavy.slice(0, Math.max(context.top, 1));
  return {
    status: !complete ? 'partial-dump' : heavy.length > 0 ? 'skewed' : 'balanced',
    primaries: sharing.length,
    fairShare,
    heaviest: { id: heaviest.id, ratio: heaviest.ratio },
    missing: missing.map(({ id }) => id),
    heavyAbove: HEAVY_RATIO,
    heavyCount: heavy.length,
    heavyNodes: explainExcess(context, cluster, listed).map((explanation, index) => ({
      id: listed[index].id,
      ratio: listed[index].ratio,
      ...explanation,
      slots: heaviestSlots(context, SLOTS_PER_HEAVY_NODE, listed[index].slots),
    })),
    floorRatio: complete ? Math.max(1, leastHeaviest(owned, sharing.length) / fairShare) : 1,
    oversizedSlot: complete && owned.at(-1)! > fairShare ? heaviestOwnedSlot(context, fairShare) : null,
  };
}

/** The loads of the slots that have an owner, lightest first. */
function ownedLoads({ profile, measure, owners, sortedLoads }: AnalysisContext): Float64Array {
  if (!owners.includes(UNCOVERED)) return sortedLoads;
  return profile.slots[measure].filter((_, slot) => owners[slot] !== UNCOVERED).sort();
}

/**
 * A lower bound for the heaviest primary under any assignment of slots. Of the k * n + 1 heaviest
 * slots, one of the n primaries must get k + 1, and at best it gets the k + 1 lightest of them.
 */
function leastHeaviest(sorted: Float64Array, primaries: number): number {
  let least = 0;
  for (let k = 0; k <= PIGEONHOLE_ROUNDS && k * primaries < sorted.length; k++) {
    const first = sorted.length - 1 - k * primaries;
    least = Math.max(least, sumOver(sorted, [[first, first + k]]));
  }
  return least;
}

function heaviestOwnedSlot(context: AnalysisContext, fairShare: number): Balance['oversizedSlot'] {
  const ranges = context.topology.primaries.flatMap(({ slots }) => slots);
  const [slot] = heaviestSlots(context, 1, ranges);
  return { ...slot, ratio: slot[context.measure]! / fairShare };
}

/** Throws a CheckError unless every primary is known to hold at most `limit` times the fair share. */
export function checkBalance({ balance, nodes }: Analysis, limit: number): void {
  if (nodes.length === 0)
    throw new InputError('no-topology', 'Balance cannot be checked without a topology.');
  if (!balance) return;
  if (balance.status === 'partial-dump') {
    throw new CheckError(
      'partial-dump',
      `The limit of ${limit}x cannot be confirmed, since the dump probably covers only part of the cluster.`,
    );
  }
  const { id, ratio } = balance.heaviest;
  if (ratio <= limit) return;
  const { address } = nodes.find((node) => node.id === id)!;
  // Rounded up, so that the figure is never equal to the limit that it broke.
  const shown = Math.ceil(ratio * 1000) / 1000;
  throw new CheckError(
    'skew-above-limit',
    `${address} holds ${shown}x its share, above the limit of ${limit}x.`,
  );
}
