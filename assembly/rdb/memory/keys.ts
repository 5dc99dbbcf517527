// The memory of a key and its object, and of a string value, which may lie inside that object.
import { Allocation } from './allocation';
import {
  embeddedBaseBytes,
  embeddedMinimumLength,
  embeddingUsesTrueKeySize,
  embeddingLimit,
  keyEntryBytes,
  keyInObject,
  roundsEmbeddedStrings,
} from './model';

const OBJECT_BYTES: u64 = 16;
const EXPIRY_BYTES: u64 = 8;
/** An object with a key this long gets room for an expiry in advance. */
const LONG_KEY: u64 = 128;

/** In place of a string's length: the value is an integer, or lies elsewhere. */
export const NO_TEXT: u64 = u64.MAX_VALUE;

// Most keys repeat a few combinations of lengths, so the bytes and slack of each are worked out once.
const CACHED_KEY_LENGTHS: u32 = 128;
const CACHED_TEXT_LENGTHS: u32 = 256;
const CACHE_BYTES: u32 = 2 * CACHED_KEY_LENGTHS * CACHED_TEXT_LENGTHS * 4;
const CACHE = memory.data(CACHE_BYTES, 64);

export class KeyMemory {
  @inline static of(keyLength: u32, expires: bool, textLength: u64): u64 {
    // NO_TEXT wraps around to the first column.
    const column = textLength + 1;
    if (column >= CACHED_TEXT_LENGTHS || keyLength >= CACHED_KEY_LENGTHS)
      return keyBytes(keyLength, expires, textLength);
    const cell = ((2 * keyLength + u32(expires)) * CACHED_TEXT_LENGTHS + u32(column)) << 2;
    if (load<u16>(cell, CACHE) === 0) fillCell(cell, keyLength, expires, textLength);
    Allocation.slack += load<u16>(cell, CACHE + 2);
    return load<u16>(cell, CACHE);
  }

  /** Call it whenever the model has changed. */
  static forget(): void {
    memory.fill(CACHE, 0, CACHE_BYTES);
  }
}

function fillCell(cell: usize, keyLength: u32, expires: bool, textLength: u64): void {
  const slack = Allocation.slack;
  store<u16>(cell, keyBytes(keyLength, expires, textLength), CACHE);
  store<u16>(cell, Allocation.slack - slack, CACHE + 2);
  Allocation.slack = slack;
}

function keyBytes(keyLength: u64, expires: bool, textLength: u64): u64 {
  if (textLength === NO_TEXT) return withoutText(keyLength, expires);
  if (isEmbedded(keyLength, expires, textLength)) return withEmbeddedText(keyLength, expires, textLength);
  return withoutText(keyLength, expires) + Allocation.string(textLength);
}

function isEmbedded(keyLength: u64, expires: bool, textLength: u64): bool {
  const key = embeddingUsesTrueKeySize ? embeddedKeySize(keyLength, expires) : keyLength + 2;
  return embeddedBaseBytes + textLength + (keyInObject ? key : 0) <= embeddingLimit;
}

function withoutText(keyLength: u64, expires: bool): u64 {
  if (!keyInObject) return keyEntryBytes + Allocation.string(keyLength) + OBJECT_BYTES;
  return Allocation.sizeClass(
    OBJECT_BYTES + 1 + embeddedKeySize(keyLength, expires || keyLength >= LONG_KEY),
  );
}

function withEmbeddedText(keyLength: u64, expires: bool, textLength: u64): u64 {
  const size = embeddedBaseBytes + max<u64>(textLength, embeddedMinimumLength);
  if (keyInObject) return Allocation.sizeClass(size + embeddedKeySize(keyLength, expires));
  const key = keyEntryBytes + Allocation.string(keyLength);
  if (roundsEmbeddedStrings) return key + Allocation.sizeClass(size);
  // Such servers count only two of the four bytes of the string's header and terminator.
  Allocation.slack += 2;
  return key + Allocation.reported(size, false) - 2;
}

function embeddedKeySize(keyLength: u64, expires: bool): u64 {
  return EXPIRY_BYTES * u64(expires) + (keyLength === 0 ? 2 : Allocation.stringSize(keyLength));
}
