import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { requireEqual } from '../../src/bench/compare.ts';
import { slotHistogram } from '../../src/bench/histogram.ts';
import { histogramsByCsvParse, takeSample } from '../../src/bench/sample.ts';
import { openInput } from '../../src/formats/index.ts';
import { expectHistogram } from '../support/scan.ts';
import { expectRefusal, scratchFolder, slotscopeJson } from '../support/cli.ts';

const scratch = scratchFolder();

test('the TypeScript histogram equals a bitwise CRC', async () => {
  const key = fc.array(fc.constantFrom(0x7b, 0x7d, 0x0b, 0x7a, 0, 0x61, 0x8a, 0xfb), {
    maxLength: 40,
    size: 'max',
  });
  const keys = (await fc.sample(key, { numRuns: 5000, seed: 12 })).map((bytes) => Buffer.from(bytes));
  const histogram = slotHistogram(Buffer.concat(keys.flatMap((bytes) => [bytes, Buffer.from('\n')])));
  expectHistogram(
    { slots: { keys: histogram, bytes: [] } },
    keys.map((bytes) => ({ key: bytes })),
  );
});

test('histograms that differ fail the benchmark', () => {
  const [one, other] = [Float64Array.of(1, 0), Float64Array.of(0, 1)];
  expect(() => requireEqual('both', { keys: one }, { keys: other })).toThrow(/differ/);
  expect(() => requireEqual('both', { keys: one, bytes: one }, { keys: one, bytes: other })).toThrow(
    /differ/,
  );
});

test('the sample holds the rows that need no rule beyond CSV', async () => {
  const path = scratch.write('mixed.csv', 'key,size\r\n"a,\n""b",1\r\n\r\nc,2 KiB\r\nkey,size\r\nd,3\r\n');
  const sample = await takeSample(await openInput(path, {}));
  expectHistogram({ slots: histogramsByCsvParse(sample) }, [
    { key: 'a,\n"b', bytes: 1 },
    { key: 'd', bytes: 3 },
  ]);
});

test('bench measures both engines and each thread count on a file', async () => {
  const result = await slotscopeJson(['bench', 'examples/keys.csv', '--threads', '3']);
  expect(result).toMatchObject({ input: { keys: 3000 }, comparedOnInput: true, endToEnd: { keys: 3000 } });
  expect(result.scaling.map(({ threads }) => threads)).toEqual([1, 2, 3]);
  expect(Math.min(result.kernel.wasmKeysPerSecond, result.kernel.tsKeysPerSecond)).toBeGreaterThan(0);
});

test('bench refuses a pipe', () => expectRefusal(['bench', '-'], /needs a file/, { input: 'a\n' }));
