// The fewest changes after which the loss of one place, a zone or a host, takes nothing down.
//
// A shard whose copies are all in one place needs one replica elsewhere, and no change serves two shards. What
// remains to choose is how many of those replicas exist already, which is a bipartite matching. After that, a
// place with half of the primaries must hand some over to their replicas, or no majority survives its loss.
import type { ClusterNode, Primary } from '../topology/topology.ts';
import type { ReplicaChange } from './result.ts';

/** Undefined for a node that does not exist yet. */
export type PlaceOf = (node: ClusterNode) => string | undefined;

/** A replica and where it runs. One that is yet to be started has no node. */
interface Copy {
  node: ClusterNode | null;
  place: string | null;
}

interface Shard {
  primary: Primary;
  place: string;
  replicas: Copy[];
}

/** A majority survives the loss of any one place only if there are this many. */
const LEAST_PLACES = 3;

export function workingNodes(shard: Primary): ClusterNode[] {
  return [shard, ...shard.replicas].filter(({ failed }) => !failed);
}

export function replicaChanges(primaries: readonly Primary[], placeOf: PlaceOf): ReplicaChange[] {
  const shards = primaries.flatMap((primary): Shard[] => {
    const place = placeOf(primary);
    if (primary.failed || place === undefined) return [];
    const replicas = workingNodes(primary).slice(1);
    return [{ primary, place, replicas: replicas.map((node) => ({ node, place: placeOf(node) ?? null })) }];
  });
  const places = new Set(primaries.flatMap(workingNodes).flatMap((node) => placeOf(node) ?? []));
  const primariesIn = new Map([...places].map((place) => [place, 0]));
  for (const { place } of shards) primariesIn.set(place, primariesIn.get(place)! + 1);
  return [...spreadCopies(shards, primariesIn), ...spreadPrimaries(shards, primariesIn)];
}

function isExposed({ place, replicas }: Shard): boolean {
  return replicas.every((replica) => replica.place === place);
}

/** Updates the shards' replicas. */
function spreadCopies(shards: Shard[], primariesIn: Map<string, number>): ReplicaChange[] {
  const exposed = shards.filter(isExposed);
  // An exposed shard gets a replica for the one that it gives, so those are taken first.
  const spare = [...exposed, ...shards.filter((shard) => !isExposed(shard))].flatMap((shard) => {
    const canGo = (copy: Copy): boolean =>
      isExposed(shard) ||
      !isExposed({ ...shard, replicas: shard.replicas.filter((other) => other !== copy) });
    const copy = shard.replicas.find(canGo);
    return copy ? [{ copy, shard }] : [];
  });
  const taken = match(exposed, spare, (shard, { copy }) => copy.place !== shard.place);
  const newReplicas = new Map(primariesIn);
  return exposed.map((shard) => {
    const found = taken.get(shard);
    if (found) found.shard.replicas.splice(found.shard.replicas.indexOf(found.copy), 1);
    const copy = found?.copy ?? { node: null, place: leastUsed(newReplicas, shard.place) };
    if (!found && copy.place !== null) newReplicas.set(copy.place, newReplicas.get(copy.place)! + 1);
    shard.replicas.push(copy);
    return change(found ? 'move' : 'add', shard, copy);
  });
}

function spreadPrimaries(shards: Shard[], primariesIn: Map<string, number>): ReplicaChange[] {
  const most = Math.ceil(shards.length / 2) - 1;
  if (primariesIn.size < LEAST_PLACES || most * primariesIn.size < shards.length) return [];
  const changes: ReplicaChange[] = [];
  const failOver = (shard: Shard, copy: Copy): void => {
    primariesIn.set(shard.place, primariesIn.get(shard.place)! - 1);
    shard.place = copy.place!;
    primariesIn.set(shard.place, primariesIn.get(shard.place)! + 1);
    changes.push(change('failover', shard, copy));
  };
  const crowded = (): Iterable<Shard> =>
    shards.values().filter(({ place }) => primariesIn.get(place)! > most);
  for (const shard of crowded()) {
    const copy = shard.replicas.find(({ place }) => place !== null && primariesIn.get(place)! < most);
    if (copy) failOver(shard, copy);
  }
  for (const shard of crowded()) {
    const copy = { node: null, place: leastUsed(primariesIn, shard.place) };
    changes.push(change('add', shard, copy));
    failOver(shard, copy);
  }
  return changes;
}

function leastUsed(counts: Map<string, number>, except: string): string | null {
  const others = [...counts].filter(([place]) => place !== except);
  return others.sort(([, a], [, b]) => a - b)[0]?.[0] ?? null;
}

function change(kind: ReplicaChange['kind'], { primary }: Shard, { node, place }: Copy): ReplicaChange {
  return { kind, primary: primary.id, replica: node && { id: node.id, address: node.address }, place };
}

/** Gives an offer to as many takers as can be, by augmenting paths. Earlier offers are used before later ones. */
function match<Taker, Offer>(
  takers: Taker[],
  offers: Offer[],
  suits: (taker: Taker, offer: Offer) => boolean,
): Map<Taker, Offer> {
  const taken = new Map<Taker, Offer>();
  const place = (offer: Offer, asked: Set<Taker>): boolean => {
    const suited = takers.filter((taker) => suits(taker, offer));
    const taker =
      suited.find((one) => !taken.has(one)) ??
      suited.find((one) => !asked.has(one) && place(taken.get(one)!, asked.add(one)));
    if (taker !== undefined) taken.set(taker, offer);
    return taker !== undefined;
  };
  for (const offer of offers) if (taken.size < takers.length) place(offer, new Set());
  return taken;
}
