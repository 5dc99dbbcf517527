// The cluster's state in each node's own words. One node's view omits the others' open slots and tasks.
import { ClusterError } from '../../model/errors.ts';
import { slotsIn } from '../../model/slots.ts';
import type { ClusterNode, Migration, Topology } from '../../topology/topology.ts';
import type { Cluster } from '../cluster.ts';
import { nodesOf, ownEntry } from '../cluster.ts';
import type { Connection } from '../connection.ts';
import { parseInfo } from '../info.ts';
import type { AtomicProtocol, Task } from './atomic-protocol.ts';
import { detectProtocol, listTasks } from './atomic-protocol.ts';

export interface Member {
  node: ClusterNode;
  connection: Connection;
  view: Topology;
  isPrimary: boolean;
  /** Whether it reports `cluster_state:ok`. */
  serving: boolean;
  /** The slots that it says it owns. */
  owned: Set<number>;
  /** Legacy migrations that it takes part in. */
  open: Migration[];
  protocol?: AtomicProtocol;
  /** Atomic migrations that it takes part in now. */
  tasks: Task[];
  /** The epoch of its claim to its slots, and the newest epoch that it has heard of. */
  epochs: { own: number; current: number };
}

/** Every node that has not failed. */
export async function survey(cluster: Cluster): Promise<Member[]> {
  const nodes = nodesOf(cluster.topology).filter(({ failed }) => !failed);
  return Promise.all(nodes.map((node) => examine(cluster, node)));
}

async function examine(cluster: Cluster, node: ClusterNode): Promise<Member> {
  const connection = await cluster.connect(node);
  const protocol = await detectProtocol(connection);
  // Tasks come first: one that ends between the two readings must not go unseen by both.
  const tasks = protocol ? await listTasks(connection, protocol) : [];
  const view = await cluster.viewFrom(node);
  const info = parseInfo(await connection.call('CLUSTER', 'INFO'));
  const own = ownEntry(view);
  return {
    node,
    connection,
    view,
    isPrimary: own !== undefined,
    serving: info.cluster_state === 'ok',
    owned: new Set(slotsIn(own?.slots ?? [])),
    // Valkey's replicas repeat their primary's slots and tasks.
    open: own ? view.migrating : [],
    protocol,
    tasks: own ? tasks.filter(({ running }) => running) : [],
    epochs: { own: Number(info.cluster_my_epoch), current: Number(info.cluster_current_epoch) },
  };
}

export function requireHealthy({ topology }: Cluster, members: Member[]): void {
  const down = topology.primaries.find(({ failed, slots }) => failed && slots.length > 0);
  if (down) throw unhealthy(`${down.address} owns slots and has failed`);
  const idle = members.find(({ serving }) => !serving);
  if (idle) throw unhealthy(`${idle.node.address} reports cluster_state:fail`);
}

function unhealthy(cause: string): ClusterError {
  return new ClusterError('unhealthy', `The cluster is not healthy: ${cause}. Repair it first.`);
}
