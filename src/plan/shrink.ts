// Which primaries to remove when the user says only how many should be left.
//
// Removing a node moves all that it holds, and keeping it moves at most its excess, so the lightest go first. But no
// zone or host may be left with half of the primaries if that can be avoided, since its loss would stop the cluster.
import { InputError } from '../model/errors.ts';
import type { Primary } from '../topology/topology.ts';
import { hostOf } from '../topology/topology.ts';

export interface Candidate {
  primary: Primary;
  /** What its removal would move. */
  cost: number;
  /** Whether the user has tied it down, by a pinned slot or a weight. */
  mustStay: boolean;
}

export function chooseRemovals(candidates: readonly Candidate[], kept: number): Primary[] {
  const nodes = candidates.map(({ primary }) => primary);
  const hasZones = nodes.every(({ zone }) => zone) && new Set(nodes.map(({ zone }) => zone)).size > 1;
  const placeOf = (node: Primary): string =>
    hasZones ? node.zone! : (node.machine ?? hostOf(node) ?? node.id);
  const ranked = candidates.toSorted((a, b) => Number(b.mustStay) - Number(a.mustStay) || b.cost - a.cost);
  if (ranked[kept]?.mustStay) {
    throw new InputError(
      'bad-primaries',
      `More than ${kept} primaries have a pinned slot or a weight. Free some, or keep more.`,
    );
  }
  // The limit for one place starts just under half, and rises until enough primaries can stay.
  for (let most = Math.max(1, Math.ceil(kept / 2) - 1); ; most++) {
    const staying = new Set<Primary>();
    const counts = new Map<string, number>();
    for (const { primary, mustStay } of ranked) {
      const count = counts.get(placeOf(primary)) ?? 0;
      if (staying.size === kept || (count >= most && !mustStay)) continue;
      staying.add(primary);
      counts.set(placeOf(primary), count + 1);
    }
    if (staying.size === kept) return nodes.filter((node) => !staying.has(node));
  }
}
