import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { analyze, capacity, evenTopology, InputError, redactProfile, render, scan } from '../../src/index.ts';
import { decodeProfile } from '../../src/profile/decode.ts';
import { encodeProfile } from '../../src/profile/encode.ts';
import { nameIn } from '../../src/profile/slot-names.ts';
import { rounds } from '../support/fuzz.ts';
import { fixture, scratchFolder } from '../support/cli.ts';
import { expectedSlot } from '../support/oracle.ts';

const { write } = scratchFolder();
// Never make this file again: it stands for the profiles that users have saved.
const VERSION_1 = readFileSync(fixture('profile/version-1.json'), 'utf8');
const open = (text) => decodeProfile(Buffer.from(text), 'p.json');

function edited(edit) {
  const json = JSON.parse(VERSION_1);
  edit(json);
  return JSON.stringify(json);
}

test('a version 1 file opens with its figures', () => {
  // Six keys from Redis 7.4, with their MEMORY USAGE, and two from an export.
  const sizes = {
    'order:02': 5e9,
    [`long:${'x'.repeat(2000)}`]: 2096,
    'product:04': 300,
    'order:{01}:details': 80,
    'order:{01}:items': 80,
    'user:01': 72,
    'bin:\xff\0': 56,
    'caf\xc3\xa9': 48,
  };
  const profile = open(VERSION_1);
  expect(profile.topKeys).toMatchObject(
    Object.entries(sizes).map(([key, bytes]) => ({
      name: key,
      nameLength: key.length,
      slot: expectedSlot(Buffer.from(key, 'latin1')),
      bytes,
    })),
  );
  const { keys, bytes, serializedBytes, largestBytes, largestKeys, expiringKeys } = profile.slots;
  expect([keys, bytes, serializedBytes, largestBytes].map((column) => column[9191])).toEqual([
    2, 160, 33, 80,
  ]);
  expect([nameIn(largestKeys, 9191).name, expiringKeys[7338]]).toEqual(['order:{01}:details', 1]);
  expect([profile.traffic.cpuMicroseconds[687], profile.traffic.networkBytes[687]]).toEqual([40, 169]);
  expect([profile.withoutTags.keys[9191], profile.withoutTags.keys[687]]).toEqual([0, 1]);
  expect(profile.expiry.byDay).toEqual(
    new Map([[Date.UTC(2027, 1, 1) / 86_400_000, { keys: 1, bytes: 300 }]]),
  );
  expect(nameIn(largestKeys, 6739)).toEqual({ name: 'long:'.padEnd(256, 'x'), nameLength: 2005 });
  expect(profile.expiry.remaining[2]).toEqual({ keys: 1, bytes: 56 });
  expect(profile.longestKeys[0]).toMatchObject({ name: 'order:02', type: 'hash', elements: 70 });
  expect(profile).toMatchObject({
    sources: [
      { keys: 6, server: { family: 'redis', version: '7.4.7' }, node: { maxmemory: 2 ** 33 } },
      { keys: 2 },
    ],
    scope: { dropTags: ['01'] },
    tags: { entries: [{ name: '01', slot: 9191, keys: 2, bytes: 160 }] },
    byType: { list: { keys: 1, bytes: 80 } },
    outsideDatabase0: { keys: 1, bytes: 300 },
  });
  expect(analyze(profile, undefined).totals).toMatchObject({ keys: 8, bytes: 5_000_002_732 });
});

describe('saving', () => {
  const rows = Array.from(
    { length: 6000 },
    (_, n) => `g${n % 7}\xff\x01${'abcdefghij'.slice(n % 9)}:{t${n % 2500}}:${n},${n},set`,
  );
  const table = () => write('keys.csv', Buffer.from(`key,size,type\n${rows.join('\n')}\n`, 'latin1'));
  const byName = (hitters) => ({
    ...hitters,
    entries: hitters.entries.toSorted((a, b) => (a.name < b.name ? -1 : 1)),
  });
  const inOrder = (profile) => ({
    ...profile,
    tags: byName(profile.tags),
    sampledPrefixes: profile.sampledPrefixes && byName(profile.sampledPrefixes),
  });

  test.each([
    ['a table', () => scan(table(), { dropTags: ['t1'], match: 'g[1-5]*', groups: ['g(*):*'] })],
    ['a redacted table', async () => redactProfile(await scan(table()))],
    ['keys without sizes', () => scan(write('list.txt', 'a\n{b}c\n'))],
    ['no keys', () => scan(write('none.txt', ''))],
    ['the fixture', () => open(VERSION_1)],
  ])('loses nothing of %s', async (_, make) => {
    const profile = await make();
    const text = encodeProfile(profile);
    expect(text).toMatch(/^\{"format":"slotscope-profile","version":2[\n -~]+$/);
    expect(inOrder(open(text))).toEqual(inOrder(profile));
    expect(encodeProfile(open(text))).toBe(text);
  });

  test('a few keys make a small file', async () => {
    expect(encodeProfile(await scan(write('few.txt', 'a\nb\n'))).length).toBeLessThan(2000);
  });
});

test('members from a later release are ignored', () => {
  const later = edited(
    (json) => Object.assign(json.slots, { heat: [1] }) && Object.assign(json, { notes: 1 }),
  );
  expect(encodeProfile(open(later))).toBe(encodeProfile(open(VERSION_1)));
});

test.each([
  ['a cut file', VERSION_1.slice(0, -3), /p\.json: .*cut short/],
  ['a newer version', '{"format":"slotscope-profile","version":3}', /version 3.*Upgrade/],
  ['no version', '{"format":"slotscope-profile"}', /lacks its format and version/],
  ['a lost member', edited((json) => delete json.tags), /tags is missing/],
  ['an unknown filter', edited((json) => (json.scope.olderThan = 1)), /scope\.olderThan/],
  ['a negative count', edited((json) => (json.slots.keys[0] = -1)), /slots\.keys is/],
  ['a slot out of range', edited((json) => (json.topKeys.slot[0] = 16384)), /topKeys\.slot is/],
  ['overlapping ranges', edited((json) => (json.slots.ranges[1] = [687, 687])), /slots\.ranges is/],
  ['a name that is not bytes', edited((json) => (json.tags.names[0] = '€')), /tags\.names is/],
  ['a short column', edited((json) => json.slots.bytes.pop()), /slots\.bytes has the wrong number/],
  ['a changed count', edited((json) => json.slots.keys[0]++), /9 keys but its sources 8/],
  ['a changed size', edited((json) => json.slots.bytes[0]++), /bytes but its sources/],
  ['a key larger than its slot', edited((json) => json.slots.largestBytes[0]++), /slot 687 contradict/],
  ['a key in an empty slot', edited((json) => (json.topKeys.slot[0] = 1)), /figures of slot 1/],
])('refuses %s', (_, text, message) => {
  expect(() => open(text)).toThrow(message);
});

const VERSION_2 = encodeProfile(
  await scan(write('two.csv', 'key,size\na:1,5\na:2,6\nuser_b:{c}:d,7\n'), { groups: ['a:(*)'] }),
);

test.each([
  ['prefixes', 'kinds'],
  ['prefixes', 'places'],
  ['groups', 'kinds'],
])('refuses a changed figure in %s.%s', (table, column) => {
  const json = JSON.parse(VERSION_2);
  json[table][column][0][1]++;
  expect(() => open(JSON.stringify(json))).toThrow(`its ${table} do not add up`);
});

test.each([1, 2])(
  'any mutation of version %i gives an InputError or a profile that can be reported',
  async (version) => {
    const text = version === 1 ? VERSION_1 : VERSION_2;
    const values = [...text.matchAll(/"[^"]*"|\d+|\[[\d,]*\]|true|false/g)];
    const odd = fc.constantFrom(
      'null',
      '-1',
      '0',
      '1',
      '0.5',
      '16384',
      '1e20',
      '1e999',
      '""',
      '"__proto__"',
      '[]',
      '[[]]',
      '{}',
      '',
      ',',
    );
    const topology = evenTopology(2);
    let accepted = 0;
    const property = fc.asyncProperty(fc.constantFrom(...values), odd, async ({ index, 0: old }, value) => {
      try {
        const profile = open(text.slice(0, index) + value + text.slice(index + old.length));
        accepted++;
        for (const result of [analyze(profile, topology), capacity(profile, topology)]) {
          expect(await render(result, { verbose: true })).not.toMatch(/NaN|undefined/);
        }
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    });
    await fc.assert(property, { seed: 5, numRuns: rounds(600) });
    expect(accepted).toBeGreaterThan(10);
  },
);
