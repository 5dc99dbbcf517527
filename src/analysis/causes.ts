// Why a primary is heavy. Its load above the fair share is split among causes in three steps:
//
// 1. Slots far above the rest are set aside as outliers, each a large tag, a large key or unexplained.
// 2. The primary is charged for its stray keys, for owning more slots than the mean, and for its own outliers,
//    less the part of the cluster's outliers that any primary of its size would expect to get.
// 3. What is left is chance if the scatter of the ordinary slots could give that much, and unexplained if not.
import type { Load } from '../profile/counts.ts';
import { UNCOVERED } from '../topology/topology.ts';
import type { Cause, CauseKind, HeavyNode, NodeLoad } from './result.ts';
import type { AnalysisContext } from './context.ts';
import { sumOver } from '../model/slots.ts';

/** A slot is an outlier if its load reaches all of these: a part of the fair share, and so many slots and keys. */
const OUTLIER = { partOfFairShare: 0.01, meanSlots: 4, typicalKeys: 10 };
/** Where no one tag or key fills a slot, the threshold is this many times higher, since small tags can collide. */
const UNEXPLAINED_OUTLIER_FACTOR = 4;
/** The probability that, with uniform hashing, some primary of a cluster still exceeds the bound for chance. */
const FALSE_ALARM = 0.01;
/** A cause below this part of the largest one is not reported. */
const NEGLIGIBLE_PART = 0.01;
/** An outlier below this part of the node's largest one is left out of a cause's count of slots. */
const NOTABLE_PART = 0.1;

/** A slot that stands out. `load` is what it holds beyond the mean of the ordinary slots. */
interface Outlier {
  kind: Extract<CauseKind, 'hot-tag' | 'big-key' | 'unexplained'>;
  owner: string | null;
  load: number;
}

/** The slots that are not outliers. Their scatter reflects the sizes of the keys and of the small tags. */
interface OrdinarySlots {
  mean: number;
  variance: number;
  max: number;
}

type Explanation = Pick<HeavyNode, 'excess' | 'chanceExcess' | 'causes'>;

/** The primaries and slots that share the load. */
interface Cluster {
  primaries: number;
  slots: number;
  fairShare: number;
  /** The part of the fair share that is stray keys. */
  strayShare: number;
}

/** What a node holds beyond the load of its own slots. */
export function strayLoadOf({ profile, measure }: AnalysisContext, node: NodeLoad): number {
  return node[measure]! - sumOver(profile.slots[measure], node.slots);
}

export function explainExcess(
  context: AnalysisContext,
  cluster: Cluster,
  nodes: readonly NodeLoad[],
): Explanation[] {
  if (nodes.length === 0) return [];
  const { outliers, ordinary } = separateOutliers(context, cluster);
  return nodes.map((node) => {
    const excess = node[context.measure]! - cluster.fairShare;
    const slotPart = node.slotCount / cluster.slots;
    const explained = structuralExcess(cluster, slotPart, outliers);
    explained['stray-keys'] += strayLoadOf(context, node);
    const own = outliers.filter(({ owner }) => owner === node.id);
    for (const { kind, load } of own) explained[kind] += load;
    const rest = Object.values(explained).reduce((left, load) => left - load, excess);
    const chanceExcess = chanceBound(ordinary, node.slotCount * (1 - slotPart), cluster.primaries);
    explained[rest <= chanceExcess ? 'chance' : 'unexplained'] += rest;
    return { excess, chanceExcess, causes: toCauses(explained, own) };
  });
}

/** What the primary's slot count explains, with the outliers that it would be expected to hold taken off each cause. */
function structuralExcess(
  { primaries, fairShare, strayShare }: Cluster,
  slotPart: number,
  outliers: readonly Outlier[],
): Record<CauseKind, number> {
  const slotExcess = (fairShare - strayShare) * (primaries * slotPart - 1);
  const explained = {
    'stray-keys': -strayShare,
    'slot-count': slotExcess,
    'hot-tag': 0,
    'big-key': 0,
    chance: 0,
    unexplained: 0,
  };
  for (const { kind, load } of outliers) {
    // Owning more slots brings more small outliers. One of half a share or more would overload any owner,
    // so the slot count is not blamed for it.
    const expectedPart = load < fairShare / 2 ? slotPart : 1 / primaries;
    explained[kind] -= load * expectedPart;
    explained['slot-count'] -= load * (slotPart - expectedPart);
  }
  return explained;
}

function outlierThreshold(
  { profile, measure }: AnalysisContext,
  { primaries, slots, fairShare }: Cluster,
): number {
  return Math.max(
    OUTLIER.partOfFairShare * fairShare,
    (OUTLIER.meanSlots * fairShare * primaries) / slots,
    OUTLIER.typicalKeys * (measure === 'keys' ? 1 : typicalBytes(profile.bySize)),
  );
}

/** The mean size in the size class of the median key. */
function typicalBytes(bySize: readonly Load[]): number {
  let below = bySize.reduce((sum, { keys }) => sum + keys, 0) / 2;
  const median = bySize.find(({ keys }) => keys > 0 && (below -= keys) <= 0);
  return median ? median.bytes / median.keys : 0;
}

function separateOutliers(
  context: AnalysisContext,
  cluster: Cluster,
): { outliers: Outlier[]; ordinary: OrdinarySlots } {
  const loads = context.profile.slots[context.measure];
  const threshold = outlierThreshold(context, cluster);
  const outlierSlots = slotsWithAtLeast(loads, threshold).filter(
    (slot) =>
      context.owners[slot] !== UNCOVERED &&
      (loads[slot] >= threshold * UNEXPLAINED_OUTLIER_FACTOR || context.fillerOf(slot)),
  );
  const ordinaryOwners = context.owners.slice();
  for (const slot of outlierSlots) ordinaryOwners[slot] = UNCOVERED;
  const ordinary = describeSlots(loads, ordinaryOwners);
  const outliers = outlierSlots.map((slot): Outlier => {
    const filler = context.fillerOf(slot);
    const kind = !filler ? 'unexplained' : filler.kind === 'tag' ? 'hot-tag' : 'big-key';
    return { kind, owner: context.ownerOf(slot), load: loads[slot] - ordinary.mean };
  });
  return { outliers, ordinary };
}

function slotsWithAtLeast(loads: Float64Array, least: number): number[] {
  const slots: number[] = [];
  for (let slot = 0; slot < loads.length; slot++) if (loads[slot] >= least) slots.push(slot);
  return slots;
}

/** Leaves out the slots that have no owner in `owners`. */
function describeSlots(loads: Float64Array, owners: Int32Array): OrdinarySlots {
  let count = 0;
  let sum = 0;
  let squares = 0;
  let max = 0;
  for (let slot = 0; slot < loads.length; slot++) {
    if (owners[slot] < 0) continue;
    const load = loads[slot];
    count++;
    sum += load;
    squares += load * load;
    if (load > max) max = load;
  }
  const mean = sum / count;
  return { mean, variance: Math.max(0, squares / count - mean * mean), max };
}

/**
 * The largest excess that is put down to chance. It comes from Bernstein's inequality, which unlike
 * three standard deviations also holds for a handful of keys on many primaries.
 */
function chanceBound({ mean, variance, max }: OrdinarySlots, draws: number, primaries: number): number {
  const logOdds = Math.log(primaries / FALSE_ALARM);
  const step = ((max - mean) * logOdds) / 3;
  return step + Math.sqrt(step * step + 2 * logOdds * variance * draws);
}

/** A cause that makes the node lighter is left out, and the others are scaled to add up to 1. */
function toCauses(explained: Record<CauseKind, number>, own: readonly Outlier[]): Cause[] {
  const most = Math.max(...Object.values(explained));
  const kept = (Object.entries(explained) as [CauseKind, number][])
    .filter(([, load]) => load > most * NEGLIGIBLE_PART)
    .sort((a, b) => b[1] - a[1]);
  const sum = kept.reduce((total, [, load]) => total + load, 0);
  return kept.map(([kind, load]) => ({
    kind,
    part: load / sum,
    ...(kind === 'hot-tag' || kind === 'big-key'
      ? { slots: countNotable(own.filter((outlier) => outlier.kind === kind)) }
      : {}),
  }));
}

function countNotable(outliers: readonly Outlier[]): number {
  const largest = Math.max(...outliers.map(({ load }) => load));
  return outliers.filter(({ load }) => load >= largest * NOTABLE_PART).length;
}
