// Every form is read into a list of nodes; the checks that make a Topology of it are here.
import { parseRanges, SLOT_COUNT, type SlotRange } from '../model/slots.ts';
import { damaged, fault, quoted, type Place } from './lines.ts';
import type { ClusterNode, Migration, Primary, Topology } from './topology.ts';
import { UNKNOWN_NODE, uncoveredSlots } from './topology.ts';

export interface ListedNode extends ClusterNode {
  place: Place;
  /** Set on a replica: its primary's id, or UNKNOWN_NODE. */
  follows?: string;
  /** Each is `5` or `0-5460`, not yet checked. */
  ranges: string[];
}

/** Either end may be missing, or a replica, which stands for its primary. */
export type OpenSlot = Pick<Migration, 'slot'> & Partial<Migration>;

export interface Listing {
  nodes: ListedNode[];
  open?: OpenSlot[];
  myself?: string;
  /** A sign that lines were lost. It counts only if slots are missing too. */
  gap?: { place: Place; cause: string };
}

const NAME = /^[\p{L}\p{N}_.:%/?[\]-]{1,300}$/u;
const ID_LENGTH = 40;

export function assemble({ nodes, open = [], myself, gap }: Listing, file: string): Topology {
  checkNames(nodes);
  const primaries = listPrimaries(nodes);
  if (primaries.length === 0) {
    throw fault({ file }, 'the topology lists no primary. Save the whole output of CLUSTER NODES.');
  }

  const shards = new Map(primaries.map((primary) => [primary.id, primary]));
  const followed = new Map(nodes.map(({ id, follows }) => [id, follows]));
  // Just after a failover, a replica can still follow one that has become a replica itself.
  const shardOf = (id = ''): Primary | undefined => shards.get(id) ?? shards.get(followed.get(id) ?? '');
  for (const node of nodes) shardOf(node.follows)?.replicas.push(clusterNode(node));

  const migrating = new Map<number, Migration>();
  for (const { slot, from, to } of open) {
    const known = migrating.get(slot);
    const owner = (): Primary | undefined =>
      primaries.find(({ slots }) => slots.some(([first, last]) => first <= slot && slot <= last));
    migrating.set(slot, {
      slot,
      from: shardOf(from)?.id ?? known?.from ?? owner()?.id ?? UNKNOWN_NODE,
      to: shardOf(to)?.id ?? known?.to ?? UNKNOWN_NODE,
    });
  }

  const topology = {
    primaries,
    migrating: [...migrating.values()].sort((a, b) => a.slot - b.slot),
    ...(myself ? { myself } : {}),
  };
  if (gap && uncoveredSlots(topology).length > 0) throw damaged(gap.place, gap.cause);
  return topology;
}

export function readRanges(ranges: string[], place: Place): SlotRange[] {
  const slots = ranges.length > 0 ? parseRanges(ranges.join(',')) : [];
  if (slots) return slots;
  throw fault(
    place,
    `${quoted(ranges.find((range) => !parseRanges(range)) ?? '')} is not a slot or a rising range of slots from 0 to ${SLOT_COUNT - 1}. Correct it, or save the topology again.`,
  );
}

export function readSlot(text: string, place: Place): number {
  return readRanges([text], place)[0][0];
}

function checkNames(nodes: ListedNode[]): void {
  const seen = new Map<string, Place>();
  const hasServerIds = nodes.some(({ id }) => id.length === ID_LENGTH);
  for (const { id, address, hostname = id, place } of nodes) {
    const odd = [id, address, hostname].find((name) => !NAME.test(name));
    if (odd !== undefined) {
      throw fault(place, `${quoted(odd)} cannot name a node. Use letters, digits and . : - _ only.`);
    }
    if (hasServerIds && id.length !== ID_LENGTH && /^[\da-f]{8,}$/.test(id)) {
      throw damaged(place, `a node id has ${id.length} characters instead of ${ID_LENGTH}`);
    }
    const first = seen.get(id);
    if (first) {
      throw fault(
        place,
        `node ${id} is listed twice${alsoOn(first, place)}. Keep one node's output, with one entry for each node.`,
      );
    }
    seen.set(id, place);
  }
}

function listPrimaries(nodes: ListedNode[]): Primary[] {
  const owners = Array<ListedNode | undefined>(SLOT_COUNT).fill(undefined);
  return nodes.flatMap((node) => {
    const slots = readRanges(node.ranges, node.place);
    if (node.follows !== undefined) {
      if (slots.length > 0) throw damaged(node.place, `replica ${node.address} owns slots`);
      return [];
    }
    for (const [from, to] of slots) {
      for (let slot = from; slot <= to; slot++) {
        const rival = owners[slot];
        if (rival) throw ownedTwice(slot, rival, node);
        owners[slot] = node;
      }
    }
    return [{ ...clusterNode(node), slots, replicas: [] }];
  });
}

function ownedTwice(slot: number, first: ListedNode, second: ListedNode): Error {
  return fault(
    second.place,
    `slot ${slot} is owned twice, by ${second.address} and by ${first.address}${alsoOn(first.place, second.place)}. Give each slot one owner, or save the topology again from one node.`,
  );
}

function alsoOn(other: Place, here: Place): string {
  return other.line === here.line ? '' : ` (see line ${other.line})`;
}

function clusterNode({ id, address, hostname, failed }: ClusterNode): ClusterNode {
  return { id, address, ...(hostname ? { hostname } : {}), failed };
}
