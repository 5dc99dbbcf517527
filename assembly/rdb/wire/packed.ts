// Small collections are stored as one packed string, whose header tells how many entries it has.
import { RdbFault } from '../../../src/kernel/contract';
import { Cursor } from './cursor';
import { EntryCounter, Packing } from './entry-counter';
import { Lzf, LZF_OVERRUN } from './lzf';
import { Form, Str } from './string';

/** The header holds this where the true count does not fit. */
const UNCOUNTED: u64 = 0xffff;
const UNCOUNTED_ZIPMAP: u64 = 254;

const HEADER = memory.data(16 + i32(LZF_OVERRUN), 16);

export class Packed {
  /** Of the packed string that was read last; `Str.length` is its size. */
  static entries: u64 = 0;

  @inline static read(packing: Packing): bool {
    if (EntryCounter.running) return Packed.countEntries();
    if (!Str.pass()) return false;
    const headerSize = EntryCounter.headerSize(packing);
    if (Str.form === Form.Integer || Str.length <= headerSize - u32(packing === Packing.Intset))
      return Packed.reject(RdbFault.BadPackedValue);
    const header = Str.form === Form.Plain ? Str.start : Packed.inflateHeader(headerSize);
    if (header === 0) return Packed.reject(RdbFault.BadCompression);
    if (!Packed.hasSize(packing, header, Str.length)) return Packed.reject(RdbFault.BadPackedValue);
    Packed.entries = Packed.statedEntries(packing, header);
    if (Packed.entries !== UNCOUNTED || packing === Packing.Intset) return true;
    EntryCounter.begin(packing);
    return Packed.countEntries();
  }

  @inline private static hasSize(packing: Packing, header: usize, size: u64): bool {
    if (packing === Packing.Zipmap) return true;
    const first: u64 = load<u32>(header);
    return size === (packing === Packing.Intset ? 8 + first * load<u32>(header, 4) : first);
  }

  @inline private static statedEntries(packing: Packing, header: usize): u64 {
    if (packing === Packing.Listpack) return load<u16>(header, 4);
    if (packing === Packing.Ziplist) return load<u16>(header, 8);
    if (packing === Packing.Intset) return load<u32>(header, 4);
    const pairs: u64 = load<u8>(header);
    return pairs < UNCOUNTED_ZIPMAP ? 2 * pairs : UNCOUNTED;
  }

  private static inflateHeader(size: usize): usize {
    const inputEnd = usize(min<u64>(Str.stored + Str.start, Cursor.end));
    return Lzf.inflate(Str.start, inputEnd, HEADER, HEADER, HEADER + size) >= HEADER + size ? HEADER : 0;
  }

  private static reject(fault: i32): bool {
    Str.rewind();
    return Cursor.fail(fault);
  }

  private static countEntries(): bool {
    if (!EntryCounter.resume()) return false;
    Packed.entries = EntryCounter.entries;
    return true;
  }
}
