// Each primary's memory against its limit, now and as its data compounds month by month.
import { slotsIn, sumOver } from '../../model/slots.js';
import type { Primary } from '../../topology/topology.js';
import type { MemoryParts, NodeCapacity, NodeStatus } from './result.js';

const CENTURY_MONTHS = 1200;

export interface Outlook {
  headroom: number;
  months: number;
}

type Forecast = Omit<
  NodeCapacity,
  'id' | 'address' | 'failed' | 'slotCount' | 'keys' | 'bytes' | 'measuredMemory'
>;

export function forecastNode(
  parts: MemoryParts,
  maxmemory: number | null,
  growth: number | null,
  { headroom, months }: Outlook,
): Forecast {
  const growing = parts.data + parts.keyTables + parts.expiryTables;
  const usedMemory = parts.base + growing;
  const monthOfPassing = (limit: number): number | null => {
    if (usedMemory > limit) return 0;
    if (growth === null || growth <= 0) return null;
    const month = Math.floor(Math.log((limit - parts.base) / growing) / Math.log1p(growth)) + 1;
    return month <= CENTURY_MONTHS ? month : null;
  };
  const headroomMonth = maxmemory === null ? null : monthOfPassing(maxmemory * (1 - headroom));
  const fullMonth = maxmemory === null ? null : monthOfPassing(maxmemory);
  return {
    usedMemory,
    parts,
    maxmemory,
    utilisation: maxmemory === null ? null : usedMemory / maxmemory,
    status: maxmemory === null ? 'unlimited' : statusOf(headroomMonth, fullMonth, months),
    growth,
    forecast: Array.from({ length: growth === null ? 1 : months + 1 }, (_, month) =>
      Math.round(parts.base + growing * (1 + (growth ?? 0)) ** month),
    ),
    headroomMonth,
    fullMonth,
  };
}

function statusOf(headroomMonth: number | null, fullMonth: number | null, horizon: number): NodeStatus {
  if (fullMonth === 0) return 'full';
  if (headroomMonth === 0) return 'tight';
  return headroomMonth !== null && headroomMonth <= horizon ? 'filling' : 'ok';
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

/** A node's growth goes to the slots that were seen to grow, so that a swelling hash tag stays in one piece. */
export function slotsAtHorizon(
  perSlot: Float64Array,
  { primaries, nodes, months, growth, gains }: Projection,
): Float64Array {
  const projected = perSlot.map((memory) => memory * (1 + growth) ** months);
  primaries.forEach(({ slots }, index) => {
    const memory = sumOver(perSlot, slots);
    const increase = memory * ((1 + (nodes[index].growth ?? 0)) ** months - 1);
    const weights = gains && increase > 0 && sumOver(gains, slots) > 0 ? gains : perSlot;
    const weight = sumOver(weights, slots) || 1;
    for (const slot of slotsIn(slots)) projected[slot] = perSlot[slot] + (increase * weights[slot]) / weight;
  });
  return projected;
}
