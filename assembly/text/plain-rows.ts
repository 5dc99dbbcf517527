// Most slices have no row that could be a header, or a row of empty cells. This makes sure of it, four rows at a time.
import { Bytes, KEEP_FIRST, ZERO } from '../bytes';
import { CRLF, FIRST_CELLS, ROW_ENDS } from './cells';
import { BYTE_ORDER_MARK, HEADER, headerLength } from './header';

/** Whether the first cell of every row is 0. Exporters put the database there, so it usually need not be read. */
export let opensWithZeros: bool;

// Loaded, since V8 would build each of these anew for every four rows.
const PAIRS = memory.data<u16>([CRLF, <u16>BYTE_ORDER_MARK]);

/** Takes the line feeds in ROW_ENDS back to before a carriage return. Returns false if a row may be blank or a header. */
export function arePlainRows(rows: u32, longestBlank: u32, delimiter: u8): bool {
  // The last row stands in for those past it.
  v128.store(rows << 2, v128.load32_splat((rows - 1) << 2, FIRST_CELLS), FIRST_CELLS);
  v128.store(rows << 2, v128.load32_splat((rows - 1) << 2, ROW_ENDS), ROW_ENDS);
  const header = v128.load64_splat(HEADER);
  const compared: u32 = headerLength > 0 ? min<u32>(headerLength, 8) : 8;
  const headerMask = v128.load64_splat(KEEP_FIRST - compared);
  const crlf = v128.load16_splat(PAIRS);
  const byteOrderMark = v128.load16_splat(PAIRS, 2);
  const zeroCell = i16x8.splat(<i16>ZERO | ((<i16>delimiter) << 8));
  let shortest = Bytes.splat(0xff);
  let headers = i64x2.splat(0);
  let marks = headers;
  let otherOpenings = headers;
  for (let at: u32 = 0; at < rows << 2; at += 16) {
    const first = load<u32>(load<u32>(at, FIRST_CELLS));
    const second = load<u32>(load<u32>(at, FIRST_CELLS + 4));
    const third = load<u32>(load<u32>(at, FIRST_CELLS + 8));
    const fourth = load<u32>(load<u32>(at, FIRST_CELLS + 12));
    const ends = v128.load(at, ROW_ENDS);
    shortest = i32x4.min_u(shortest, i32x4.sub(ends, i32x4(first, second, third, fourth)));

    const left = v128.load64_lane(second + 1, v128.load64_zero(first + 1), 1);
    const right = v128.load64_lane(fourth + 1, v128.load64_zero(third + 1), 1);
    headers = v128.or(headers, i64x2.eq(v128.and(v128.xor(left, header), headerMask), i64x2.splat(0)));
    headers = v128.or(headers, i64x2.eq(v128.and(v128.xor(right, header), headerMask), i64x2.splat(0)));
    const openings = i32x4.shuffle(left, right, 0, 2, 4, 6);
    marks = v128.or(marks, i16x8.eq(openings, byteOrderMark));
    otherOpenings = v128.or(otherOpenings, v128.xor(openings, zeroCell));

    let endings = v128.load32_zero(load<u32>(at, ROW_ENDS) - 3);
    endings = v128.load32_lane(load<u32>(at, ROW_ENDS + 4) - 3, endings, 1);
    endings = v128.load32_lane(load<u32>(at, ROW_ENDS + 8) - 3, endings, 2);
    endings = v128.load32_lane(load<u32>(at, ROW_ENDS + 12) - 3, endings, 3);
    v128.store(at, i32x4.add(ends, i32x4.shr_s(i16x8.eq(endings, crlf), 16)), ROW_ENDS);
  }
  // Of each 32-bit lane, only a row's first two bytes count.
  opensWithZeros = !v128.any_true(i32x4.shl(otherOpenings, 16));
  const irregular = v128.or(headers, i32x4.shl(marks, 16));
  return !v128.any_true(v128.or(irregular, i32x4.le_u(shortest, i32x4.splat(longestBlank + 1))));
}
