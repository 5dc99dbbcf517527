// From bits to a list of the places of those that are set, by table and without a branch.

const TABLE: usize = 256 * 8;

/** A table for each byte of a 64-bit mask, which saves adding the byte's own place. */
const PLACES = memory.data(8 * i32(TABLE), 64);
for (let bits: u32 = 0; bits < 256; bits++) {
  for (let left = bits, at = bits << 3; left !== 0; left &= left - 1) store<u8>(at++, ctz(left), PLACES);
}
for (let at = PLACES; at < PLACES + 7 * TABLE; at += 16)
  v128.store(at, i8x16.add(v128.load(at), i8x16.splat(8)), TABLE);

/** Each takes the place of the first bit in every 16-bit lane of `first`, and returns the list's new end. */
export class Places {
  @inline static append8(end: usize, bits: u32, first: v128): usize {
    return Places.put(end, bits, v128.load8x8_u(bits << 3, PLACES), first);
  }

  @inline static append64(end: usize, mask: usize, first: v128): usize {
    let bits: u32;
    end = Places.append8(end, load<u8>(mask), first);
    end = Places.put(end, (bits = load<u8>(mask, 1)), v128.load8x8_u(bits << 3, PLACES + 1 * TABLE), first);
    end = Places.put(end, (bits = load<u8>(mask, 2)), v128.load8x8_u(bits << 3, PLACES + 2 * TABLE), first);
    end = Places.put(end, (bits = load<u8>(mask, 3)), v128.load8x8_u(bits << 3, PLACES + 3 * TABLE), first);
    end = Places.put(end, (bits = load<u8>(mask, 4)), v128.load8x8_u(bits << 3, PLACES + 4 * TABLE), first);
    end = Places.put(end, (bits = load<u8>(mask, 5)), v128.load8x8_u(bits << 3, PLACES + 5 * TABLE), first);
    end = Places.put(end, (bits = load<u8>(mask, 6)), v128.load8x8_u(bits << 3, PLACES + 6 * TABLE), first);
    end = Places.put(end, (bits = load<u8>(mask, 7)), v128.load8x8_u(bits << 3, PLACES + 7 * TABLE), first);
    return end;
  }

  @inline private static put(end: usize, bits: u32, places: v128, first: v128): usize {
    v128.store(end, i16x8.add(places, first));
    return end + (popcnt(bits) << 1);
  }
}
