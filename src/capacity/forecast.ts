// Each primary's memory against its limit, now and as its data compounds month by month.
import type { MemoryParts, NodeCapacity, NodeStatus } from './result.ts';

const CENTURY_MONTHS = 1200;

export interface Outlook {
  headroom: number;
  months: number;
}

type Forecast = Omit<
  NodeCapacity,
  'id' | 'address' | 'failed' | 'slotCount' | 'keys' | 'bytes' | 'reportedMemory'
>;

export function forecastNode(
  parts: MemoryParts,
  maxmemory: number | null,
  growth: number | null,
  { headroom, months }: Outlook,
): Forecast {
  const growing = parts.data + parts.keyTables + parts.expiryTables + parts.correction;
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
