// The pure TypeScript version, tuned as far as it would go: one pass, no allocation, no strings, and four
// bytes at a step, with one test for a line feed or a brace among them and four independent table look-ups.
import { crc16 } from '../model/key-slot.ts';
import { SLOT_COUNT } from '../model/slots.ts';

const LINE_FEED = 0x0a;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const EACH_BYTE = 0x01010101;

/** Row n holds the CRC of each byte followed by n zeros. */
function slicingTables(): Uint16Array {
  return Uint16Array.from({ length: 4 * 256 }, (_, index) =>
    crc16(Uint8Array.of(index, 0, 0, 0), 0, 1 + (index >> 8)),
  );
}

/** Keys in each slot, for a list in which a line feed ends every key. */
export function slotHistogram(list: Uint8Array): Float64Array {
  const histogram = new Float64Array(SLOT_COUNT);
  const tables = slicingTables();
  const words = new DataView(list.buffer, list.byteOffset, list.length);
  const lastWord = list.length - 4;
  for (let at = 0; at < list.length; at++) {
    const start = at;
    let crc = 0;
    for (; at <= lastWord; at += 4) {
      const word = words.getInt32(at);
      const lineFeeds = word ^ (LINE_FEED * EACH_BYTE);
      const braces = word ^ (OPEN_BRACE * EACH_BYTE);
      if ((((lineFeeds - EACH_BYTE) & ~lineFeeds) | ((braces - EACH_BYTE) & ~braces)) & (0x80 * EACH_BYTE))
        break;
      const mixed = word ^ (crc << 16);
      crc =
        tables[768 + (mixed >>> 24)] ^
        tables[512 + ((mixed >>> 16) & 0xff)] ^
        tables[256 + ((word >>> 8) & 0xff)] ^
        tables[word & 0xff];
    }
    let byte = list[at];
    for (; byte !== LINE_FEED && byte !== OPEN_BRACE; byte = list[++at])
      crc = ((crc << 8) & 0xffff) ^ tables[(crc >> 8) ^ byte];
    if (byte === OPEN_BRACE) {
      const tagStart = ++at;
      crc = 0;
      for (byte = list[at]; byte !== LINE_FEED && byte !== CLOSE_BRACE; byte = list[++at])
        crc = ((crc << 8) & 0xffff) ^ tables[(crc >> 8) ^ byte];
      const isTag = byte === CLOSE_BRACE && at > tagStart;
      while (list[at] !== LINE_FEED) at++;
      if (!isTag) crc = crc16(list, start, at);
    }
    histogram[crc % SLOT_COUNT]++;
  }
  return histogram;
}
