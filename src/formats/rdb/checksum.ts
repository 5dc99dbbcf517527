// A snapshot's CRC-64. Those of its ranges can be joined, so each walk computes its own.
import type { Lane } from '../../scan/lane.ts';
import { badChecksum } from './faults.ts';

export interface Checksum {
  value: bigint;
  /** How many bytes it covers. */
  length: number;
}

export function joinChecksums(checksums: Checksum[], { kernel }: Lane): Checksum {
  return checksums.reduce((before, { value, length }) => ({
    value: kernel.joinChecksums(before.value, value, length),
    length: before.length + length,
  }));
}

/** `stored` is 0 if the server wrote none. */
export function verifyChecksum(name: string, { value, length }: Checksum, stored: bigint): void {
  if (stored !== 0n && stored !== value) throw badChecksum(name, length, stored, value);
}
