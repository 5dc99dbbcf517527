import { afterAll, expect, test, vi } from 'vitest';
import { walkInRanges } from '../../../src/formats/rdb/ranges.ts';
import { InputError } from '../../../src/model/errors.ts';
import { seededRandom } from '../../../src/model/random.ts';
import { scratchFolder } from '../../support/cli.ts';
import { rounds } from '../../support/fuzz.ts';
import { expectedHistogram } from '../../support/oracle.ts';
import { workersOnly } from '../../support/scan.ts';
import { aux, bytes, length, listpack, littleEndian, record, redis74, snapshot, string } from './build.ts';
import { snapshotFixture } from './read.ts';

const scratch = scratchFolder();
const pool = workersOnly(2);
afterAll(() => pool.close());

/** All that a scan gives exactly, or its refusal, and how many ranges' checksums it joined. */
async function scan(data, rangeBytes = data.length) {
  const wanted = Array.from({ length: Math.ceil(data.length / rangeBytes) }, (_, index) => [
    index * rangeBytes,
  ]);
  const file = { path: scratch.write('dump.rdb', data), size: data.length };
  const tasks = vi.spyOn(pool, 'run');
  try {
    const { counts, source, warnings } = await walkInRanges(
      file,
      { pool, settings: { name: 'dump' } },
      wanted,
    );
    const { slots, byType, bySize, expiry, outsideDatabase0 } = counts;
    const occupied = (perSlot) => [...perSlot.entries()].filter(([, value]) => value > 0).join(' ');
    const figures = [slots.keys, slots.bytes, slots.serializedBytes, slots.expiringKeys].map(occupied);
    const outcome = { figures, byType, bySize, expiry, outsideDatabase0, source, warnings };
    return {
      outcome,
      keys: slots.keys,
      wasSplit: tasks.mock.calls.some(([{ name }]) => name === 'rdb checksum'),
    };
  } catch (error) {
    if (error instanceof InputError) return { outcome: error.message };
    throw error;
  } finally {
    tasks.mockRestore();
  }
}

const names = (first, count) => Array.from({ length: count }, (_, index) => `key:${first + index}`);
const keys = (first, count = 1500) =>
  names(first, count).map((name, index) => [
    index % 5 === 0 ? [252, littleEndian(1_900_000_000_000 + index * 1e6, 8)] : [],
    index % 3 === 0
      ? record(20, name, string(listpack([bytes(1, 1), bytes(2, 1)])))
      : record(0, name, string('v'.repeat(index % 70))),
  ]);
const CLOCK = aux('ctime', '1900000000');

test.each([3001, 20_000])('ranges of %i bytes add up to the whole', async (rangeBytes) => {
  const data = redis74(CLOCK, [254, 2], keys(0, 4000));
  const split = await scan(data, rangeBytes);
  expect(split.wasSplit).toBe(true);
  expect([...split.keys]).toEqual([...expectedHistogram(names(0, 4000).map((key) => ({ key }))).keys]);
  expect(split.outcome).toEqual((await scan(data)).outcome);
});

test.each([
  ['another database', [254, 7]],
  ['another server', aux('valkey-ver', '9.0.0')],
  ['another time', aux('ctime', '1900500000')],
  ['an import', aux('cluster-asm-task', 'id:a:b:import:state:0-8000')],
  ['a value that looks like keys', record(0, 'backup', string(bytes(keys(9000))))],
  ['a huge collection', record(2, 'set', length(9000), Array(9000).fill(string('\0\0')))],
])('%s half way through changes nothing', async (_, middle) => {
  const data = redis74(CLOCK, keys(0), middle, keys(2000));
  const { outcome } = await scan(data);
  expect(outcome.source).toBeDefined();
  for (const rangeBytes of [5003, 17_000]) expect((await scan(data, rangeBytes)).outcome).toEqual(outcome);
});

test("Valkey's import at the start holds for all ranges", async () => {
  const data = snapshot('VALKEY080', [243, string('job'), 1, 0, length(8000)], keys(0, 3000));
  const { outcome } = await scan(data, 20_000);
  expect(outcome.warnings).toContainEqual(expect.objectContaining({ code: 'importing-keys' }));
  expect(outcome).toEqual((await scan(data)).outcome);
});

test.each(['redis74-aof-base', 'redis88-cli', 'valkey91-slot-import', 'made'])(
  'damage to %s has the same outcome in ranges',
  async (name) => {
    const original = name === 'made' ? redis74(CLOCK, keys(0)) : snapshotFixture(`${name}.rdb`);
    const random = seededRandom(original.length);
    const below = (limit) => Math.floor(random() * limit);
    for (let round = 0; round < rounds(12); round++) {
      const data = Buffer.from(original);
      data[9 + below(data.length - 9)] = below(256);
      // Without a checksum, much damage goes unnoticed, and must then be read alike.
      if (round % 2 === 0) data.fill(0, data.length - 8);
      const rangeBytes = Math.ceil(data.length / (2 + below(6)));
      expect((await scan(data, rangeBytes)).outcome).toEqual((await scan(data)).outcome);
    }
  },
);
