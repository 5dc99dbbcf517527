// Every form is read into a list of nodes; the checks that make a Topology of it are here.
import type { SlotRange } from '../model/slots.ts';
import { parseRanges, SLOT_COUNT } from '../model/slots.ts';
import type { Location } from './text.ts';
import { damaged, topologyError, quoted } from './text.ts';
import type { ClusterNode, Migration, Primary, Topology } from './topology.ts';
import { uncoveredSlots, UNKNOWN_NODE } from './topology.ts';

export interface ListedNode extends ClusterNode {
  location: Location;
  /** Set on a replica: its primary's id, or UNKNOWN_NODE. */
  primaryId?: string;
  /** Each is `5` or `0-5460`, not yet checked. */
  ranges: string[];
}

/** A slot in migration. Either end may be missing, or may name a replica instead of its primary. */
export type OpenSlot = Pick<Migration, 'slot'> & Partial<Migration>;

export interface Listing {
  nodes: ListedNode[];
  open?: OpenSlot[];
  myself?: string;
  /** A sign that the text was cut short. It is an error only if some slots have no owner too. */
  truncation?: { location: Location; cause: string };
}

const NAME = /^[\p{L}\p{N}_.:%/?[\]-]{1,300}$/u;
const ID_LENGTH = 40;

export function assemble({ nodes, open = [], myself, truncation }: Listing, file: string): Topology {
  checkNames(nodes);
  const primaries = listPrimaries(nodes);
  if (primaries.length === 0) {
    throw topologyError({ file }, 'the topology lists no primary. Save the whole output of CLUSTER NODES.');
  }

  const shards = new Map(primaries.map((primary) => [primary.id, primary]));
  const primaryIds = new Map(nodes.map(({ id, primaryId }) => [id, primaryId]));
  // Just after a failover, a replica can still follow one that has become a replica itself.
  const shardOf = (id = ''): Primary | undefined => shards.get(id) ?? shards.get(primaryIds.get(id) ?? '');
  for (const node of nodes) shardOf(node.primaryId)?.replicas.push(clusterNode(node));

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
  if (truncation && uncoveredSlots(topology).length > 0) throw damaged(truncation.location, truncation.cause);
  return topology;
}

export function readRanges(ranges: string[], location: Location): SlotRange[] {
  const slots = ranges.length > 0 ? parseRanges(ranges.join(',')) : [];
  if (slots) return slots;
  throw topologyError(
    location,
    `${quoted(ranges.find((range) => !parseRanges(range)) ?? '')} is not a slot or a rising range of slots from 0 to ${SLOT_COUNT - 1}. Correct it, or save the topology again.`,
  );
}

export function readSlot(text: string, location: Location): number {
  return readRanges([text], location)[0][0];
}

function checkNames(nodes: ListedNode[]): void {
  const seen = new Map<string, Location>();
  const hasServerIds = nodes.some(({ id }) => id.length === ID_LENGTH);
  for (const { id, address, hostname = id, location } of nodes) {
    const invalid = [id, address, hostname].find((name) => !NAME.test(name));
    if (invalid !== undefined) {
      throw topologyError(
        location,
        `${quoted(invalid)} cannot name a node. Use letters, digits and . : - _ only.`,
      );
    }
    if (hasServerIds && id.length !== ID_LENGTH && /^[\da-f]{8,}$/.test(id)) {
      throw damaged(location, `a node id has ${id.length} characters instead of ${ID_LENGTH}`);
    }
    const first = seen.get(id);
    if (first) {
      throw topologyError(
        location,
        `node ${id} is listed twice${alsoOn(first, location)}. Keep one node's output, with one entry for each node.`,
      );
    }
    seen.set(id, location);
  }
}

function listPrimaries(nodes: ListedNode[]): Primary[] {
  const owners = Array<ListedNode | undefined>(SLOT_COUNT).fill(undefined);
  return nodes.flatMap((node) => {
    const slots = readRanges(node.ranges, node.location);
    if (node.primaryId !== undefined) {
      if (slots.length > 0) throw damaged(node.location, `replica ${node.address} owns slots`);
      return [];
    }
    for (const [from, to] of slots) {
      for (let slot = from; slot <= to; slot++) {
        const otherOwner = owners[slot];
        if (otherOwner) throw ownedTwice(slot, otherOwner, node);
        owners[slot] = node;
      }
    }
    return [{ ...clusterNode(node), slots, replicas: [] }];
  });
}

function ownedTwice(slot: number, first: ListedNode, second: ListedNode): Error {
  return topologyError(
    second.location,
    `slot ${slot} is owned twice, by ${second.address} and by ${first.address}${alsoOn(first.location, second.location)}. Give each slot one owner, or save the topology again from one node.`,
  );
}

function alsoOn(other: Location, here: Location): string {
  return other.line === here.line ? '' : ` (see line ${other.line})`;
}

function clusterNode({ id, address, hostname, busPort, zone, failed }: ClusterNode): ClusterNode {
  return {
    id,
    address,
    ...(hostname ? { hostname } : {}),
    ...(busPort ? { busPort } : {}),
    ...(zone ? { zone } : {}),
    failed,
  };
}
