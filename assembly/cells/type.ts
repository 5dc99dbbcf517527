import { KeyType, MODULE_NAME_LENGTH } from '../../src/kernel/contract';
import { Bytes } from '../bytes';
import { Batch } from '../tally/batch';
import { skipBlanks, skipDigits, trimBlanks } from './digits';
import { clearModuleTypes, noteModuleType } from './module-types';

/** What the server's TYPE or an exporter means by a name. Modules name their own types. */
export function readType(cellStart: usize, cellEnd: usize): i32 {
  const start = skipBlanks(cellStart, cellEnd);
  const end = trimBlanks(start, cellEnd);
  if (Bytes.equalsIgnoringCase(start, end, 'string') || Bytes.equalsIgnoringCase(start, end, 'str'))
    return KeyType.String;
  if (Bytes.equalsIgnoringCase(start, end, 'hash')) return KeyType.Hash;
  if (Bytes.equalsIgnoringCase(start, end, 'list')) return KeyType.List;
  if (Bytes.equalsIgnoringCase(start, end, 'set')) return KeyType.Set;
  if (Bytes.equalsIgnoringCase(start, end, 'zset') || Bytes.startsWithIgnoringCase(start, end, 'sorted'))
    return KeyType.Zset;
  if (Bytes.equalsIgnoringCase(start, end, 'stream')) return KeyType.Stream;
  if (Bytes.equalsIgnoringCase(start, end, 'array')) return KeyType.Array;
  if (Bytes.startsWithIgnoringCase(start, end, 'module') || Bytes.equalsIgnoringCase(start, end, 'json'))
    return KeyType.Module;
  if (end - start !== MODULE_NAME_LENGTH || skipDigits(start, end) === end) return KeyType.Unknown;
  noteModuleType(start);
  return KeyType.Module;
}

/** A name in the memo is not read again, and so would not be noted again. */
export function forgetTypes(): void {
  memory.fill(MEMO, 0, MEMO_BYTES);
  clearModuleTypes();
}

/** For a column of cells, given as lists of 32-bit addresses. */
export function readTypes(starts: usize, ends: usize, rows: u32): void {
  for (let row: u32 = 0; (row = recallTypes(starts, ends, row, rows)) < rows; row++)
    Batch.setType(row, TypeMemo.read(load<usize>(starts + (row << 2)), load<usize>(ends + (row << 2))));
}

/** Returns the first row whose name is not in the memo. With no call in it, the loop keeps all in registers. */
function recallTypes(starts: usize, ends: usize, first: u32, rows: u32): u32 {
  for (let row = first; row < rows; row++) {
    const start = load<usize>(starts + (row << 2));
    const end = load<usize>(ends + (row << 2));
    const mark = TypeMemo.markOf(start, end);
    const cell = TypeMemo.cellOf(mark, end - start);
    if (load<u64>(cell, MEMO) !== mark) return row;
    Batch.setType(row, load<u32>(cell, MEMO + 8));
  }
  return rows;
}

const MEMO_BYTES = 256 * 16;
const MEMO = memory.data(MEMO_BYTES, 64);

/** A column holds few names, and comparing them in turn would mispredict on most rows. */
export class TypeMemo {
  @inline static read(start: usize, end: usize): i32 {
    const mark = TypeMemo.markOf(start, end);
    const cell = TypeMemo.cellOf(mark, end - start);
    if (load<u64>(cell, MEMO) !== mark) {
      store<u64>(cell, mark, MEMO);
      store<u32>(cell, readType(start, end), MEMO + 8);
    }
    return load<u32>(cell, MEMO + 8);
  }

  /** The first four bytes and the last four. No exporter has two names that differ only between those. */
  @inline static markOf(start: usize, end: usize): u64 {
    return ((<u64>load<u32>(start)) << 32) | load<u32>(end - 4);
  }

  /** Names with one mark and different lengths get different cells. */
  @inline static cellOf(mark: u64, length: usize): usize {
    return (<usize>(<u8>(<usize>((mark * 0x9e3779b97f4a7c15) >> 56) + length))) << 4;
  }
}
