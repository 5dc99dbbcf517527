// Sets and sorted sets that are saved member by member.
import { KeyType } from '../../../src/kernel/contract';
import { Allocation } from '../memory/allocation';
import {
  hasListpackListsAndSets,
  mapsInlineFirstEntries,
  setsInlineFirstEntries,
  skiplistBytes,
} from '../memory/model';
import { MAX_INTSET_MEMBERS, MAX_PACKED_MEMBERS, Repacking } from '../memory/repacking';
import { TableMemory } from '../memory/tables';
import { Cursor } from '../wire/cursor';
import { Str } from '../wire/string';
import { Value } from './value';

/** Lengths of a text score from here on stand for NaN and the infinities, and no text follows. */
const SPECIAL_SCORE: u32 = 253;

enum Step {
  Start,
  Member,
  Score,
}

let nodeBytes: f64 = 0;
/** Members that a loading server has put in an intset when it meets one that is no integer. */
let integers: u64 = 0;

export function readSet(): bool {
  if (Value.step === Step.Start) {
    if (!Value.open(KeyType.Set, Step.Member)) return false;
    Repacking.begin(Value.elements <= MAX_INTSET_MEMBERS);
    integers = 0;
  }
  for (; Value.left > 0; Value.left--) {
    if (!Str.pass()) return false;
    Value.bytes += Allocation.string(Str.length);
    Repacking.addItem();
    integers += u64(Repacking.allIntegers);
  }
  const members = Value.elements;
  if (Repacking.allIntegers) Value.bytes = Repacking.intsetBytes(members);
  else if (Repacking.possible && hasListpackListsAndSets && members <= MAX_PACKED_MEMBERS)
    Value.bytes = Repacking.packedBytes();
  else Value.bytes += TableMemory.ofTable(members, setsInlineFirstEntries);
  if (!hasListpackListsAndSets) Value.bytes += TableMemory.ofOutgrownTable(members, integers, members);
  return true;
}

export function readSortedSet(hasTextScores: bool): bool {
  if (Value.step === Step.Start) {
    if (!Value.open(KeyType.Zset, Step.Member)) return false;
    Repacking.begin(Value.elements <= MAX_PACKED_MEMBERS);
    nodeBytes = 0;
  }
  for (; Value.left > 0; Value.left--) {
    if (Value.step === Step.Member) {
      if (!Str.pass()) return false;
      nodeBytes += TableMemory.ofSkiplistNode(Str.length);
      Repacking.addItem();
      Value.step = Step.Score;
    }
    const score = hasTextScores ? passTextScore() : load<f64>(Cursor.take(8));
    if (!Value.advance(Step.Member)) return false;
    if (Repacking.possible) Repacking.addScore(score);
  }
  Value.bytes = Repacking.possible
    ? Repacking.packedBytes()
    : skiplistBytes + TableMemory.ofTable(Value.elements, mapsInlineFirstEntries) + u64(nearest(nodeBytes));
  return true;
}

/** Only servers that are priced roughly write these, so any score will do. */
function passTextScore(): f64 {
  const length = Cursor.byte();
  if (length < SPECIAL_SCORE) Cursor.take(length);
  return 0;
}
