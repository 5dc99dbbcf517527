// From bits to a list of the places of those that are set, by table and without a branch.

const PLACES = memory.data(256 * 16, 64);
for (let bits: u32 = 0; bits < 256; bits++) {
  for (let left = bits, at = bits << 4; left !== 0; left &= left - 1, at += 2)
    store<u16>(at, ctz(left), PLACES);
}

export class Places {
  /** Takes eight bits, with the place of the first in every 16-bit lane, and returns the list's new end. */
  @inline static append(listEnd: usize, bits: u32, first: v128): usize {
    v128.store(listEnd, i16x8.add(v128.load(bits << 4, PLACES), first));
    return listEnd + (popcnt(bits) << 1);
  }
}
