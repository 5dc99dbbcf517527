// Collections that are one packed string, and lists, which are a chain of them.
import { KeyType, RdbFault } from '../../../src/kernel/contract';
import { Allocation } from '../memory/allocation';
import { hasListpackListsAndSets, listBytes, listNodeBytes, packedExpiriesBytes } from '../memory/model';
import { Repacking } from '../memory/repacking';
import { Cursor } from '../wire/cursor';
import { Packing } from '../wire/entry-counter';
import { Packed } from '../wire/packed';
import { Str } from '../wire/string';
import { Value } from './value';

const MAX_LIST_NODE_BYTES: u64 = 8192;

enum Step {
  Start,
  Container,
  PlainNode,
  PackedNode,
}

enum Container {
  Plain = 1,
  Packed,
}

export class PackedValue {
  @inline static read(type: i32, packing: Packing, entriesPerElement: u32): bool {
    if (!Packed.read(packing)) return false;
    Value.type = type;
    Value.elements = Packed.entries / entriesPerElement;
    Value.bytes = Allocation.packed(Str.length);
    return true;
  }
}

export function readPackedHashWithExpiries(hasEarliestExpiry: bool): bool {
  if (hasEarliestExpiry && Value.step === Step.Start) {
    Cursor.milliseconds();
    if (!Value.advance(Step.PackedNode)) return false;
  }
  if (!PackedValue.read(KeyType.Hash, Packing.Listpack, 3)) return false;
  Value.bytes += packedExpiriesBytes;
  return true;
}

export function readZiplistList(): bool {
  if (!PackedValue.read(KeyType.List, Packing.Ziplist, 1)) return false;
  Value.bytes += listBytes + listNodeBytes;
  return true;
}

/** The oldest form of list, which a server packs into nodes as it loads it. */
export function readPlainList(): bool {
  if (Value.step === Step.Start) {
    if (!Value.open(KeyType.List, Step.PlainNode)) return false;
    Repacking.begin(true);
  }
  for (; Value.left > 0; Value.left--) {
    if (!Str.pass()) return false;
    Repacking.addString();
  }
  const packed = Repacking.packedBytes();
  Value.bytes = listBytes + packed + listNodeBytes * (1 + packed / MAX_LIST_NODE_BYTES);
  return true;
}

export function readQuicklist(packing: Packing): bool {
  const nodeStart = packing === Packing.Listpack ? Step.Container : Step.PackedNode;
  if (Value.step === Step.Start) {
    if (!Value.open(KeyType.List, nodeStart)) return false;
    Value.elements = 0;
  }
  for (; Value.left > 0; Value.left--) {
    if (Value.step === Step.Container && !readContainer()) return false;
    const isPacked = Value.step === Step.PackedNode;
    if (!(isPacked ? Packed.read(packing) : Str.pass())) return false;
    const isFirst = Value.bytes === 0;
    const isBare = isFirst && isPacked && Value.left === 1 && Str.length <= MAX_LIST_NODE_BYTES;
    if (!(isBare && hasListpackListsAndSets)) Value.bytes += listNodeBytes + (isFirst ? listBytes : 0);
    Value.bytes += Allocation.packed(Str.length);
    Value.elements += isPacked ? Packed.entries : 1;
    Value.step = nodeStart;
  }
  return true;
}

function readContainer(): bool {
  const container = Cursor.number();
  if (container === Container.Packed) return Value.advance(Step.PackedNode);
  return container === Container.Plain ? Value.advance(Step.PlainNode) : Cursor.fail(RdbFault.BadValue);
}
