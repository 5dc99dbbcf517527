// From a bit for each byte to a list of addresses, by table: a table's separators are too many to take one by one.
import { SLICE_BYTES } from './positions';

/** A 64-bit mask for each block of a slice. */
export const MASKS = memory.data(SLICE_BYTES / 8, 64);
export const MASKS_END = MASKS + SLICE_BYTES / 8;

const OFFSETS = memory.data(SLICE_BYTES * 2 + 64, 64);
const EIGHT = memory.data<u16>([8]);

// For each eight bits, the places of those that are set.
const PLACES = memory.data(256 * 16, 64);
for (let bits: u32 = 0; bits < 256; bits++) {
  for (let left = bits, at = bits << 4; left !== 0; left &= left - 1, at += 2)
    store<u16>(at, ctz(left), PLACES);
}

class Offsets {
  @inline static append(end: usize, bits: u32, first: v128): usize {
    v128.store(end, i16x8.add(v128.load(bits << 4, PLACES), first), OFFSETS);
    return end + (popcnt(bits) << 1);
  }
}

/** Appends the address of each set bit, for masks of the text from `start`, and returns the list's new end. */
export function listMasks(list: usize, start: usize, masksEnd: usize): usize {
  const eight = v128.load16_splat(EIGHT);
  let first = i16x8.neg(eight);
  let end: usize = 0;
  for (let mask = MASKS; mask < masksEnd; mask += 8) {
    if (load<u64>(mask) === 0) {
      first = i16x8.add(first, i16x8.shl(eight, 3));
      continue;
    }
    end = Offsets.append(end, load<u8>(mask), (first = i16x8.add(first, eight)));
    end = Offsets.append(end, load<u8>(mask, 1), (first = i16x8.add(first, eight)));
    end = Offsets.append(end, load<u8>(mask, 2), (first = i16x8.add(first, eight)));
    end = Offsets.append(end, load<u8>(mask, 3), (first = i16x8.add(first, eight)));
    end = Offsets.append(end, load<u8>(mask, 4), (first = i16x8.add(first, eight)));
    end = Offsets.append(end, load<u8>(mask, 5), (first = i16x8.add(first, eight)));
    end = Offsets.append(end, load<u8>(mask, 6), (first = i16x8.add(first, eight)));
    end = Offsets.append(end, load<u8>(mask, 7), (first = i16x8.add(first, eight)));
  }
  const starts = i32x4.splat(<i32>start);
  for (let at: usize = 0; at < end; at += 16) {
    v128.store(list + (at << 1), i32x4.add(v128.load16x4_u(at, OFFSETS), starts));
    v128.store(list + (at << 1), i32x4.add(v128.load16x4_u(at, OFFSETS + 8), starts), 16);
  }
  return list + (end << 1);
}
