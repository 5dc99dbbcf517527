import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Tally } from '../../src/kernel/tally/index.ts';
import { crc16, keySlot } from '../../src/index.ts';
import { seededRandom } from '../../src/model/random.ts';
import { bitwiseCrc16, expectedSlot } from '../support/oracle.ts';
import { expectHistogram } from '../support/scan.ts';

function tally(keys) {
  const rows = keys.map((key, index) => ({ key, bytes: index + 1 }));
  const counter = Tally.begin(['bytes'], { name: 'keys' });
  for (const row of rows) counter.add(row);
  return { rows, counts: counter.finish() };
}

// From CLUSTER KEYSLOT.
const KNOWN_SLOTS = Object.entries({
  'user:01': 687,
  'order:02': 11575,
  'product:04': 7338,
  'order:{01}:details': 9191,
  'order:{01}:summary': 9191,
  'user:1001': 5712,
  '{user}:1001': 5474,
  '': 0,
  foo: 12182,
  '{}': 15257,
  '{{a}}': 10276,
  'a{}{b}': 15033,
  'a{b}{c}': 3300,
});

describe('known answers', () => {
  test('CRC16', () => {
    expect(crc16(Buffer.from('123456789'))).toBe(0x31c3);
    expect(crc16(Buffer.from('user:01'))).toBe(49839);
    expect(bitwiseCrc16(Buffer.from('123456789'))).toBe(0x31c3);
  });

  test.each(KNOWN_SLOTS)('%j is in slot %i', (key, slot) => {
    expect([tally([key]).counts.slots.keys.indexOf(1), keySlot(key), expectedSlot(key)]).toEqual([
      slot,
      slot,
      slot,
    ]);
  });
});

describe('the kernel equals a bitwise CRC', () => {
  const random = seededRandom(1);
  const randomBytes = (length) => Buffer.from(Array.from({ length }, () => Math.floor(random() * 256)));

  test('at every key length', () => {
    const lengths = [...Array(700).keys(), 4095, 4096, 4097, 65_537, 1 << 20];
    const { rows, counts } = tally(
      lengths.flatMap((length) => [
        randomBytes(length),
        randomBytes(length).map((byte) => (byte === 0x7b ? 0 : byte)),
      ]),
    );
    expectHistogram(counts, rows);
  });

  test('with braces at every pair of places', () => {
    const keys = [];
    for (const length of [2, 16, 17, 32, 33, 64, 65, 100]) {
      for (let open = 0; open < length; open++) {
        for (let close = 0; close < length; close++) {
          const key = randomBytes(length).map((byte) => byte & 0x3f);
          keys.push(key.fill(0x7b, open, open + 1).fill(0x7d, close, close + 1));
        }
      }
    }
    const { rows, counts } = tally(keys);
    expectHistogram(counts, rows);
  });

  test('on keys full of braces and zeros, as does the TypeScript version', async () => {
    const key = fc
      .array(fc.constantFrom(0x7b, 0x7d, 0, 0x61, 0xff), { maxLength: 80 })
      .map((bytes) => Buffer.from(bytes));
    const keys = await fc.sample(key, { numRuns: 5000, seed: 2 });
    const { rows, counts } = tally(keys);
    expectHistogram(counts, rows);
    expect(keys.map(keySlot)).toEqual(keys.map(expectedSlot));
  });
});

test('a key over the limit is refused', () => {
  expect(() => tally([Buffer.alloc((1 << 20) + 1)])).toThrow(/over 1.00 MiB/);
});
