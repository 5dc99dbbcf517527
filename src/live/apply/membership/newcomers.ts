// The nodes that `--join` names: who they are, whether they may join, and how far they have got. It only reads.
import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { ClusterError, InputError } from '../../../model/errors.ts';
import { counted } from '../../../model/quantities.ts';
import type { StoredPlan } from '../../../plan/result.ts';
import type { ClusterNode, Primary, Topology } from '../../../topology/topology.ts';
import { Cluster, nodesOf } from '../../cluster.ts';
import type { Endpoint } from '../../endpoint.ts';
import { mappedEndpoint, readPlace, splitAddress } from '../../endpoint.ts';
import { readInfo, totalKeys } from '../../info.ts';

/** A primary and its replicas, and the node of the plan that they stand for. */
export interface NewShard {
  name: string;
  primary: ClusterNode;
  replicas: ClusterNode[];
}

export function membersOf({ primary, replicas }: NewShard): ClusterNode[] {
  return [primary, ...replicas];
}

/** Each group is the address of a primary and then those of its replicas. `taken` holds the names that `--node` gave. */
export async function findNewShards(
  cluster: Cluster,
  plan: StoredPlan,
  groups: readonly (readonly string[])[],
  taken: string[],
): Promise<NewShard[]> {
  const wanted = plan.nodes.filter(
    ({ id, added }) => added && !taken.includes(id) && plan.moves.some(({ to }) => to === id),
  );
  if (groups.length > wanted.length || groups.some(({ length }) => length === 0)) {
    throw new InputError(
      'bad-join',
      `The plan needs ${counted(wanted.length, 'new primary', 'new primaries')}, and --join names ${groups.length}. Give --join PRIMARY,REPLICA once for each.`,
    );
  }
  const found = await Promise.all(
    groups.map((group) => Promise.all(group.map((text) => identify(cluster, text)))),
  );
  const everyone = found.flat().map(({ node }) => node);
  const twice = everyone.find(({ id }, index) => everyone.findIndex((other) => other.id === id) < index);
  if (twice)
    throw new InputError('bad-join', `--join names ${twice.address} twice. Give each node one part.`);

  const friends = new Set([...nodesOf(cluster.topology), ...everyone].map(({ id }) => id));
  const foreign = found.flat().find(({ knows }) => knows.some((id) => !friends.has(id)));
  if (foreign) throw cannotJoin(foreign.node.address, 'belongs to another cluster');

  const shards = found.map((group) => group.map(({ node }) => node));
  for (const members of shards) await requireUnused(cluster, members);
  return nameShards(shards, wanted);
}

/** The node at an address and, if the cluster does not list it, the ids of the nodes that it knows. */
async function identify(cluster: Cluster, text: string): Promise<{ node: ClusterNode; knows: string[] }> {
  const { host, port } = readPlace(text) ?? {};
  if (host === undefined || port === undefined) {
    throw new InputError('bad-join', '--join takes addresses. Write it like 10.0.0.7:6379,10.0.0.8:6379.');
  }
  const members = nodesOf(cluster.topology);
  const listed = members.find(({ address }) => address === `${host}:${port}`);
  if (listed) return { node: listed, knows: [] };

  using own = await Cluster.open({
    ...cluster.access,
    seed: mappedEndpoint(cluster.access, [host], port) ?? { host, port },
  });
  if (own.standalone) throw cannotJoin(text, 'does not run with cluster-enabled yes');
  const id = own.topology.myself!;
  const known = members.find((member) => member.id === id);
  if (known) return { node: known, knows: [] };
  const [myself] = nodesOf(own.topology).filter((node) => node.id === id);
  const bus = await busOf(own, myself);
  const ip = bus.host || (await resolve(host, splitAddress(members[0].address).host));
  return {
    node: { id, address: `${ip}:${port}`, ...(isIP(host) === 0 && { hostname: host }), failed: false },
    knows: nodesOf(own.topology).map((node) => node.id),
  };
}

/** Where a node says that its cluster bus is. The host is empty until it has met another node. */
export async function busOf(cluster: Cluster, node: ClusterNode): Promise<Endpoint> {
  const listing = await (await cluster.connect(node)).text('CLUSTER', 'NODES');
  const [, host, port] = /^\w+ (\S*?):\d+@(\d+)\S* myself/m.exec(listing)!;
  return { host, port: Number(port) };
}

/** CLUSTER MEET takes no host names. */
async function resolve(host: string, sameFamilyAs: string): Promise<string> {
  try {
    return (await lookup(host, { family: isIP(sameFamilyAs) })).address;
  } catch {
    throw new ClusterError(
      'cannot-join',
      `${host} has no IP address here. Give --join the one that the cluster can reach.`,
    );
  }
}

function shardOf(topology: Topology, node: ClusterNode): Primary | undefined {
  return topology.primaries.find((primary) =>
    [primary, ...primary.replicas].some(({ id }) => id === node.id),
  );
}

/** Whether the members form one shard of the cluster, whichever of them leads it by now. */
export function isAssembled(cluster: Cluster, members: ClusterNode[]): boolean {
  const shard = shardOf(cluster.topology, members[0]);
  return (
    members.some(({ id }) => id === shard?.id) &&
    members.every((node) => shardOf(cluster.topology, node) === shard)
  );
}

/** A shard that an earlier run has put together may hold the plan's slots by now. Any other must be empty. */
async function requireUnused(cluster: Cluster, members: ClusterNode[]): Promise<void> {
  if (isAssembled(cluster, members)) return;
  for (const node of members) {
    const view = await cluster.viewFrom(node);
    const own = shardOf(view, node);
    if (own && own.id !== node.id && (own.id !== members[0].id || node === members[0])) {
      throw cannotJoin(node.address, `is a replica of ${own.address}`);
    }
    if (own?.slots.length) throw cannotJoin(node.address, 'owns slots');
    const keys = totalKeys(await readInfo(await cluster.connect(node), 'keyspace'));
    if (keys > 0) throw cannotJoin(node.address, `holds ${counted(keys, 'key')}`);
  }
}

/** A plan may know a new node by its id or its address. The others are paired in order. */
function nameShards(shards: ClusterNode[][], wanted: StoredPlan['nodes']): NewShard[] {
  const named = shards.map((members) =>
    wanted.find((node) => members.some(({ id, address }) => node.id === id || node.address === address)),
  );
  const unnamed = wanted.filter((node) => !named.includes(node));
  return shards.map(([primary, ...replicas], index) => {
    const node = named.indexOf(named[index]) === index ? named[index] : undefined;
    return { name: (node ?? unnamed.shift()!).id, primary, replicas };
  });
}

export function cannotJoin(address: string, cause: string): ClusterError {
  return new ClusterError(
    'cannot-join',
    `${address} ${cause}, so it cannot join. Give --join nodes that are empty, in cluster mode and in no other cluster.`,
  );
}
