// Joins new shards: every node meets every newcomer, the replicas follow their primaries, and the primaries get the
// cluster's functions. Each step may be repeated. Beforehand, JoinPreview lets a dry run check the moves as if it were done.
import { ClusterError } from '../../../model/errors.ts';
import type { ClusterNode, Topology } from '../../../topology/topology.ts';
import type { Cluster } from '../../cluster.ts';
import { nodesOf } from '../../cluster.ts';
import type { Command } from '../../connection.ts';
import { fieldsOf } from '../../connection.ts';
import { splitAddress } from '../../endpoint.ts';
import { librariesOf, requireReadable } from '../compatibility.ts';
import { requireAllowed } from '../permissions.ts';
import { replicasInSync } from '../replicas.ts';
import type { NodeState, Survey } from '../survey.ts';
import { Surveyor } from '../survey.ts';
import type { Patience } from '../waiting.ts';
import { waitFor } from '../waiting.ts';
import type { NewShard } from './newcomers.ts';
import { busOf, isAssembled, membersOf } from './newcomers.ts';

/** Surveys the cluster as it will be once the shards have joined. */
export class JoinPreview extends Surveyor {
  readonly #cluster: Cluster;
  readonly #shards: NewShard[];
  #real: Topology;

  constructor(cluster: Cluster, shards: NewShard[]) {
    super(cluster);
    [this.#cluster, this.#shards, this.#real] = [cluster, shards, cluster.topology];
  }

  override async all(): Promise<Survey> {
    this.#cluster.topology = this.#real;
    const present = await super.all();
    this.#real = this.#cluster.topology;
    const newcomers = await this.of(this.#shards.flatMap(membersOf));
    if (newcomers.silent.length > 0) throw newcomers.silent[0].error;

    const withShards = (view: Topology, myself = view.myself): Topology => ({
      ...view,
      myself,
      primaries: [
        ...view.primaries.filter(({ id }) => !newcomers.nodes.has(id)),
        ...this.#shards.map(({ primary, replicas }) => ({ ...primary, slots: [], replicas })),
      ],
    });
    this.#cluster.topology = withShards(this.#real);
    const nodes = new Map(
      present.nodes.entries().map(([id, state]) => [id, { ...state, view: withShards(state.view) }]),
    );
    for (const shard of this.#shards) {
      const { master_replid } = newcomers.nodes.get(shard.primary.id)!.info;
      for (const { id } of membersOf(shard)) {
        const state = newcomers.nodes.get(id)!;
        const isPrimary = id === shard.primary.id;
        nodes.set(id, {
          ...state,
          isPrimary,
          isJoining: true,
          follows: isPrimary ? undefined : shard.primary.id,
          view: withShards(this.#real, id),
          info: { ...state.info, cluster_state: 'ok', master_link_status: 'up', master_replid },
        });
      }
    }
    return {
      nodes,
      primaries: [...nodes.values()].filter(({ isPrimary }) => isPrimary),
      silent: present.silent,
    };
  }

  /** Gives the cluster its true topology back. */
  [Symbol.dispose](): void {
    this.#cluster.topology = this.#real;
  }
}

/** The shards that have yet to be put together, or that an interrupted run left without functions. */
export async function unjoined(cluster: Cluster, shards: NewShard[]): Promise<NewShard[]> {
  if (shards.length === 0) return [];
  const survey = await new Surveyor(cluster).all();
  const lacking = await Promise.all(
    shards.map(async (shard) => {
      if (!isAssembled(cluster, membersOf(shard))) return true;
      const primary = survey.nodes.get(shard.primary.id);
      const isIdle =
        primary?.isPrimary && primary.owned.size + primary.open.length + primary.tasks.length === 0;
      return isIdle && (await functionLoads(primary, survey)).length > 0;
    }),
  );
  return shards.filter((_, index) => lacking[index]);
}

/** What a dry run proves of the joining itself. `survey` is a preview. */
export async function checkJoin(shards: NewShard[], survey: Survey): Promise<void> {
  const stateOf = ({ id }: ClusterNode): NodeState => survey.nodes.get(id)!;
  const busTls = survey.primaries[0].config['tls-cluster'];
  for (const { node, connection, config } of survey.nodes.values()) {
    await requireAllowed(connection, [['CLUSTER', 'MEET', '', 0]]);
    if (config['tls-cluster'] === busTls) continue;
    throw new ClusterError(
      'cannot-join',
      `${node.address} and ${survey.primaries[0].node.address} differ in tls-cluster, so they cannot meet. Give them the same setting.`,
    );
  }
  for (const shard of shards) {
    const primary = stateOf(shard.primary);
    await requireAllowed(primary.connection, await functionLoads(primary, survey));
    for (const replica of shard.replicas.map(stateOf)) {
      await requireAllowed(replica.connection, [['CLUSTER', 'REPLICATE', primary.node.id]]);
      await requireLogin(replica, primary);
      requireReadable(primary, replica);
    }
  }
}

async function requireLogin(replica: NodeState, primary: NodeState): Promise<void> {
  const setting = async ({ connection }: NodeState, name: string): Promise<string | undefined> =>
    fieldsOf(await connection.call('CONFIG', 'GET', name))[name];
  const [required, offered] = [await setting(primary, 'requirepass'), await setting(replica, 'masterauth')];
  if (!required || required === offered || (offered && replica.config.masteruser)) return;
  throw new ClusterError(
    'cannot-join',
    `${replica.node.address} could not log in to ${primary.node.address} as its replica. Set its masterauth to that node's password.`,
  );
}

/** The commands that give a new primary the libraries of the primaries that own slots. */
async function functionLoads(target: NodeState, { primaries }: Survey): Promise<Command[]> {
  const wanted = new Map<string, string>();
  for (const owner of primaries.filter(({ owned }) => owned.size > 0)) {
    for (const [name, code] of await librariesOf(owner)) {
      if (wanted.getOrInsert(name, code) === code) continue;
      throw new ClusterError(
        'missing-functions',
        `${owner.node.address} has other code for the function library ${name} than another primary, so there is no telling which to copy. Load the same code on all.`,
      );
    }
  }
  const present = await librariesOf(target);
  return [...wanted]
    .filter(([name, code]) => present.get(name) !== code)
    .map(([, code]) => ['FUNCTION', 'LOAD', 'REPLACE', Buffer.from(code, 'latin1')]);
}

export async function join(cluster: Cluster, shards: NewShard[], patience: Patience): Promise<void> {
  const surveyor = new Surveyor(cluster);
  const newcomers = shards.flatMap(membersOf);
  const others = [...(await surveyor.all()).nodes.values()].map(({ node }) => node);
  const everyone = [...new Map([...others, ...newcomers].map((node) => [node.id, node])).values()];

  // Gossip would spread the news too, but takes seconds and skips a node that was forgotten a moment ago.
  for (const newcomer of newcomers) {
    const [{ host, port }, bus] = [splitAddress(newcomer.address), await busOf(cluster, newcomer)];
    for (const node of everyone.filter(({ id }) => id !== newcomer.id)) {
      await (await cluster.connect(node)).call('CLUSTER', 'MEET', host, port, bus.port);
    }
  }
  let survey!: Survey;
  await waitFor(patience, 'cannot-join', async () => {
    survey = await surveyor.of(everyone);
    for (const { node, view } of survey.nodes.values()) {
      const known = new Set(nodesOf(view).map(({ id }) => id));
      const stranger = (newcomers.some(({ id }) => id === node.id) ? others : newcomers).find(
        ({ id }) => !known.has(id),
      );
      if (stranger)
        return `${node.address} has not met ${stranger.address}. Check that each can reach the other's cluster bus port.`;
    }
    return survey.silent[0]?.error.message;
  });

  await waitFor(patience, 'cannot-join', async () => {
    survey = await surveyor.of(everyone);
    const complaints = await Promise.all(
      shards.flatMap((shard) => shard.replicas.map((replica) => attach(replica, shard, survey))),
    );
    return survey.silent[0]?.error.message ?? complaints.find(Boolean);
  });
  // Only now, since a primary with min-replicas-to-write refuses this while it is alone.
  for (const { primary } of shards) {
    const state = survey.nodes.get(primary.id)!;
    await state.connection.all(await functionLoads(state, survey));
  }
  await surveyor.all();
}

/** Takes a replica one step further, and says what it still lacks. */
async function attach(
  replica: ClusterNode,
  { primary }: NewShard,
  survey: Survey,
): Promise<string | undefined> {
  const [own, leader] = [survey.nodes.get(replica.id), survey.nodes.get(primary.id)];
  if (!own || !leader) return undefined;
  if (own.isPrimary && nodesOf(own.view).some(({ id }) => id === primary.id)) {
    await own.connection.call('CLUSTER', 'REPLICATE', primary.id);
  }
  if (!replicasInSync(leader, survey).includes(own)) {
    return `${replica.address} is not in sync with ${primary.address}. Check its log, and its masterauth and masteruser.`;
  }
  // A primary votes only for a node that it knows to be a replica.
  const unaware = survey.primaries.find(
    ({ view }) =>
      !view.primaries.some(
        ({ id, replicas }) => id === primary.id && replicas.some((one) => one.id === replica.id),
      ),
  );
  return (
    unaware &&
    `${unaware.node.address} has not heard that ${replica.address} is a replica. Check the cluster bus.`
  );
}
