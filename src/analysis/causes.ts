// Splits a primary's excess into what its slot count, hot tags, big keys and chance each explain.
import type { Load } from '../model/counts.js';
import { countSlots, sumOver } from '../model/slots.js';
import type { Cause, CauseKind, HeavyNode, NodeLoad } from './result.js';
import type { Study } from './study.js';

// A slot is a lump if it reaches all three.
const LUMP_PART_OF_SHARE = 0.01;
const LUMP_MEAN_SLOTS = 4;
const LUMP_TYPICAL_KEYS = 10;
/** How often uniform hashing may put some primary of a cluster beyond what is called chance. */
const FALSE_ALARM = 0.01;
const NEGLIGIBLE_PART = 0.01;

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

export function excessExplainer(
  study: Study,
  sharing: readonly NodeLoad[],
  fairShare: number,
): (node: NodeLoad) => Explanation {
  const ranges = sharing.flatMap(({ slots }) => slots);
  const slotCount = countSlots(ranges);
  const total = sumOver(study.profile.slots[study.measure], ranges);
  const threshold = Math.max(
    LUMP_PART_OF_SHARE * fairShare,
    (LUMP_MEAN_SLOTS * total) / slotCount,
    LUMP_TYPICAL_KEYS * (study.measure === 'keys' ? 1 : typicalBytes(study.profile.bySize)),
  );
  const { lumps, background } = separateLumps(study, sharing, threshold);

  return (node) => {
    const excess = node[study.measure]! - fairShare;
    const slotPart = node.slotCount / slotCount;
    const evenPart = 1 / sharing.length;
    const explained = {
      'slot-count': total * (slotPart - evenPart),
      'hot-tag': 0,
      'big-key': 0,
      chance: 0,
      unexplained: 0,
    };
    const own = lumps.filter(({ owner }) => owner === node.id);
    for (const { kind, load } of own) explained[kind] += load;
    for (const { kind, load } of lumps) {
      // More slots catch more small lumps, but one near a whole share overloads any owner.
      const duePart = load < fairShare / 2 ? slotPart : evenPart;
      explained[kind] -= load * duePart;
      explained['slot-count'] -= load * (slotPart - duePart);
    }
    const rest = Object.values(explained).reduce((left, load) => left - load, excess);
    const chanceExcess = chanceBound(background, node.slotCount * (1 - slotPart), sharing.length);
    explained[rest <= chanceExcess ? 'chance' : 'unexplained'] += rest;
    return { excess, chanceExcess, causes: toCauses(explained, own) };
  };
}

/** The mean size in the size class of the median key. */
function typicalBytes(bySize: readonly Load[]): number {
  let below = bySize.reduce((sum, { keys }) => sum + keys, 0) / 2;
  const median = bySize.find(({ keys }) => keys > 0 && (below -= keys) <= 0);
  return median ? median.bytes / median.keys : 0;
}

function separateLumps(
  study: Study,
  sharing: readonly NodeLoad[],
  threshold: number,
): { lumps: Lump[]; background: Background } {
  const loads = study.profile.slots[study.measure];
  const lumpSlots: number[] = [];
  let [count, sum, squares, max] = [0, 0, 0, 0];
  for (const [from, to] of sharing.flatMap(({ slots }) => slots)) {
    for (let slot = from; slot <= to; slot++) {
      const load = loads[slot];
      if (load >= threshold) {
        lumpSlots.push(slot);
        continue;
      }
      count++;
      sum += load;
      squares += load * load;
      if (load > max) max = load;
    }
  }
  const mean = sum / count;
  const lumps = lumpSlots.map((slot): Lump => {
    const filler = study.fillerOf(slot);
    const kind = !filler ? 'unexplained' : filler.kind === 'tag' ? 'hot-tag' : 'big-key';
    return { kind, owner: study.ownerOf(slot), load: loads[slot] - mean };
  });
  return { lumps, background: { mean, variance: Math.max(0, squares / count - mean * mean), max } };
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
      ? { slots: own.filter((lump) => lump.kind === kind).length }
      : {}),
  }));
}
