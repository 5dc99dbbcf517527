// Where single keys land, and the reverse: which hash tag lands in a given place.
import { InputError } from '../model/errors.ts';
import { crc16, hashTag, keySlot } from '../model/key-slot.ts';
import { nameFields, toByteString, type NameFields } from '../model/name.ts';
import { parseRanges, SLOT_COUNT, slotsIn } from '../model/slots.ts';
import { findPrimary, slotOwners, type Primary, type Topology } from '../topology/topology.ts';

export interface Placement {
  slot: number;
  /** Absent without a topology; null for a slot that no primary owns. */
  owner?: { id: string; address: string } | null;
}

export type KeyPlacement = NameFields<'key'> &
  /** The hash tag without its braces, or else the whole key. */
  NameFields<'hashed'> &
  Placement & { hasTag: boolean; crc16: number; crc16Hex: string };

export interface KeyLookup {
  kind: 'slot';
  keys: KeyPlacement[];
  totals: { keys: number; slots: number };
  /** Whether a command on all of the keys would be refused with CROSSSLOT. */
  crossSlot: boolean;
}

export interface TagLookup {
  kind: 'slot';
  /** Each tag is without its braces. */
  tags: (Placement & { tag: string })[];
}

export type SlotLookup = KeyLookup | TagLookup;

export interface TagTargets {
  /** Such as `0-9,500`. */
  slots?: string;
  /** Primaries, each by id, start of an id or address; `all` stands for every one that owns slots. */
  nodes?: string[];
}

/** Places keys. A string stands for its UTF-8 bytes. */
export function lookUpKeys(keys: readonly (string | Uint8Array)[], topology?: Topology): KeyLookup {
  return runningLookup(topology)(keys);
}

/** For keys that come in batches: each result lists one batch, with the totals and verdict so far. */
export function runningLookup(topology?: Topology): (keys: readonly (string | Uint8Array)[]) => KeyLookup {
  const place = placer(topology);
  const slots = new Set<number>();
  let count = 0;
  return (batch) => {
    const keys = batch.map((key) => placeKey(typeof key === 'string' ? Buffer.from(key) : key, place));
    for (const { slot } of keys) slots.add(slot);
    count += keys.length;
    return { kind: 'slot', keys, totals: { keys: count, slots: slots.size }, crossSlot: slots.size > 1 };
  };
}

/** The shortest hash tag of digits and small letters for each slot and each primary asked for. */
export function findTags({ slots, nodes = [] }: TagTargets, topology?: Topology): TagLookup {
  const ranges = slots === undefined ? [] : parseRanges(slots);
  if (!ranges) {
    throw new InputError(
      'bad-slots',
      `"${slots}" is not a list of slots from 0 to ${SLOT_COUNT - 1}. Write it like 5 or 0-9,500.`,
    );
  }
  const firstTags = shortestTags();
  const slotsOnNodes = nodes
    .flatMap((reference) => primariesCalled(reference, topology))
    .map((primary) => slotsIn(primary.slots).reduce((a, b) => (firstTags[b] < firstTags[a] ? b : a)));
  const place = placer(topology);
  const wanted = new Set([...slotsIn(ranges), ...slotsOnNodes]);
  return {
    kind: 'slot',
    tags: [...wanted].map((slot) => ({ tag: firstTags[slot].toString(36), ...place(slot) })),
  };
}

function placer(topology?: Topology): (slot: number) => Placement {
  if (!topology) return (slot) => ({ slot });
  const owners = slotOwners(topology);
  const nodes = topology.primaries.map(({ id, address }) => ({ id, address }));
  return (slot) => ({ slot, owner: nodes[owners[slot]] ?? null });
}

function placeKey(key: Uint8Array, place: (slot: number) => Placement): KeyPlacement {
  const tag = hashTag(key);
  const hashed = tag ?? key;
  const crc = crc16(hashed);
  return Object.assign(
    nameFields('key', { name: toByteString(key), nameLength: key.length }),
    nameFields('hashed', { name: toByteString(hashed), nameLength: hashed.length }),
    {
      hasTag: tag !== undefined,
      crc16: crc,
      crc16Hex: `0x${crc.toString(16).toUpperCase().padStart(4, '0')}`,
    },
    place(crc % SLOT_COUNT),
  );
}

/** For each slot, the least number that lands there when written in base 36. */
function shortestTags(): Int32Array {
  const numbers = new Int32Array(SLOT_COUNT).fill(-1);
  for (let number = 0, missing = SLOT_COUNT; missing > 0; number++) {
    const slot = keySlot(number.toString(36));
    if (numbers[slot] >= 0) continue;
    numbers[slot] = number;
    missing--;
  }
  return numbers;
}

function primariesCalled(reference: string, topology?: Topology): Primary[] {
  if (!topology)
    throw new InputError(
      'no-topology',
      'A tag for a node needs a topology. Give --topology FILE or --nodes N.',
    );
  const named = reference === 'all' ? topology.primaries : [findPrimary(topology, reference)];
  const owners = named.filter(({ slots }) => slots.length > 0);
  if (owners.length > 0) return owners;
  throw new InputError(
    'no-slots',
    `${named[0].address} owns no slots, so no tag lands there. Name a primary that owns some.`,
  );
}
