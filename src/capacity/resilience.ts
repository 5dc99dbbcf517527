// What the loss of each host would cost.
import { countSlots } from '../model/slots.ts';
import type { ClusterNode, Primary, Topology } from '../topology/topology.ts';
import type { Histograms } from '../analysis/loads.ts';
import { loadOver } from '../analysis/loads.ts';
import type { HostLoss, Outage, Resilience } from './result.ts';

/** Undefined for a node that does not exist yet. */
function hostOf({ address, hostname }: ClusterNode): string | undefined {
  const ip = /^(.*):\d+$/.exec(address)?.[1];
  // A node that has met no other does not know its own address.
  return ip === '' ? (hostname ?? '(no address)') : ip;
}

function workingHosts(nodes: readonly ClusterNode[]): (string | undefined)[] {
  return nodes.filter(({ failed }) => !failed).map(hostOf);
}

export function judgeResilience(slots: Histograms, { primaries }: Topology): Resilience | null {
  const owners = primaries.filter((primary) => primary.slots.length > 0);
  if (owners.every((primary) => hostOf(primary) === undefined)) return null;

  const outage = (shards: readonly Primary[]): Outage => {
    const ranges = shards.flatMap((shard) => shard.slots);
    return { slots: countSlots(ranges), ...loadOver(slots, ranges) };
  };
  const everything = outage(owners);
  const voters = workingHosts(owners).length;
  const hosts = [...nodesByHost(owners)].map(([host, { primaries, replicas, soleCopies }]): HostLoss => {
    const majority = voters - primaries > owners.length / 2;
    const lost = outage(soleCopies);
    return { host, primaries, replicas, majority, lost, unavailable: majority ? lost : everything };
  });
  const idsWhere = (
    test: (replicaHosts: (string | undefined)[], own: string | undefined) => boolean,
  ): string[] =>
    owners.filter((primary) => test(workingHosts(primary.replicas), hostOf(primary))).map(({ id }) => id);
  return {
    hosts: hosts.sort(costlierFirst),
    withoutReplica: idsWhere((replicaHosts) => replicaHosts.length === 0),
    replicasOnSameHost: idsWhere(
      (replicaHosts, own) => replicaHosts.length > 0 && replicaHosts.every((host) => host === own),
    ),
  };
}

interface HostedNodes {
  primaries: number;
  replicas: number;
  /** The shards that have no working copy anywhere else. */
  soleCopies: Primary[];
}

function nodesByHost(owners: readonly Primary[]): Map<string, HostedNodes> {
  const byHost = new Map<string, HostedNodes>();
  for (const shard of owners) {
    const copies = new Set<HostedNodes>();
    for (const node of [shard, ...shard.replicas]) {
      const host = hostOf(node);
      if (node.failed || host === undefined) continue;
      const hosted = byHost.getOrInsert(host, { primaries: 0, replicas: 0, soleCopies: [] });
      hosted[node === shard ? 'primaries' : 'replicas']++;
      copies.add(hosted);
    }
    if (copies.size === 1) [...copies][0].soleCopies.push(shard);
  }
  return byHost;
}

function costlierFirst(a: HostLoss, b: HostLoss): number {
  return (
    b.unavailable.bytes - a.unavailable.bytes ||
    b.unavailable.slots - a.unavailable.slots ||
    b.lost.bytes - a.lost.bytes ||
    (a.host < b.host ? -1 : 1)
  );
}
