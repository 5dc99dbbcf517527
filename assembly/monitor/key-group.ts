// Keys that a cluster wants in one slot: those of a command, of a transaction or of a script.
import { KEPT_NAME_BYTES } from '../../src/kernel/contract';
import { ExampleField } from '../../src/kernel/log-contract';
import { Bytes, KEEP_FIRST, LOWER_CASE, ZERO } from '../bytes';

/** The first so many different keys are kept, and after them the first that is in another slot. */
export const KEPT_KEYS: u32 = 12;
const MOST_WORDS: u32 = 24;
const LOWER_A: u8 = 0x61;

const WORDS_OFFSET: u32 = 64;
const HASHES_OFFSET: u32 = WORDS_OFFSET + MOST_WORDS * 8;
const KEYS_OFFSET: u32 = HASHES_OFFSET + (KEPT_KEYS + 1) * 8;
/** Each is laid out as `ExampleField` says. */
const KEY_BYTES: u32 = ExampleField.SIZE + KEPT_NAME_BYTES;
export const KEY_GROUP_BYTES: u32 = KEYS_OFFSET + (KEPT_KEYS + 1) * KEY_BYTES + 64;

@unmanaged
export class KeyGroup {
  /** The client, for a transaction. */
  owner: u64;
  /** Where it began. */
  line: f64;
  command: u32;
  keyCount: u32;
  /** The index of the first key in another slot than the first, or 0. */
  stray: u32;
  /** A bit for each word of the first key that all the others have too. An id among them can be their hash tag. */
  sharedWords: u32;
  /** How many of a transaction's commands span slots on their own. */
  crossings: u32;

  @inline reset(command: u32, line: f64): void {
    this.line = line;
    this.command = command;
    this.keyCount = this.stray = this.crossings = 0;
  }

  @inline key(index: u32): usize {
    return changetype<usize>(this) + KEYS_OFFSET + index * KEY_BYTES;
  }

  add(start: usize, end: usize, slot: u32, hash: u64): void {
    const index = this.keyCount;
    const hashes = changetype<usize>(this) + HASHES_OFFSET;
    for (let earlier: u32 = 0; earlier < index; earlier++)
      if (load<u64>(hashes + (earlier << 3)) === hash) return;

    const kept = min(<u32>(end - start), KEPT_NAME_BYTES);
    if (index === 0) this.takeWords(start, start + kept);
    else this.keepSharedWords(start, start + kept);
    const strays = index > 0 && this.stray === 0 && slot !== load<u32>(this.key(0), ExampleField.Slot);
    if (strays) this.stray = index;
    else if (index >= KEPT_KEYS) return;

    store<u64>(hashes + (index << 3), hash);
    store<u32>(this.key(index), end - start, ExampleField.NameLength);
    store<u32>(this.key(index), slot, ExampleField.Slot);
    Bytes.copy(this.key(index) + ExampleField.SIZE, start, kept);
    this.keyCount++;
  }

  private takeWords(start: usize, end: usize): void {
    let count: u32 = 0;
    for (let at = start; at < end && count < MOST_WORDS; at++) {
      const word = at;
      at = inline.always(wordEnd(word, end));
      if (at > word)
        store<u64>(changetype<usize>(this) + (count++ << 3), inline.always(wordHash(word, at)), WORDS_OFFSET);
    }
    this.sharedWords = (1 << count) - 1;
  }

  private keepSharedWords(start: usize, end: usize): void {
    const wanted = this.sharedWords;
    let found: u32 = 0;
    for (let at = start; at < end && found !== wanted; at++) {
      const word = at;
      at = inline.always(wordEnd(word, end));
      if (at === word) continue;
      const hash = inline.always(wordHash(word, at));
      for (let left = wanted; left !== 0; left &= left - 1) {
        const index = ctz(left);
        found |= (<u32>(load<u64>(changetype<usize>(this) + (index << 3), WORDS_OFFSET) === hash)) << index;
      }
    }
    this.sharedWords = found;
  }
}

/** A word is a run of letters, digits and bytes outside ASCII. */
function wordEnd(start: usize, end: usize): usize {
  let at = start;
  let length: u32;
  do {
    const bytes = v128.load(at);
    const isDigit = i8x16.lt_u(i8x16.sub(bytes, Bytes.splat(ZERO)), Bytes.splat(10));
    const isLetter = i8x16.lt_u(
      i8x16.sub(v128.or(bytes, Bytes.splat(LOWER_CASE)), Bytes.splat(LOWER_A)),
      Bytes.splat(26),
    );
    length = ctz(~i8x16.bitmask(v128.or(v128.or(isDigit, isLetter), bytes)));
    at += length;
  } while (length === 16 && at < end);
  return min(at, end);
}

function wordHash(start: usize, end: usize): u64 {
  let hash: u64 = 0;
  for (let at = start; at < end; at += 8)
    hash =
      rotl(hash * 0x9e3779b97f4a7c15, 29) ^
      (load<u64>(at) & load<u64>(KEEP_FIRST - min<u32>(<u32>(end - at), 8)));
  return hash;
}
