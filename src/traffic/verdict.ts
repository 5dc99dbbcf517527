// Whether moving slots can help. A slot moves whole, so its traffic is a floor under whichever primary has it.
import type { HotSlot, NodeTraffic, TrafficVerdict } from './result.ts';
import type { Observation } from './observation.ts';

/** Traffic varies from one window to the next, so a primary counts as busy only above this multiple of its share. */
const BUSY_RATIO = 1.2;
/** Moving helps if it takes this part off the busiest primary. */
export const WORTHWHILE_GAIN = 0.1;
/** With no primaries to compare, a slot is hot from this share of the traffic. */
const HOT_SLOT_SHARE = 0.1;
/** Fewer commands than this say nothing. Below both of the next two, health checks would decide the ranking. */
const LEAST_COMMANDS = 100;
const IDLE_RATE = 10;
const IDLE_COMMANDS = 1000;
/** Lighter slots than the first so many fill any gap. */
const PLACED_SLOTS = 512;

/** `shares` are those of the slots with traffic, largest first. */
export function judgeTraffic(
  { totals, seconds, slots, measure }: Observation,
  nodes: NodeTraffic[],
  slot: HotSlot | undefined,
  shares: number[],
): TrafficVerdict {
  const owners = nodes.filter(({ ratio }) => ratio !== null).sort((a, b) => b.ratio! - a.ratio!);
  const { id: node = null, ratio = null } = owners.at(0) ?? {};
  const facts = { node, ratio, bestRatio: null, slot: slot ?? null };
  const commands = totals.commands!;
  const isQuiet =
    commands < LEAST_COMMANDS || (commands < IDLE_COMMANDS && commands <= IDLE_RATE * (seconds ?? 0));
  if (isQuiet) return { kind: 'idle', movingHelps: false, ...facts };

  const hotKind = `hot-${slot?.busiest?.kind ?? 'slot'}` as const;
  if (ratio === null || owners.length < 2)
    return { kind: slot && slot.share >= HOT_SLOT_SHARE ? hotKind : 'unknown', movingHelps: null, ...facts };
  if (ratio <= BUSY_RATIO) return { kind: 'even', movingHelps: false, ...facts };
  if (!slots[measure]) return { kind: 'unknown', movingHelps: null, ...facts };

  const bestRatio = Math.min(ratio, bestPlacement(shares, owners.length));
  const movingHelps = bestRatio <= ratio * (1 - WORTHWHILE_GAIN);
  return {
    kind: movingHelps && bestRatio <= BUSY_RATIO ? 'spread' : hotKind,
    movingHelps,
    ...facts,
    bestRatio,
  };
}

/** The busiest primary's ratio once each of the busiest slots in turn has gone to the quietest primary. */
function bestPlacement(shares: number[], primaries: number): number {
  const loads = Array<number>(Math.min(primaries, PLACED_SLOTS)).fill(0);
  for (const share of shares.slice(0, PLACED_SLOTS)) loads[loads.indexOf(Math.min(...loads))] += share;
  return Math.max(1, Math.max(...loads) * primaries);
}
