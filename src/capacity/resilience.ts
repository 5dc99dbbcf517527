// What the loss of each host, and of each zone, would cost.
import type { Histograms } from '../analysis/loads.ts';
import { loadOver } from '../analysis/loads.ts';
import { countSlots } from '../model/slots.ts';
import type { ClusterNode, Primary, Topology } from '../topology/topology.ts';
import { hostOf } from '../topology/topology.ts';
import type { PlaceOf } from './replica-changes.ts';
import { replicaChanges, workingNodes } from './replica-changes.ts';
import type { Loss, Outage, Resilience } from './result.ts';

const machineOf: PlaceOf = (node) => node.machine ?? hostOf(node);
const zoneOf: PlaceOf = (node) => node.zone;

export function judgeResilience(slots: Histograms, { primaries }: Topology): Resilience | null {
  const shards = primaries.filter((primary) => primary.slots.length > 0);
  const nodes = shards.flatMap(workingNodes);
  if (!shards.some((shard) => machineOf(shard) ?? zoneOf(shard))) return null;

  const withoutZone = nodes.some(zoneOf) ? nodes.filter((node) => !zoneOf(node)) : [];
  const zones = withoutZone.length === 0 ? lossesBy(zoneOf, shards, slots) : [];
  const hosts = lossesBy(machineOf, shards, slots);
  const replicasOf = (shard: Primary): ClusterNode[] => shard.replicas.filter(({ failed }) => !failed);
  // Copies in two zones are also on two machines.
  const spreadOver = zones.length > 1 ? 'zone' : 'host';
  return {
    hosts: hosts.map(({ name, ...loss }) => ({ host: name, ...loss })),
    hostsAreMachines: nodes.some(({ machine }) => machine),
    zones,
    withoutZone: withoutZone.map(({ id }) => id),
    withoutReplica: shards.filter((shard) => replicasOf(shard).length === 0).map(({ id }) => id),
    replicasOnSameHost: shards
      .filter((shard) => replicasOf(shard).length > 0)
      .filter((shard) => replicasOf(shard).every((replica) => machineOf(replica) === machineOf(shard)))
      .map(({ id }) => id),
    spreadOver,
    changes: replicaChanges(shards, spreadOver === 'zone' ? zoneOf : machineOf),
  };
}

/** Costliest first. */
function lossesBy(
  placeOf: PlaceOf,
  shards: readonly Primary[],
  slots: Histograms,
): (Loss & { name: string })[] {
  const places = new Map<string, { primaries: number; replicas: number; soleCopies: Primary[] }>();
  for (const shard of shards) {
    const nodesByPlace = Map.groupBy(workingNodes(shard), placeOf);
    for (const [name, nodes] of nodesByPlace) {
      if (name === undefined) continue;
      const place = places.getOrInsert(name, { primaries: 0, replicas: 0, soleCopies: [] });
      for (const node of nodes) place[node === shard ? 'primaries' : 'replicas']++;
      if (nodesByPlace.size === 1) place.soleCopies.push(shard);
    }
  }

  const outage = (down: readonly Primary[]): Outage => {
    const ranges = down.flatMap((shard) => shard.slots);
    return { slots: countSlots(ranges), ...loadOver(slots, ranges) };
  };
  const everything = outage(shards);
  const voters = shards.filter(({ failed }) => !failed).length;
  return [...places]
    .map(([name, { primaries, replicas, soleCopies }]) => {
      const majority = voters - primaries > shards.length / 2;
      const lost = outage(soleCopies);
      return { name, primaries, replicas, majority, lost, unavailable: majority ? lost : everything };
    })
    .sort(
      (a, b) =>
        b.unavailable.bytes - a.unavailable.bytes ||
        b.unavailable.slots - a.unavailable.slots ||
        b.lost.bytes - a.lost.bytes ||
        (a.name < b.name ? -1 : 1),
    );
}
