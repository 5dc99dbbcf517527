// Which running primary each node of a plan stands for. A plan names shards: `new-1` is a node that has joined
// since, and after a failover an id stands for the replica that took its place.
import { ClusterError, InputError } from '../../model/errors.ts';
import { counted } from '../../model/quantities.ts';
import { slotsIn } from '../../model/slots.ts';
import type { StoredPlan } from '../../plan/result.ts';
import type { Topology } from '../../topology/topology.ts';
import { findPrimary } from '../../topology/topology.ts';
import type { Cluster } from '../cluster.ts';
import { nodesOf } from '../cluster.ts';
import type { AppliedNode } from './result.ts';
import type { NodeState, Survey } from './survey.ts';
import { NotReady } from './waiting.ts';

export class Shards {
  readonly #plan: StoredPlan;
  readonly #cluster: Cluster;
  /** The nodes of the plan that own slots or receive some. */
  readonly #names: string[];
  /** For each name, the node that it stood for when last seen. */
  readonly #ids = new Map<string, string>();

  /** `chosen` holds the user's own choices for new nodes. */
  constructor(plan: StoredPlan, cluster: Cluster, chosen: Record<string, string>) {
    const { topology } = cluster;
    this.#cluster = cluster;
    this.#plan = plan;
    const involved = plan.nodes.filter(({ id, slots }) => slots.length > 0 || this.#incoming(id).length > 0);
    this.#names = involved.map(({ id }) => id);
    for (const { id, added } of involved) if (!added) this.#ids.set(id, id);

    const added = this.#names.filter((name) => !this.#ids.has(name));
    for (const [name, reference] of Object.entries(chosen)) {
      if (!added.includes(name)) {
        const listed = added.join(', ') || 'none';
        throw new InputError('unknown-node', `The plan adds no node "${name}". It adds: ${listed}.`);
      }
      // The node may have become a replica since the command was first run.
      const { id, address } = findNode(topology, reference) ?? findPrimary(topology, reference);
      if (this.#ids.values().some((taken) => taken === id)) {
        const remedy = `Choose an empty primary for ${name}.`;
        throw new InputError('node-in-use', `${address} has another part in the plan. ${remedy}`);
      }
      this.#ids.set(name, id);
    }
  }

  nodeOf(name: string): AppliedNode {
    const id = this.#ids.get(name) ?? name;
    const node = nodesOf(this.#cluster.topology).find((one) => one.id === id);
    return { name, id, address: (node ?? this.#plan.nodes.find((one) => one.id === name))?.address ?? id };
  }

  /** The sources that end without slots. */
  drained(): AppliedNode[] {
    return this.#names
      .filter((name) => this.#incoming(name).length === 0 && this.#keptSlot(name) === undefined)
      .map((name) => this.nodeOf(name));
  }

  /** The primary of each name. A shard that has none now, such as a drained source, is left out. */
  match(survey: Survey): Map<string, NodeState> {
    const { topology } = this.#cluster;
    const found = new Map<string, NodeState>();
    const free = new Set(survey.primaries);
    const missing = (): string[] => this.#names.filter((name) => !found.has(name));
    const matchBy = (guess: (name: string) => NodeState | undefined): void => {
      for (const name of missing()) {
        const primary = guess(name);
        if (primary && free.delete(primary)) found.set(name, primary);
      }
    };
    const ownerOf = (slot?: number): NodeState | undefined =>
      free.values().find(({ owned }) => owned.has(slot ?? -1));

    // A plan may name a node that had yet to join by its real id or address.
    matchBy((name) => survey.nodes.get(this.#ids.get(name) ?? findNode(topology, name)?.id ?? name));
    matchBy((name) => ownerOf(this.#keptSlot(name)));
    matchBy((name) => {
      // Slots leave in order, so a source that keeps none holds its last one until the end.
      const last = this.#plan.moves.findLast(({ from }) => from === name);
      const owner = ownerOf(last?.slots.at(-1)?.[1]);
      const unmatchedTargets = missing().filter((other) => this.#incoming(other).length > 0);
      if (!last || !owner || free.size <= unmatchedTargets.length) return undefined;
      // With the whole move in hand, it could as well be the target of a move that is done.
      if (!found.has(last.to) && owner.owned.has(last.slots[0][0])) throw unmatched([last.to], [...free]);
      return owner;
    });
    matchBy((name) => {
      const slots = new Set(this.#incoming(name));
      return free.values().find((primary) => heldBy(primary, survey).some((slot) => slots.has(slot)));
    });
    matchBy((name) => {
      const follows = survey.nodes.get(this.nodeOf(name).id)?.follows;
      return this.#incoming(name).length > 0 && follows ? survey.nodes.get(follows) : undefined;
    });

    const unchosen = missing().filter((name) => !this.#ids.has(name));
    if (unchosen.length > 0 && !survey.silent.some(({ isPrimary }) => isPrimary)) {
      const empty = [...free]
        .filter((primary) => heldBy(primary, survey).length === 0)
        .filter(({ node }) => !this.#plan.nodes.some(({ id }) => id === node.id))
        .sort((a, b) => (a.node.address < b.node.address ? -1 : 1));
      if (empty.length !== unchosen.length) throw unmatched(unchosen, empty, survey);
      matchBy((name) => empty[unchosen.indexOf(name)]);
    }
    for (const [name, { node }] of found) this.#ids.set(name, node.id);
    return found;
  }

  #incoming(name: string): number[] {
    return this.#plan.moves.flatMap(({ to, slots }) => (to === name ? slotsIn(slots) : []));
  }

  /** A slot that the node owns both before the plan and after it. */
  #keptSlot(name: string): number | undefined {
    const leaving = new Set(
      this.#plan.moves.flatMap(({ from, slots }) => (from === name ? slotsIn(slots) : [])),
    );
    return slotsIn(this.#plan.nodes.find(({ id }) => id === name)!.slots).find((slot) => !leaving.has(slot));
  }
}

function findNode(topology: Topology, reference: string): NodeState['node'] | undefined {
  const fitting = nodesOf(topology).filter(
    ({ id, address }) => address === reference || id.startsWith(reference),
  );
  return fitting.length === 1 ? fitting[0] : undefined;
}

/** What a primary owns or is being sent. A migration may be known to its source alone. */
function heldBy({ node, owned }: NodeState, { nodes, primaries }: Survey): number[] {
  const isShard = (id: string): boolean => id === node.id || nodes.get(id)?.follows === node.id;
  const incoming = primaries.flatMap(({ open, tasks }) => [
    ...open.filter(({ to }) => isShard(to)).map(({ slot }) => slot),
    ...tasks.filter(({ to, running }) => running && isShard(to)).flatMap(({ slots }) => slotsIn(slots)),
  ]);
  return [...owned, ...incoming];
}

function unmatched(names: string[], candidates: NodeState[], survey?: Survey): ClusterError {
  const listed = candidates.length > 0 ? ` (${candidates.map(({ node }) => node.address).join(', ')})` : '';
  const join =
    candidates.length < names.length ? 'Join more with --join PRIMARY,REPLICA, or choose' : 'Choose';
  const joining = survey?.nodes.values().some(({ info }) => info.cluster_state !== 'ok');
  return new (joining ? NotReady : ClusterError)(
    'unmatched-nodes',
    `The plan needs a node for ${names.join(', ')}, and the cluster has gained ${counted(candidates.length, 'primary', 'primaries')} that could serve${listed}. ${join} with --node ${names[0]}=ADDRESS.`,
  );
}
