// The plan that takes a cluster back to where another plan found it.
import { SLOT_COUNT, toRanges } from '../../../model/slots.ts';
import type { StoredNode, StoredPlan } from '../../../plan/result.ts';
import type { Topology } from '../../../topology/topology.ts';
import type { Shards } from '../shards.ts';

/**
 * It depends on the plan and on which nodes stand for its names, not on how far a run has got. So it is the same
 * when a run is resumed, and it also undoes a run that was stopped halfway.
 */
export function undoPlan(
  { format, version, nodes, moves }: StoredPlan,
  shards: Shards,
  topology: Topology,
): StoredPlan {
  const owners = Array<string | undefined>(SLOT_COUNT).fill(undefined);
  for (const { id, slots } of nodes) for (const [from, to] of slots) owners.fill(id, from, to + 1);
  for (const { to: name, slots } of moves) for (const [from, to] of slots) owners.fill(name, from, to + 1);
  const slotsAfter = Map.groupBy(owners.keys(), (slot) => owners[slot]);

  const undone = nodes.map(({ id: name, added, slots, maxmemory, replicas }): StoredNode => {
    const { id, address } = shards.nodeOf(name);
    const after = toRanges(slotsAfter.get(name) ?? []);
    const live = topology.primaries.find((primary) => primary.id === id)?.replicas;
    return {
      id,
      address,
      // A drained node may have been forgotten by the time of the undo, and another may take its place.
      added: after.length === 0 && (added || slots.length > 0),
      slots: after,
      maxmemory,
      replicas: (live ?? replicas)?.map((replica) => ({ id: replica.id, address: replica.address })),
    };
  });
  return {
    format,
    version,
    nodes: undone,
    moves: moves
      .toReversed()
      .map((move) => ({ ...move, from: shards.nodeOf(move.to).id, to: shards.nodeOf(move.from).id })),
  };
}
