// Counts the entries of a packed string that has too many for its header. It may be of any size, so it
// passes through a small buffer, which keeps only the history that LZF needs.
import { RdbFault } from '../../../src/kernel/contract';
import { Cursor } from './cursor';
import { Lzf, LZF_HISTORY, LZF_OVERRUN } from './lzf';
import { Form, Str } from './string';

export enum Packing {
  Listpack,
  Ziplist,
  Intset,
  Zipmap,
}

const TERMINATOR: u32 = 0xff;
/** Marks a length of four more bytes in a ziplist or zipmap. */
const WIDE: u32 = 0xfe;
/** The most bytes that it takes to tell the size of an entry. */
const ENTRY_LOOKAHEAD: u64 = 16;

const BUFFER_SIZE: usize = 4 * LZF_HISTORY;
const BUFFER = memory.data(i32(BUFFER_SIZE + LZF_OVERRUN + usize(ENTRY_LOOKAHEAD)), 16);

let packing = Packing.Listpack;
let storedLeft: u64 = 0;
let bufferEnd: usize = 0;
/** Offsets in the packed string: of `bufferEnd`, and of what follows the last entry counted. */
let unpacked: u64 = 0;
let next: u64 = 0;
let lastEntrySize: u64 = 0;

export class EntryCounter {
  static running: bool = false;
  static entries: u64 = 0;

  @inline static headerSize(packing: Packing): u32 {
    if (packing === Packing.Listpack) return 6;
    if (packing === Packing.Ziplist) return 10;
    return packing === Packing.Intset ? 8 : 1;
  }

  /** Starts on the string that was just passed over. */
  static begin(kind: Packing): void {
    Str.rewind();
    EntryCounter.running = true;
    EntryCounter.entries = 0;
    packing = kind;
    storedLeft = Str.stored;
    bufferEnd = BUFFER;
    unpacked = 0;
    next = EntryCounter.headerSize(kind);
    lastEntrySize = 0;
  }

  static resume(): bool {
    while (storedLeft > 0) {
      if (!refill()) return false;
      if (storedLeft === 0 && unpacked !== Str.length) return Cursor.fail(RdbFault.BadCompression);
      if (countBuffered() !== (storedLeft === 0)) return Cursor.fail(RdbFault.BadPackedValue);
    }
    EntryCounter.running = false;
    return true;
  }
}

function refill(): bool {
  if (bufferEnd >= BUFFER + BUFFER_SIZE) {
    memory.copy(BUFFER, bufferEnd - LZF_HISTORY, LZF_HISTORY);
    bufferEnd = BUFFER + LZF_HISTORY;
  }
  const input = Cursor.at;
  const available = usize(min<u64>(storedLeft, Cursor.end - input));
  let used = min(available, BUFFER + BUFFER_SIZE - bufferEnd);
  let filledTo = bufferEnd + used;
  if (Str.form === Form.Plain) memory.copy(bufferEnd, input, used);
  else {
    filledTo = Lzf.inflate(input, input + available, BUFFER, bufferEnd, BUFFER + BUFFER_SIZE);
    used = Lzf.readUpTo - input;
    if (filledTo === 0 || (used === 0 && available === storedLeft))
      return Cursor.fail(RdbFault.BadCompression);
  }
  unpacked += filledTo - bufferEnd;
  bufferEnd = filledTo;
  storedLeft -= used;
  Cursor.moveTo(input + used);
  return used > 0;
}

/** Returns whether it came to the terminator. */
function countBuffered(): bool {
  const lookahead: u64 = storedLeft > 0 ? ENTRY_LOOKAHEAD : 0;
  while (next + lookahead < unpacked) {
    let entry = bufferEnd - usize(unpacked - next);
    if (packing === Packing.Listpack && lastEntrySize > 0) {
      const trailer = writtenTrailerSize(lastEntrySize, load<u8>(entry));
      entry += trailer;
      next += trailer;
    }
    if (load<u8>(entry) === TERMINATOR) return next + 1 === Str.length;
    lastEntrySize = entrySize(entry);
    next += lastEntrySize;
    EntryCounter.entries++;
  }
  return false;
}

function entrySize(entry: usize): u64 {
  if (packing === Packing.Listpack) return listpackEntrySize(entry);
  const lengthSize: usize = load<u8>(entry) === WIDE ? 5 : 1;
  if (packing === Packing.Ziplist) return ziplistEntrySize(entry + lengthSize) + lengthSize;
  const length: u64 = lengthSize === 1 ? load<u8>(entry) : load<u32>(entry, 1);
  const isValue = (EntryCounter.entries & 1) === 1;
  return length + lengthSize + (isValue ? 1 + u32(load<u8>(entry + lengthSize)) : 0);
}

function listpackEntrySize(entry: usize): u64 {
  const first: u32 = load<u8>(entry);
  if (first < 0x80) return 1;
  if (first < 0xc0) return 1 + (first & 0x3f);
  if (first < 0xe0) return 2;
  if (first < 0xf0) return 2 + (((first & 0x0f) << 8) | load<u8>(entry, 1));
  if (first === 0xf0) return 5 + u64(load<u32>(entry, 1));
  return first < 0xf4 ? first - 0xee : 9;
}

/** An entry's size is repeated after it, 7 bits to a byte. Older servers pad the largest of each width with a 0. */
function writtenTrailerSize(entrySize: u64, firstByte: u32): usize {
  return usize(70 - clz(entrySize)) / 7 + usize(firstByte === 0);
}

function ziplistEntrySize(encoding: usize): u64 {
  const first: u32 = load<u8>(encoding);
  if (first < 0x40) return 1 + first;
  if (first < 0x80) return 2 + (((first & 0x3f) << 8) | load<u8>(encoding, 1));
  if (first < 0xc0) return 5 + u64(bswap<u32>(load<u32>(encoding, 1)));
  if (first === 0xc0) return 3;
  if (first === 0xd0) return 5;
  if (first === 0xe0) return 9;
  if (first === 0xf0) return 4;
  return first === 0xfe ? 2 : 1;
}
