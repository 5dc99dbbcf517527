// The memory of every slot, now and at the horizon, for the sizing table.
import { slotsIn, sumOver } from '../model/slots.ts';
import type { Primary } from '../topology/topology.ts';
import type { NodeCapacity } from './result.ts';

/** The cluster's memory in one month. */
export interface Demand {
  perSlot: Float64Array;
  /** `used_memory` of each primary that owns slots. */
  primaries: number[];
}

interface Projection {
  primaries: readonly Primary[];
  /** In the order of `primaries`. */
  nodes: readonly NodeCapacity[];
  months: number;
  /** For slots that no primary owns. */
  growth: number;
  /** What each slot gained since the older profile, where growth was measured. */
  gains: Float64Array | undefined;
}

export function demandNow(perSlot: Float64Array, nodes: readonly NodeCapacity[]): Demand {
  return { perSlot, primaries: owners(nodes).map(({ usedMemory }) => usedMemory) };
}

/** A node's growth goes to the slots that were seen to grow, so that a swelling hash tag stays in one piece. */
export function demandAtHorizon(
  perSlot: Float64Array,
  { primaries, nodes, months, growth, gains }: Projection,
): Demand {
  const projected = perSlot.map((memory) => memory * (1 + growth) ** months);
  primaries.forEach(({ slots }, index) => {
    const memory = sumOver(perSlot, slots);
    const increase = memory * ((1 + (nodes[index].growth ?? 0)) ** months - 1);
    const weights = gains && increase > 0 && sumOver(gains, slots) > 0 ? gains : perSlot;
    const weight = sumOver(weights, slots) || 1;
    for (const slot of slotsIn(slots)) projected[slot] = perSlot[slot] + (increase * weights[slot]) / weight;
  });
  return {
    perSlot: projected,
    primaries: owners(nodes).map(({ forecast }) => forecast[forecast.length - 1]),
  };
}

function owners(nodes: readonly NodeCapacity[]): NodeCapacity[] {
  return nodes.filter(({ slotCount }) => slotCount > 0);
}
