// How evenly the primaries share the load.
import { CheckError, InputError } from '../model/errors.js';
import { countSlots } from '../model/slots.js';
import type { Primary } from '../topology/topology.js';
import { excessExplainer } from './causes.js';
import type { Histograms } from './loads.js';
import { primaryLoads } from './loads.js';
import type { Analysis, Balance, NodeLoad } from './result.js';
import { heaviestSlots } from './slot-load.js';
import type { Study } from './study.js';

/** A primary above this multiple of the fair share is heavy. */
const HEAVY_RATIO = 1.05;
const SLOTS_PER_HEAVY_NODE = 3;

/**
 * The load is shared by the primaries that own slots, as redis-cli has it, even one that has failed.
 * Counting those that the dump leaves out would make all the others look heavy.
 */
export function nodeLoads(study: Study, slots: Histograms, missing: readonly Primary[]): NodeLoad[] {
  const { topology, measure } = study;
  const loads = primaryLoads(slots, topology);
  const absent = new Set(missing);
  const shares = topology.primaries.map((primary) => primary.slots.length > 0 && !absent.has(primary));
  const sharedLoads = loads.filter((_, index) => shares[index]);
  const fairShare = sharedLoads.reduce((sum, load) => sum + load[measure], 0) / sharedLoads.length;
  return topology.primaries.map((primary, index) => ({
    ...primary,
    slotCount: countSlots(primary.slots),
    ...study.amount(loads[index]),
    ratio: shares[index] && fairShare > 0 ? loads[index][measure] / fairShare : null,
  }));
}

export function judgeBalance(study: Study, nodes: NodeLoad[], missing: readonly Primary[]): Balance | null {
  const sharing = nodes.filter((node): node is NodeLoad & { ratio: number } => node.ratio !== null);
  if (sharing.length === 0) return null;
  const fairShare = sharing.reduce((sum, node) => sum + node[study.measure]!, 0) / sharing.length;
  const heaviest = sharing.reduce((most, node) => (node.ratio > most.ratio ? node : most));
  // With shards missing, the true share is unknown, and so is what exceeds it.
  const complete = missing.length === 0;
  const heavy = sharing
    .filter(({ ratio }) => complete && ratio > HEAVY_RATIO)
    .sort((a, b) => b.ratio - a.ratio);
  const explain = heavy.length > 0 ? excessExplainer(study, sharing, fairShare) : undefined;
  return {
    status: !complete ? 'partial-dump' : heavy.length > 0 ? 'skewed' : 'balanced',
    primaries: sharing.length,
    fairShare,
    heaviest: { id: heaviest.id, ratio: heaviest.ratio },
    missing: missing.map(({ id }) => id),
    heavyAbove: HEAVY_RATIO,
    heavyCount: heavy.length,
    heavyNodes: heavy.slice(0, Math.max(study.top, 1)).map((node) => ({
      id: node.id,
      ratio: node.ratio,
      ...explain!(node),
      slots: heaviestSlots(study, SLOTS_PER_HEAVY_NODE, node.slots),
    })),
    oversizedSlot: complete ? oversizedSlot(study, sharing, fairShare) : null,
  };
}

function oversizedSlot(study: Study, sharing: NodeLoad[], fairShare: number): Balance['oversizedSlot'] {
  const [slot] = heaviestSlots(
    study,
    1,
    sharing.flatMap(({ slots }) => slots),
  );
  const ratio = slot[study.measure]! / fairShare;
  return ratio > 1 ? { ...slot, ratio } : null;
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
