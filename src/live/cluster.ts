// A running cluster, or a standalone server seen as a cluster of one.
import { setMaxListeners } from 'node:events';
import { ClusterError, InputError } from '../model/errors.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import { parseTopology } from '../topology/parse.ts';
import type { ClusterNode, Primary, Topology } from '../topology/topology.ts';
import { Connection, ErrorReply, fieldsOf, type Reply } from './connection.ts';
import type { Access, ConnectOptions, Endpoint } from './endpoint.ts';
import { mappedEndpoint, readAccess, splitAddress } from './endpoint.ts';

const STANDALONE_ID = 'standalone';

export class Cluster implements Disposable {
  readonly access: Access;
  readonly standalone: boolean;
  /** As the seed saw it on connecting, or at the last refresh. */
  topology: Topology;
  readonly #connections = new Map<string, Connection>();
  readonly #opening = new Map<string, Promise<Connection>>();
  readonly #lifetime = new AbortController();

  private constructor(access: Access, seed: Connection, topology: Topology | undefined) {
    this.access = access;
    this.standalone = topology === undefined;
    this.topology = topology ?? {
      primaries: [
        {
          id: STANDALONE_ID,
          address: seed.address,
          failed: false,
          slots: [[0, SLOT_COUNT - 1]],
          replicas: [],
        },
      ],
      migrating: [],
      myself: STANDALONE_ID,
    };
    this.#connections.set(this.topology.myself!, seed);
    setMaxListeners(0, this.#lifetime.signal);
  }

  /** Connects to the seed and reads its topology. Hold the result with `using`. */
  static async open(access: Access): Promise<Cluster> {
    const seed = await Connection.open(access.seed, access);
    try {
      return new Cluster(access, seed, await discover(seed));
    } catch (error) {
      seed.close();
      throw error;
    }
  }

  /** One connection to each node, opened when it is needed: a server may close one that has been idle. */
  async connect(node: ClusterNode): Promise<Connection> {
    if (this.#lifetime.signal.aborted)
      throw new ClusterError('closed', 'The connections to the cluster have been closed.');
    const current = this.#connections.get(node.id);
    if (current && !current.closed) return current;
    return this.#opening.getOrInsertComputed(node.id, () =>
      this.#open(node).finally(() => this.#opening.delete(node.id)),
    );
  }

  /** The cluster as that node sees it now. */
  async viewFrom(node: ClusterNode): Promise<Topology> {
    const view = await readView(await this.connect(node));
    if (view.myself === node.id) return view;
    throw wrongNode(node, node.address, view.myself);
  }

  async refreshTopology(): Promise<void> {
    const { myself } = this.topology;
    this.topology = await this.viewFrom(nodesOf(this.topology).find(({ id }) => id === myself)!);
  }

  /** The topology with each node's availability zone, which Valkey gives only in CLUSTER SHARDS. */
  async withZones(): Promise<Topology> {
    const { topology } = this;
    if (this.standalone) return topology;
    const seed = await this.connect(nodesOf(topology).find(({ id }) => id === topology.myself)!);
    // Each shard is `slots`, its ranges, `nodes` and their fields.
    const shards = ((await seed.optional('CLUSTER', 'SHARDS')) ?? []) as Reply[][][];
    const nodes = shards.flatMap(([, , , members]) => members.map(fieldsOf));
    const zones = new Map(nodes.map((fields) => [fields.id, fields['availability-zone']]));
    const withZone = <Node extends ClusterNode>(node: Node): Node =>
      zones.get(node.id) ? { ...node, zone: zones.get(node.id) } : node;
    const primaries = topology.primaries.map((primary) => ({
      ...withZone(primary),
      replicas: primary.replicas.map(withZone),
    }));
    return { ...topology, primaries };
  }

  [Symbol.dispose](): void {
    this.#lifetime.abort();
    for (const connection of this.#connections.values()) connection.close();
  }

  async #open(node: ClusterNode): Promise<Connection> {
    const { seed } = this.access;
    const announced = splitAddress(node.address);
    const names = node.hostname ? [announced.host, node.hostname] : [announced.host];
    const mapped = mappedEndpoint(this.access, names, announced.port);
    // Whoever reaches the seed by its announced name may be unable to reach bare addresses.
    const byName = nodesOf(this.topology).some(({ hostname }) => hostname === seed.host);
    const endpoint = mapped ?? { host: (byName && node.hostname) || announced.host, port: announced.port };
    const isSeed = endpoint.host === seed.host && endpoint.port === seed.port;
    try {
      return await this.#openAt(endpoint, node, names);
    } catch (error) {
      if (isSeed || !(error instanceof ClusterError)) throw error;
      // The URL may be the only way to its own node.
      const throughUrl =
        node.id === this.topology.myself && (await this.#openAt(seed, node, names).catch(() => {}));
      if (throughUrl) return throughUrl;
      if (error.code !== 'unreachable') throw error;
      const advice = mapped
        ? `--map gives that address for ${node.address}. Check that it leads there.`
        : `That is the address which the cluster announces. If the node is up but has another address from here, add --map ${node.address}=HOST:PORT.`;
      throw new ClusterError(
        error.code,
        error.message.replace(/Check that it is up.*/, () => advice),
      );
    }
  }

  /** An address may lead to another node, or to another cluster, so the node's id is checked first. */
  async #openAt(endpoint: Endpoint, node: ClusterNode, names: string[]): Promise<Connection> {
    const connection = await Connection.open(endpoint, this.access, { names, signal: this.#lifetime.signal });
    try {
      const id = this.standalone ? node.id : (await discover(connection))?.myself;
      if (id !== node.id) throw wrongNode(node, connection.address, id);
    } catch (error) {
      connection.close();
      throw error;
    }
    this.#connections.set(node.id, connection);
    return connection;
  }
}

function wrongNode({ id, address }: ClusterNode, reached: string, found: string | undefined): ClusterError {
  return new ClusterError(
    'wrong-node',
    `${reached} is not node ${id}, but ${found ?? 'a standalone server'}. Say where to reach that node with --map ${address}=HOST:PORT.`,
  );
}

export function nodesOf({ primaries }: Topology): ClusterNode[] {
  return primaries.flatMap((primary) => [primary, ...primary.replicas]);
}

/** The entry of the node whose view this is, unless it is a replica. */
export function ownEntry({ primaries, myself }: Topology): Primary | undefined {
  return primaries.find(({ id }) => id === myself);
}

/** Undefined for a standalone server. */
async function discover(seed: Connection): Promise<Topology | undefined> {
  try {
    return await readView(seed);
  } catch (error) {
    if (!(error instanceof ErrorReply)) throw error;
    if (error.reply.includes('cluster support disabled')) return undefined;
    const info = error.unavailable && ((await seed.optional('INFO')) as Buffer | undefined);
    if (info && /^\w+_mode:standalone/m.test(info.toString())) return undefined;
    throw error;
  }
}

async function readView(connection: Connection): Promise<Topology> {
  const text = await connection.text('CLUSTER', 'NODES');
  // A node that has met no other does not know its own address.
  const { host } = splitAddress(connection.address);
  const addressed = text.replace(/^(\w+ )(?=:\d+@\S* myself)/m, (id) => id + host);
  try {
    return parseTopology(addressed, `CLUSTER NODES of ${connection.address}`);
  } catch (error) {
    throw error instanceof InputError ? new ClusterError('bad-reply', error.message) : error;
  }
}

/** The topology as the node at `url` sees it. A standalone server is one primary with every slot. */
export async function fetchTopology(url: string, options: ConnectOptions = {}): Promise<Topology> {
  using cluster = await Cluster.open(readAccess(url, options));
  return await cluster.withZones();
}
