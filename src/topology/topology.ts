// A Topology says which primary owns each slot, and which replicas follow it.
//
// parse.ts reads one from saved text. text.ts strips what the terminal added, the reader in forms/ that
// recognises the text lists its nodes, and assemble.ts checks that list and builds the Topology.
import { InputError } from '../model/errors.ts';
import type { SlotRange } from '../model/slots.ts';
import { SLOT_COUNT, toRanges } from '../model/slots.ts';

/** The cluster bus is this far above a node's port, unless `cluster-port` says otherwise. */
export const BUS_OFFSET = 10_000;

export interface ClusterNode {
  id: string;
  /**
   * `ip:port` as the server prints it: IPv6 has no brackets. A node that does not exist has its name here.
   */
  address: string;
  hostname?: string;
  /** Only where the source gives one that is not the usual. */
  busPort?: number;
  /** As Valkey announces it, or as a placement gives it. */
  zone?: string;
  /** From a placement. */
  machine?: string;
  failed: boolean;
}

export interface Primary extends ClusterNode {
  slots: SlotRange[];
  replicas: ClusterNode[];
}

/** Stands for a node that the source does not name. */
export const UNKNOWN_NODE = '?';

/** A slot left open by a legacy migration. Each end is a primary's id, or `?` if the source does not tell. */
export interface Migration {
  slot: number;
  from: string;
  to: string;
}

export interface Topology {
  /** In the order of the source, on which redis-cli's choice of slots depends. */
  primaries: Primary[];
  migrating: Migration[];
  /** The id of the node whose view this is, where the source says. */
  myself?: string;
}

/** The host in a node's address. Undefined for a node that does not exist yet. */
export function hostOf({ address, hostname }: ClusterNode): string | undefined {
  const ip = /^(.*):\d+$/.exec(address)?.[1];
  // A node that has met no other does not know its own address.
  return ip === '' ? (hostname ?? '(no address)') : ip;
}

export const UNCOVERED = -1;

/** For each slot, its owner's index in `primaries`, or UNCOVERED. */
export function slotOwners({ primaries }: Topology): Int32Array {
  const owners = new Int32Array(SLOT_COUNT).fill(UNCOVERED);
  primaries.forEach(({ slots }, index) => {
    for (const [from, to] of slots) owners.fill(index, from, to + 1);
  });
  return owners;
}

export function uncoveredSlots(topology: Topology): SlotRange[] {
  const owners = slotOwners(topology);
  return toRanges([...owners.keys()].filter((slot) => owners[slot] === UNCOVERED));
}

/** Finds a primary by id, address or unique id prefix. */
export function findPrimary({ primaries }: Topology, reference: string): Primary {
  const exact = primaries.filter(({ id, address }) => id === reference || address === reference);
  const found = exact.length > 0 ? exact : primaries.filter(({ id }) => id.startsWith(reference));
  if (found.length === 1 && reference !== '') return found[0];
  const served = primaries.find(({ replicas }) =>
    replicas.some(({ id, address }) => id === reference || address === reference),
  );
  if (served)
    throw new InputError('unknown-node', `"${reference}" is a replica. Name its primary, ${served.address}.`);
  throw new InputError(
    'unknown-node',
    found.length > 1
      ? `"${reference}" fits ${found.length} primaries. Give more of the id.`
      : `No primary is called "${reference}". Name one by its id, the start of its id, or its address.`,
  );
}

/** Primaries `node-1` to `node-N`, with the slots that `redis-cli --cluster create` would give them. */
export function evenTopology(count: number): Topology {
  if (!Number.isInteger(count) || count < 1 || count > SLOT_COUNT) {
    throw new InputError(
      'bad-node-count',
      `A cluster cannot have ${count} primaries. Give a whole number from 1 to ${SLOT_COUNT}.`,
    );
  }
  // redis-cli works in 32-bit floats, and from 78 nodes on that moves some boundaries.
  const step = Math.fround(SLOT_COUNT / count);
  const primaries: Primary[] = [];
  let cursor = 0;
  let first = 0;
  for (let number = 1; number <= count; number++) {
    cursor = Math.fround(cursor + step);
    // With thousands of nodes the rounding drifts; each node still to come keeps a slot.
    const limit = SLOT_COUNT - 1 - (count - number);
    const rounded = Math.max(first, Math.round(Math.fround(cursor - 1)));
    const last = number === count ? limit : Math.min(rounded, limit);
    const name = `node-${number}`;
    primaries.push({ id: name, address: name, failed: false, slots: [[first, last]], replicas: [] });
    first = last + 1;
  }
  return { primaries, migrating: [] };
}
