// A snapshot's CRC-64. Those of its ranges can be joined, so any lanes can compute them while one walks.
import type { Lane } from '../lane.js';
import type { PlainFile } from '../reader.js';
import { READ_BYTES, withFileReader } from '../reader.js';
import { badChecksum } from './faults.js';

export const RANGE_BYTES = 32 << 20;

export interface Checksums {
  /** The offset at which the checksum is stored. It covers all before. */
  end: number;
  /** 0 if the server wrote none. */
  stored: bigint;
  computed?: bigint;
}

interface Range {
  file: PlainFile;
  start: number;
  end: number;
  /** The checksums of the whole ranges before it, if they are to be included. */
  earlier?: bigint[];
}

export function checksumRange({ file, start, end, earlier = [] }: Range, lane: Lane): Promise<bigint> {
  const { kernel } = lane;
  return withFileReader(file, async (reader) => {
    reader.skip(start);
    kernel.beginChecksum();
    for (let offset = start; offset < end; offset += READ_BYTES) {
      const count = await reader.read(kernel.window.subarray(0, Math.min(READ_BYTES, end - offset)));
      kernel.addToChecksum(kernel.WINDOW, kernel.WINDOW + count);
      // Progress is that of the walk.
      await lane.advance(0);
    }
    const before = earlier.reduce((joined, next) => kernel.joinChecksums(joined, next, RANGE_BYTES), 0n);
    return kernel.joinChecksums(before, kernel.finishChecksum(), end - start);
  });
}

export function verifyChecksum(name: string, { end, stored }: Checksums, computed: bigint): void {
  if (stored !== 0n && stored !== computed) throw badChecksum(name, end, stored, computed);
}
