// The cluster's state in each node's own words. One node's view omits the others' open slots and tasks.
import { ClusterError } from '../../model/errors.ts';
import { slotsIn } from '../../model/slots.ts';
import type { ClusterNode, Migration, Topology } from '../../topology/topology.ts';
import { slotOwners } from '../../topology/topology.ts';
import type { Cluster } from '../cluster.ts';
import { nodesOf, ownEntry } from '../cluster.ts';
import type { Command, Connection, Reply } from '../connection.ts';
import { accepted, ErrorReply, fieldsOf } from '../connection.ts';
import type { Info } from '../info.ts';
import { parseInfo } from '../info.ts';
import type { AtomicProtocol, Task } from './atomic/protocol.ts';
import { detectProtocol, listTasks } from './atomic/protocol.ts';
import { isTemporary, NotReady, within } from './waiting.ts';

export interface NodeState {
  node: ClusterNode;
  connection: Connection;
  view: Topology;
  isPrimary: boolean;
  /** Set in a preview, on a node that has yet to join. */
  isJoining?: true;
  /** On a replica, the id of its primary. */
  follows?: string;
  /** The slots that it says it owns. */
  owned: Set<number>;
  /** Legacy migrations that it takes part in. */
  open: Migration[];
  protocol?: AtomicProtocol;
  /** Atomic migrations that it takes part in or remembers. */
  tasks: Task[];
  /** The fields of INFO and CLUSTER INFO. */
  info: Info;
  config: Info;
}

export interface Survey {
  /** The nodes that answered, by id. */
  nodes: Map<string, NodeState>;
  primaries: NodeState[];
  /** The nodes that did not, though the cluster has not flagged them as failed. */
  silent: { node: ClusterNode; isPrimary: boolean; error: ClusterError }[];
}

const ANSWER_MS = 2000;
const SETTINGS = [
  'cluster-*',
  'tls-cluster',
  'port',
  'tls-port',
  'proto-max-bulk-len',
  'client-query-buffer-limit',
  'min-replicas-*',
  'masteruser',
  'save',
  'stop-writes-on-bgsave-error',
];

export class Surveyor {
  readonly #cluster: Cluster;
  readonly #seedId?: string;
  readonly #protocols = new WeakMap<Connection, AtomicProtocol | undefined>();
  /** Nodes that have yet to answer an earlier survey. Not waiting for them again keeps a failover in sight. */
  readonly #overdue = new Set<string>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    this.#seedId = cluster.topology.myself;
  }

  /** Asks every node that has not failed, and brings the cluster's topology up to date. */
  async all(): Promise<Survey> {
    const cluster = this.#cluster;
    const working = (): ClusterNode[] => nodesOf(cluster.topology).filter(({ failed }) => !failed);
    const asked = working();
    const survey = await this.of(asked);
    // A seed that has just joined knows only part of the cluster, and only part of the cluster knows it.
    const views = [...survey.nodes.values()].map(({ view }) => view);
    const withSeed = views.filter((view) => nodesOf(view).some(({ id }) => id === this.#seedId));
    const [fullest] = (withSeed.length > 0 ? withSeed : views).sort(
      (a, b) => nodesOf(b).length - nodesOf(a).length,
    );
    cluster.topology = fullest ?? cluster.topology;
    const missed = working().filter(({ id }) => !asked.some((node) => node.id === id));
    if (missed.length === 0) return survey;
    return this.of(nodesOf(cluster.topology).filter(({ id, failed }) => !failed || survey.nodes.has(id)));
  }

  async of(nodes: ClusterNode[]): Promise<Survey> {
    const survey: Survey = { nodes: new Map(), primaries: [], silent: [] };
    const answers = await Promise.all(nodes.map((node) => this.#ask(node)));
    for (const [index, answer] of answers.entries()) {
      const node = nodes[index];
      if (answer instanceof ClusterError) {
        const isPrimary = this.#cluster.topology.primaries.some(({ id }) => id === node.id);
        survey.silent.push({ node, isPrimary, error: answer });
      } else {
        survey.nodes.set(node.id, answer);
        if (answer.isPrimary) survey.primaries.push(answer);
      }
    }
    return survey;
  }

  async #ask(node: ClusterNode): Promise<NodeState | ClusterError> {
    const late = new NotReady(
      'unreachable',
      `No answer from ${node.address} (timed out). Check that it is up.`,
    );
    if (this.#overdue.has(node.id)) return late;
    this.#overdue.add(node.id);
    const reading = this.#read(node).finally(() => this.#overdue.delete(node.id));
    try {
      return (await within(ANSWER_MS, reading)) ?? late;
    } catch (error) {
      if (isTemporary(error)) return error;
      throw error;
    }
  }

  async #read(node: ClusterNode): Promise<NodeState> {
    const connection = await this.#cluster.connect(node);
    if (!this.#protocols.has(connection)) this.#protocols.set(connection, await detectProtocol(connection));
    const protocol = this.#protocols.get(connection);
    // Tasks come first: one that ends between the two readings must not go unseen by both.
    const tasks = protocol ? await listTasks(connection, protocol) : [];
    const [view, [info, clusterInfo, ...settings]] = await Promise.all([
      this.#cluster.viewFrom(node),
      connection.attempt([
        ['INFO'],
        ['CLUSTER', 'INFO'],
        ...SETTINGS.map((name): Command => ['CONFIG', 'GET', name]),
      ]),
    ]);
    const own = ownEntry(view);
    return {
      node,
      connection,
      view,
      isPrimary: own !== undefined,
      follows: view.primaries.find(({ replicas }) => replicas.some(({ id }) => id === node.id))?.id,
      owned: new Set(slotsIn(own?.slots ?? [])),
      // Valkey's replicas repeat their primary's open slots and running tasks.
      open: own ? view.migrating : [],
      protocol,
      tasks: tasks.filter(({ running }) => own || !running),
      info: { ...parseInfo(accepted(info)), ...parseInfo(accepted(clusterInfo)) },
      config: fieldsOf(settings.flatMap((reply) => readableSetting(node, reply))),
    };
  }
}

function readableSetting({ address }: ClusterNode, reply: Reply | ErrorReply): Reply {
  if (!(reply instanceof ErrorReply && reply.unavailable && reply.code === 'refused')) return accepted(reply);
  throw new ClusterError(
    'unknown-settings',
    `${address} does not offer CONFIG GET, so there is no telling how long it may block before a failover, or which port MIGRATE must dial. On a managed service, use the provider's own resharding.`,
  );
}

export function requireHealthy({ nodes, silent }: Survey, topology: Topology): void {
  const down = topology.primaries.find(({ failed, slots }) => failed && slots.length > 0);
  if (down) throw unhealthy(`${down.address} owns slots and has failed`);
  const missing = silent.find(({ node }) =>
    topology.primaries.some(({ id, slots }) => id === node.id && slots.length > 0),
  );
  if (missing) {
    // If it has a replica, that may be about to take over.
    const hasReplica = nodes.values().some(({ follows }) => follows === missing.node.id);
    throw hasReplica ? new NotReady(missing.error.code, missing.error.message) : missing.error;
  }
  // So does a node that has just been added, until it has heard from all the others.
  const idle = nodes.values().find(({ info }) => info.cluster_state !== 'ok');
  if (idle && nodesOf(topology).length === 1 && idle.owned.size === 0) {
    throw new NotReady(
      'unhealthy',
      `${idle.node.address} is in no cluster: it has yet to join, or --forget has removed it. Give --cluster a node that owns slots.`,
    );
  }
  if (idle) throw unhealthy(`${idle.node.address} reports cluster_state:fail`);
}

function unhealthy(cause: string): NotReady {
  return new NotReady('unhealthy', `The cluster is not healthy: ${cause}. Repair it first.`);
}

/** Every node that answered, replicas included, gives each slot to the primary that claims it. */
export function requireAgreement({ nodes, primaries }: Survey): void {
  for (const state of nodes.values()) {
    const { node, view } = state;
    const owners = slotOwners(view);
    for (const primary of primaries) {
      const index = view.primaries.findIndex(({ id }) => id === primary.node.id);
      const slot = primary.owned.values().find((slot) => owners[slot] !== index || index < 0);
      if (slot !== undefined) throw disagreement(`${node.address} gives slot ${slot} to another node`);
      if (state.isPrimary && state !== primary) requireHeardFrom(state, primary);
    }
  }
}

/**
 * A target claims its slots with an epoch above all that it knows of. If it has not heard the newest, another
 * node can overrule the claim, and the target then deletes the keys that it was sent.
 */
export function requireHeardFrom(listener: NodeState, other: NodeState): void {
  if (listener.isJoining || other.isJoining) return;
  const epoch = Number(other.info.cluster_my_epoch);
  const heard =
    listener.view.primaries.some(({ id }) => id === other.node.id) &&
    epoch <= Number(listener.info.cluster_current_epoch) &&
    // Two primaries with one epoch are about to settle it, by one of them taking a newer one.
    (epoch !== Number(listener.info.cluster_my_epoch) || other.owned.size === 0);
  if (!heard) throw disagreement(`${listener.node.address} has yet to hear from ${other.node.address}`);
}

export function disagreement(cause: string): NotReady {
  return new NotReady(
    'no-agreement',
    `The nodes do not agree on who owns the slots: ${cause}. Check for a failover, another reshard or a broken cluster bus.`,
  );
}
