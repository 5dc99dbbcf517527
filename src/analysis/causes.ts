// Splits a primary's excess into what its slot count, hot tags, big keys and chance each explain.
import type { Load } from '../profile/counts.ts';
import { UNCOVERED } from '../topology/topology.ts';
import type { Cause, CauseKind, HeavyNode, NodeLoad } from './result.ts';
import type { AnalysisContext } from './context.ts';

// A slot is a lump if it reaches all three.
const LUMP_PART_OF_SHARE = 0.01;
const LUMP_MEAN_SLOTS = 4;
const LUMP_TYPICAL_KEYS = 10;
/** A slot that no one tag or key fills must stand out this much further, since small tags do collide. */
const NAMELESS_LUMP_FACTOR = 4;
/** How often uniform hashing may put some primary of a cluster beyond what is called chance. */
const FALSE_ALARM = 0.01;
const NEGLIGIBLE_PART = 0.01;
/** Beside a lump ten times its size, one is not worth counting. */
const NOTABLE_PART = 0.1;

/** A slot that stands out, with its load above the ordinary. */
interface Lump {
  kind: Extract<CauseKind, 'hot-tag' | 'big-key' | 'unexplained'>;
  owner: string | null;
  load: number;
}

/** The slots that are no lumps. Their scatter reflects the sizes of the keys and of the small tags. */
interface Background {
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
}

export function explainExcess(
  context: AnalysisContext,
  cluster: Cluster,
  nodes: readonly NodeLoad[],
): Explanation[] {
  if (nodes.length === 0) return [];
  const { lumps, background } = separateLumps(context, cluster);
  return nodes.map((node) => {
    const excess = node[context.measure]! - cluster.fairShare;
    const slotPart = node.slotCount / cluster.slots;
    const explained = structuralExcess(cluster, slotPart, lumps);
    const own = lumps.filter(({ owner }) => owner === node.id);
    for (const { kind, load } of own) explained[kind] += load;
    const rest = Object.values(explained).reduce((left, load) => left - load, excess);
    const chanceExcess = chanceBound(background, node.slotCount * (1 - slotPart), cluster.primaries);
    explained[rest <= chanceExcess ? 'chance' : 'unexplained'] += rest;
    return { excess, chanceExcess, causes: toCauses(explained, own) };
  });
}

/** What a primary's slot count explains, less its due part of the cluster's lumps. */
function structuralExcess(
  { primaries, fairShare }: Cluster,
  slotPart: number,
  lumps: readonly Lump[],
): Record<CauseKind, number> {
  const slotExcess = fairShare * (primaries * slotPart - 1);
  const explained = { 'slot-count': slotExcess, 'hot-tag': 0, 'big-key': 0, chance: 0, unexplained: 0 };
  for (const { kind, load } of lumps) {
    // More slots catch more small lumps, but one near a whole share overloads any owner.
    const duePart = load < fairShare / 2 ? slotPart : 1 / primaries;
    explained[kind] -= load * duePart;
    explained['slot-count'] -= load * (slotPart - duePart);
  }
  return explained;
}

function lumpThreshold(
  { profile, measure }: AnalysisContext,
  { primaries, slots, fairShare }: Cluster,
): number {
  return Math.max(
    LUMP_PART_OF_SHARE * fairShare,
    (LUMP_MEAN_SLOTS * fairShare * primaries) / slots,
    LUMP_TYPICAL_KEYS * (measure === 'keys' ? 1 : typicalBytes(profile.bySize)),
  );
}

/** The mean size in the size class of the median key. */
function typicalBytes(bySize: readonly Load[]): number {
  let below = bySize.reduce((sum, { keys }) => sum + keys, 0) / 2;
  const median = bySize.find(({ keys }) => keys > 0 && (below -= keys) <= 0);
  return median ? median.bytes / median.keys : 0;
}

function separateLumps(
  context: AnalysisContext,
  cluster: Cluster,
): { lumps: Lump[]; background: Background } {
  const loads = context.profile.slots[context.measure];
  const threshold = lumpThreshold(context, cluster);
  const lumpSlots = slotsFrom(loads, threshold).filter(
    (slot) =>
      context.owners[slot] !== UNCOVERED &&
      (loads[slot] >= threshold * NAMELESS_LUMP_FACTOR || context.fillerOf(slot)),
  );
  const ordinary = context.owners.slice();
  for (const slot of lumpSlots) ordinary[slot] = UNCOVERED;
  const background = describeOwned(loads, ordinary);
  const lumps = lumpSlots.map((slot): Lump => {
    const filler = context.fillerOf(slot);
    const kind = !filler ? 'unexplained' : filler.kind === 'tag' ? 'hot-tag' : 'big-key';
    return { kind, owner: context.ownerOf(slot), load: loads[slot] - background.mean };
  });
  return { lumps, background };
}

function slotsFrom(loads: Float64Array, least: number): number[] {
  const slots: number[] = [];
  for (let slot = 0; slot < loads.length; slot++) if (loads[slot] >= least) slots.push(slot);
  return slots;
}

function describeOwned(loads: Float64Array, owners: Int32Array): Background {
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

/** Bernstein's inequality, which unlike three sigma also holds for a handful of keys on many primaries. */
function chanceBound({ mean, variance, max }: Background, draws: number, primaries: number): number {
  const surprise = Math.log(primaries / FALSE_ALARM);
  const step = ((max - mean) * surprise) / 3;
  return step + Math.sqrt(step * step + 2 * surprise * variance * draws);
}

/** What lightens the node is left out, so the parts are of all that makes it heavier. */
function toCauses(explained: Record<CauseKind, number>, own: readonly Lump[]): Cause[] {
  const most = Math.max(...Object.values(explained));
  const kept = (Object.entries(explained) as [CauseKind, number][])
    .filter(([, load]) => load > most * NEGLIGIBLE_PART)
    .sort((a, b) => b[1] - a[1]);
  const sum = kept.reduce((total, [, load]) => total + load, 0);
  return kept.map(([kind, load]) => ({
    kind,
    part: load / sum,
    ...(kind === 'hot-tag' || kind === 'big-key'
      ? { slots: countNotable(own.filter((lump) => lump.kind === kind)) }
      : {}),
  }));
}

function countNotable(lumps: readonly Lump[]): number {
  const largest = Math.max(...lumps.map(({ load }) => load));
  return lumps.filter(({ load }) => load >= largest * NOTABLE_PART).length;
}
