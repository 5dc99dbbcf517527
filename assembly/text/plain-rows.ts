// Most slices have only rows of the table's width that hold a key. This makes sure of it, four rows at a time.
import { Bytes, KEEP_FIRST, LINE_FEED, ZERO } from '../bytes';
import { CRLF, ROW_ENDS } from './cells';
import { BYTE_ORDER_MARK, HEADER, headerLength } from './header';
import { POSITIONS } from './positions';

/** Whether the first cell of every row is 0. Exporters put the database there, so it usually need not be read. */
export let opensWithZeros: bool;

// Loaded, since V8 would build each of these anew for every four rows.
const PAIRS = memory.data<u16>([CRLF, <u16>BYTE_ORDER_MARK]);

/** Fills ROW_ENDS. Returns false if a row is not `width` bytes of the index, or may be blank or a header. */
export function arePlainRows(rows: u32, width: u32, longestBlank: u32, delimiter: u8): bool {
  if (rows < 4) return false;
  const header = v128.load64_splat(HEADER);
  const compared: u32 = headerLength > 0 ? min<u32>(headerLength, 8) : 8;
  const headerMask = v128.load64_splat(KEEP_FIRST - compared);
  const crlf = v128.load16_splat(PAIRS);
  const byteOrderMark = v128.load16_splat(PAIRS, 2);
  const lineFeed = Bytes.splat(LINE_FEED);
  const zeroCell = i16x8.splat(<i16>ZERO | ((<i16>delimiter) << 8));
  let shortest = Bytes.splat(0xff);
  let headers = i64x2.splat(0);
  let marks = headers;
  let otherEndings = headers;
  let otherOpenings = headers;
  for (let next: u32 = 0; next < rows; next += 4) {
    // The last four may overlap those before.
    const row = min(next, rows - 4);
    let cell = POSITIONS - 4 + row * width;
    const before = load<u32>(cell);
    const first = load<u32>((cell += width));
    const second = load<u32>((cell += width));
    const third = load<u32>((cell += width));
    const fourth = load<u32>(cell + width);
    const ends = i32x4(first, second, third, fourth);
    shortest = i32x4.min_u(shortest, i32x4.sub(ends, i32x4.shuffle(i32x4.splat(before), ends, 3, 4, 5, 6)));

    const left = v128.load64_lane(first + 1, v128.load64_zero(before + 1), 1);
    const right = v128.load64_lane(third + 1, v128.load64_zero(second + 1), 1);
    headers = v128.or(headers, i64x2.eq(v128.and(v128.xor(left, header), headerMask), i64x2.splat(0)));
    headers = v128.or(headers, i64x2.eq(v128.and(v128.xor(right, header), headerMask), i64x2.splat(0)));
    const openings = i32x4.shuffle(left, right, 0, 2, 4, 6);
    marks = v128.or(marks, i16x8.eq(openings, byteOrderMark));
    otherOpenings = v128.or(otherOpenings, v128.xor(openings, zeroCell));

    let endings = v128.load32_zero(first - 3);
    endings = v128.load32_lane(second - 3, endings, 1);
    endings = v128.load32_lane(third - 3, endings, 2);
    endings = v128.load32_lane(fourth - 3, endings, 3);
    otherEndings = v128.or(otherEndings, v128.xor(endings, lineFeed));
    v128.store(row << 2, i32x4.add(ends, i32x4.shr_s(i16x8.eq(endings, crlf), 16)), ROW_ENDS);
  }
  // Of each 32-bit lane, only a row's first two bytes and its last one count.
  opensWithZeros = !v128.any_true(i32x4.shl(otherOpenings, 16));
  const irregular = v128.or(v128.or(headers, i32x4.shl(marks, 16)), i32x4.shr_u(otherEndings, 24));
  return !v128.any_true(v128.or(irregular, i32x4.le_u(shortest, i32x4.splat(longestBlank + 1))));
}
