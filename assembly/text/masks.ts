// From a bit for each byte to a list of addresses, by table: a table's separators are too many to take one by one.
import { Places } from '../places';
import { SLICE_BYTES } from './positions';

/** A 64-bit mask for each block of a slice. */
export const MASKS = memory.data(SLICE_BYTES / 8, 64);
export const MASKS_END = MASKS + SLICE_BYTES / 8;

const OFFSETS = memory.data(SLICE_BYTES * 2 + 64, 64);
const BLOCK_BYTES = memory.data<u16>([64]);

/** Appends the address of each set bit, for masks of the text from `start`, and returns the list's new end. */
export function listMasks(list: usize, start: usize, masksEnd: usize): usize {
  const block = v128.load16_splat(BLOCK_BYTES);
  let first = i16x8.splat(0);
  let end = OFFSETS;
  for (let mask = MASKS; mask < masksEnd; mask += 8, first = i16x8.add(first, block)) {
    if (load<u64>(mask) !== 0) end = Places.append64(end, mask, first);
  }
  const starts = i32x4.splat(<i32>start);
  for (let at = OFFSETS, to = list; at < end; at += 32, to += 64) {
    v128.store(to, i32x4.add(v128.load16x4_u(at), starts));
    v128.store(to, i32x4.add(v128.load16x4_u(at, 8), starts), 16);
    v128.store(to, i32x4.add(v128.load16x4_u(at, 16), starts), 32);
    v128.store(to, i32x4.add(v128.load16x4_u(at, 24), starts), 48);
  }
  return list + ((end - OFFSETS) << 1);
}
