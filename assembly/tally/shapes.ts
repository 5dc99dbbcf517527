// A cache from the shape of a key to its pattern. Keys have the same shape if they differ only in the digits of
// their ids, so millions of keys come in a few hundred shapes.
//
// A hash of the key without its hex digits finds a candidate. The candidate holds an earlier key and, for each
// byte, the bits that must be the same in this one. So a hit is checked byte for byte, and is never a guess.
import { BATCH_CAPACITY, KEPT_NAME_BYTES } from '../../src/kernel/contract';
import { Bytes, LOWER_CASE, ZERO } from '../bytes';
import { LISTED_BYTES, ROW_LIST, Rows } from '../rows';
import { Batch, KEY_END, KEY_START } from './batch';
import { NOT_FOUND } from './name-table';
import { ROW_NAMES } from './usage';

// What must stay the same in a hex digit. Any other byte must stay the same as a whole.
export const SAME_BYTE: u8 = 0xff;
export const ANY_DIGIT: u8 = 0xf0;
export const ANY_HEX_DIGIT: u8 = 0;

// The fields of a shape. For each 16 bytes of its key there is a block: those bytes, and then their fixed bits.
const LENGTH: u32 = 0;
const NAME: u32 = 4;
/** The next shape with the same hash, or 0. */
const NEXT: u32 = 8;
const BLOCKS: u32 = 16;
const BLOCK_BYTES: u32 = 32;

const SHORT: u32 = 32;
const LONGEST_CHAIN: u32 = 8;

/** A shape is known by its offset here. That at 0 stands for none, and fits no key. */
const CAPACITY: u32 = 1 << 20;
const SHAPES = memory.data(CAPACITY + 1024, 64);
const FIRST_SHAPE: u32 = BLOCKS + 2 * BLOCK_BYTES;
let nextShape: u32;

/** By the top half of a hash: the offset of its first shape, in units of 16 bytes. */
const INDEX = memory.data(65536 * 2, 64);
/** Likewise, the bottom half of the latest hash that missed. A shape is kept only once it has come twice. */
const MISSED = memory.data(65536 * 2, 64);

const HASHES = memory.data(BATCH_CAPACITY * 4, 64);
/** A 16-bit lane for each row: -1 if its first candidate did not fit, or else 0. */
const MISSES = memory.data(BATCH_CAPACITY * 2, 64);
/** A vector loaded from KEEP_START - n keeps the first n bytes, up to 32. */
const KEEP_START: usize = memory.data<i64>([-1, -1, -1, -1, 0, 0, 0, 0], 64) + 32;

const SPANS = memory.data(2 * KEPT_NAME_BYTES * 8, 64);
let spansEnd: usize;

/** The parts of the latest key where its pattern allows more, or less, than any digit in place of a digit. */
export class IdSpans {
  @inline static clear(): void {
    spansEnd = SPANS;
  }

  @inline static add(start: usize, length: u32, fixedBits: u8): void {
    store<u32>(spansEnd, start);
    store<u16>(spansEnd, length, 4);
    store<u8>(spansEnd, fixedBits, 6);
    spansEnd += 8;
  }
}

/** Finds hex digits. A loop loads the constant vectors first and passes them in, so that they stay in registers. */
class Hex {
  @inline static digits(bytes: v128, zero: v128, ten: v128): v128 {
    return i8x16.lt_s(i8x16.sub(bytes, zero), ten);
  }

  /** The offsets of 128 turn an unsigned comparison into a signed one, which is one instruction. */
  @inline static zero(): v128 {
    return Bytes.splat(ZERO + 128);
  }
  @inline static ten(): v128 {
    return Bytes.splat(10 + 128);
  }
  @inline static a(): v128 {
    return Bytes.splat(0x61 + 128);
  }
  @inline static six(): v128 {
    return Bytes.splat(6 + 128);
  }

  @inline static all(bytes: v128, zero: v128, ten: v128, lower: v128, a: v128, six: v128): v128 {
    return v128.or(Hex.digits(bytes, zero, ten), Hex.digits(v128.or(bytes, lower), a, six));
  }
}

class Shape {
  @inline static first(hash: u32): u32 {
    return (<u32>load<u16>((hash >> 16) << 1, INDEX)) << 4;
  }

  /** Not zero if the 16 bytes do not fit the block at this offset. `hex` marks their hex digits. */
  @inline static misfit(block: u32, bytes: v128, hex: v128): v128 {
    const differing = v128.xor(bytes, v128.load(block, SHAPES + BLOCKS));
    return v128.andnot(differing, v128.andnot(hex, v128.load(block, SHAPES + BLOCKS + 16)));
  }

  /** Adds 16 bytes to a running hash. */
  @inline static mix(earlier: v128, bytes: v128): v128 {
    return i64x2.add(
      i8x16.shuffle(earlier, earlier, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2),
      bytes,
    );
  }

  @inline static hash(mixed: v128, length: u32): u32 {
    const first = (<u64>i64x2.extract_lane(mixed, 0) + length) * 0x9e3779b97f4a7c15;
    return <u32>(((rotl(first, 29) + <u64>i64x2.extract_lane(mixed, 1)) * 0x9e3779b97f4a7c15) >> 32);
  }

  @inline static fits(shape: u32, start: usize, end: usize): bool {
    if (load<u32>(shape, SHAPES + LENGTH) !== <u32>(end - start)) return false;
    const zero = Hex.zero(),
      ten = Hex.ten(),
      lower = Bytes.splat(LOWER_CASE),
      a = Hex.a(),
      six = Hex.six();
    let misfit = i64x2.splat(0);
    for (let at = start, block = shape; at < end; at += 16, block += BLOCK_BYTES) {
      const bytes = Bytes.upTo16(at, end);
      misfit = v128.or(misfit, Shape.misfit(block, bytes, Hex.all(bytes, zero, ten, lower, a, six)));
    }
    return !v128.any_true(misfit);
  }
}

export function clearShapes(): void {
  if (nextShape > FIRST_SHAPE) memory.fill(INDEX, 0, 65536 * 2);
  store<i32>(SHAPES + LENGTH, -1);
  nextShape = FIRST_SHAPE;
}

/** Writes ROW_NAMES for the keys that fit their first candidate. Lists the other rows, and returns the list's end. */
export function lookUpShapes(rows: u32): usize {
  lookUpShortKeys(rows);
  lookUpLongKeys(rows);
  let listEnd = ROW_LIST;
  for (let row: u32 = 0; row < rows; row += 8)
    listEnd = Rows.appendEight(listEnd, row, v128.load(row << 1, MISSES));
  return Rows.trim(listEnd, rows);
}

/** Takes every key for a short one, since a branch on its length would cost more than the work. */
function lookUpShortKeys(rows: u32): void {
  const zero = Hex.zero(),
    ten = Hex.ten(),
    lower = Bytes.splat(LOWER_CASE),
    a = Hex.a(),
    six = Hex.six();
  for (let row: u32 = 0; row < rows; row++) {
    const start = Batch.keyStart(row);
    const length = min(<u32>(Batch.keyEnd(row) - start), SHORT);
    const first = v128.and(v128.load(start), v128.load(KEEP_START - length));
    const second = v128.and(v128.load(start, 16), v128.load(KEEP_START - length, 16));
    const firstHex = Hex.all(first, zero, ten, lower, a, six);
    const secondHex = Hex.all(second, zero, ten, lower, a, six);
    const hash = Shape.hash(Shape.mix(v128.andnot(first, firstHex), v128.andnot(second, secondHex)), length);
    const shape = Shape.first(hash);
    const misfit = v128.or(
      Shape.misfit(shape, first, firstHex),
      Shape.misfit(shape + BLOCK_BYTES, second, secondHex),
    );
    store<u32>(row << 2, hash, HASHES);
    store<u32>(row << 2, load<u32>(shape, SHAPES + NAME), ROW_NAMES);
    store<u16>(
      row << 1,
      -(<i32>v128.any_true(misfit) | <i32>(load<u32>(shape, SHAPES + LENGTH) !== length)),
      MISSES,
    );
  }
}

function lookUpLongKeys(rows: u32): void {
  const zero = Hex.zero(),
    ten = Hex.ten(),
    lower = Bytes.splat(LOWER_CASE),
    a = Hex.a(),
    six = Hex.six();
  const listEnd = Rows.longerThan(KEY_START, KEY_END, rows, SHORT);
  for (let list = ROW_LIST; list < listEnd; list += LISTED_BYTES) {
    const row = Rows.at(list);
    const start = Batch.keyStart(row);
    const end = min(Batch.keyEnd(row), start + KEPT_NAME_BYTES);
    // The hash of the first 32 bytes is there already.
    let mixed = i32x4.splat(load<u32>(row << 2, HASHES));
    for (let at = start + SHORT; at < end; at += 16) {
      const bytes = Bytes.upTo16(at, end);
      mixed = Shape.mix(mixed, v128.andnot(bytes, Hex.all(bytes, zero, ten, lower, a, six)));
    }
    const hash = Shape.hash(mixed, <u32>(end - start));
    const shape = Shape.first(hash);
    store<u32>(row << 2, hash, HASHES);
    store<u32>(row << 2, load<u32>(shape, SHAPES + NAME), ROW_NAMES);
    store<u16>(row << 1, <i32>Shape.fits(shape, start, Batch.keyEnd(row)) - 1, MISSES);
  }
}

/** The name for a listed row, if any shape with its hash fits. */
export function findShape(row: u32): i32 {
  let shape = Shape.first(load<u32>(row << 2, HASHES));
  for (; shape !== 0; shape = load<u32>(shape, SHAPES + NEXT)) {
    if (Shape.fits(shape, Batch.keyStart(row), Batch.keyEnd(row))) return load<u32>(shape, SHAPES + NAME);
  }
  return NOT_FOUND;
}

/** Call it right after the row's pattern was worked out, while `IdSpans` are those of its key. */
export function rememberShape(row: u32, name: u32): void {
  const hash = load<u32>(row << 2, HASHES);
  const cell = (hash >> 16) << 1;
  const isRepeat = load<u16>(cell, MISSED) === <u16>hash;
  store<u16>(cell, hash, MISSED);
  if (!isRepeat || Batch.keyEnd(row) - Batch.keyStart(row) > KEPT_NAME_BYTES) return;

  if (nextShape >= CAPACITY) clearShapes();
  let last = Shape.first(hash);
  if (last === 0) store<u16>(cell, nextShape >> 4, INDEX);
  else {
    for (let chain: u32 = 1; load<u32>(last, SHAPES + NEXT) !== 0; last = load<u32>(last, SHAPES + NEXT)) {
      if (++chain === LONGEST_CHAIN) return;
    }
    store<u32>(last, nextShape, SHAPES + NEXT);
  }
  nextShape = writeShape(nextShape, Batch.keyStart(row), Batch.keyEnd(row), name);
}

/** Returns where the next shape goes. */
function writeShape(shape: u32, start: usize, end: usize, name: u32): u32 {
  store<u32>(shape, end - start, SHAPES + LENGTH);
  store<u32>(shape, name, SHAPES + NAME);
  store<u32>(shape, 0, SHAPES + NEXT);
  let block = shape + BLOCKS;
  for (let at = start; at < max(end, start + SHORT); at += 16, block += BLOCK_BYTES) {
    const bytes = Bytes.upTo16(at, max(at, end));
    const digits = Hex.digits(bytes, Hex.zero(), Hex.ten());
    v128.store(block, bytes, SHAPES);
    v128.store(block, v128.bitselect(Bytes.splat(ANY_DIGIT), Bytes.splat(SAME_BYTE), digits), SHAPES + 16);
  }
  for (let span = SPANS; span < spansEnd; span += 8) {
    const from = <u32>(load<usize>(span) - start);
    for (let index = from; index < from + load<u16>(span, 4); index++) {
      store<u8>(shape + (index >> 4) * BLOCK_BYTES + (index & 15), load<u8>(span, 6), SHAPES + BLOCKS + 16);
    }
  }
  return block;
}
