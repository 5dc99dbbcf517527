import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { crc64 } from './build.ts';
import { kernel } from './read.ts';

function checksum(...pieces) {
  kernel.beginChecksum();
  for (const piece of pieces) {
    kernel.window.set(piece);
    kernel.addToChecksum(kernel.WINDOW, kernel.WINDOW + piece.length);
  }
  return BigInt.asUintN(64, kernel.finishChecksum());
}

test('the check value is that of CRC-64/Jones', () => {
  expect(checksum(Buffer.from('123456789'))).toBe(0xe9c6d914c4b8d9can);
  expect(crc64(Buffer.from('123456789'))).toBe(0xe9c6d914c4b8d9can);
});

test('pieces, fed in turn or joined, give the checksum of the whole', async () => {
  const piece = fc.oneof(fc.uint8Array(), fc.uint8Array({ maxLength: 30_000, size: 'max' }));
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 4 }), (pieces) => {
      const expected = crc64(Buffer.concat(pieces));
      expect(checksum(...pieces)).toBe(expected);
      const joined = pieces.reduce(
        (before, next) => kernel.joinChecksums(before, checksum(next), next.length),
        0n,
      );
      expect(BigInt.asUintN(64, joined)).toBe(expected);
    }),
    { seed: 1, numRuns: 60 },
  );
});
