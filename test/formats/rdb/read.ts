import { readFileSync } from 'node:fs';
import { createKernel } from '../../../src/kernel/kernel.ts';
import { describeSnapshot } from '../../../src/formats/rdb/describe.ts';
import { Walk } from '../../../src/formats/rdb/walk.ts';
import { unpackCounts } from '../../../src/kernel/tally/packed.ts';
import { fixture } from '../../support/cli.ts';

/** One for all tests, so that whatever a snapshot leaves behind in it shows up in the next. */
export const kernel = createKernel();

export const snapshotFixture = (name) => readFileSync(fixture(`snapshot/${name}`));

/** Reads a snapshot that arrives `piece` bytes at a time. */
export async function read(data, { piece = Infinity } = {}) {
  let position = 0;
  const reader = {
    stride: 1 << 20,
    skip: (count) => void (position += count),
    read(target) {
      const chunk = data.subarray(position, position + Math.min(piece, target.length));
      target.set(chunk);
      position += chunk.length;
      return chunk.length;
    },
  };
  const walked = await new Walk(reader, { name: 'dump.rdb', top: 1000 }, { kernel, afterRead() {} }).run();
  const { source, warnings } = describeSnapshot('dump.rdb', walked, walked.ending);
  const counts = unpackCounts(walked.counts);
  // The ranking comes in no order, and a damaged file may hold a name twice.
  const ranked = counts.topKeys
    .map((key) => JSON.stringify(key))
    .sort((a, b) => (a < b ? -1 : 1))
    .map((text) => JSON.parse(text));
  const keys = Object.fromEntries(ranked.map(({ name, ...facts }) => [name, facts]));
  return { keys, source, warnings, expiry: counts.expiry, outsideDatabase0: counts.outsideDatabase0 };
}
