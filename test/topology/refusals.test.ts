import { readdirSync, readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatTopology, InputError, parseTopology, readTopology } from '../../src/index.ts';
import { rounds } from '../support/fuzz.ts';
import { fixture, scratchFolder } from '../support/cli.ts';

const { write, path, folder } = scratchFolder();
const capture = (name) => readFileSync(fixture(`topology/${name}`), 'utf8');
const healthy = (form) => capture(`valkey-9.1.healthy.${form}`);
const firstLines = (text, count) => text.split('\n').slice(0, count).join('\n');
const node = (id, rest) => `${id} 10.0.0.1:${id.charCodeAt(0)}@1 ${rest}\n`;
const primary = (id, slots) => node(id, `master - 0 0 1 connected ${slots}`);

test.each([
  [
    'a slot owned twice',
    primary('a', '0-100') + primary('b', '100-200'),
    /line 2: slot 100 is owned twice.*see line 1/,
  ],
  ['a typed slot owned twice', 'a 0-100\n\nb 50', /line 3: slot 50 is owned twice, by b and by a/],
  ['two outputs in one file', healthy('nodes.txt').repeat(2), /line 7: node \w+ is listed twice/],
  ['an empty file', '\n', /t\.txt: the topology is empty/],
  ['an empty reply', '127.0.0.1:7000> cluster slots\n(empty array)\n', /is empty/],
  ['replicas only', node('a', 'slave b 0 0 1 connected'), /lists no primary/],
  ['a slot out of range', primary('a', '0-16384'), /line 1: "0-16384" is not a slot/],
  ['a line cut in a range', primary('a', '10923-16'), /line 1: "10923-16" is not a slot/],
  ['a line cut in its fields', primary('a', '0-5') + node('b', 'master - 0'), /line 2: .*cut short/],
  ['a line cut in a marker', primary('a', '0-5 [5->-ab'), /line 1: "\[5->-ab" is not a slot/],
  ['a note', `Production\n${primary('a', '0-5')}`, /line 1: .*start it with #/],
  ['a wrapped line', `${primary('a', '0-5')}6-16383`, /line 2: .*cut short/],
  ['a lost first character', healthy('nodes.txt').slice(1), /line 1: a node id has 39 characters/],
  ['a lost primary', healthy('nodes.txt').replace(/.*0-5460\n/, ''), /primary is not listed/],
  ['a cut check', firstLines(healthy('check-color.txt'), 12), /line 12: .*cut short/],
  [
    'a check with a wrong count',
    healthy('check-color.txt').replace('0-5460]', '0-546]'),
    /do not add up to 5461/,
  ],
  ['cut SLOTS', firstLines(healthy('slots-raw.txt'), 13), /line 11: slots 5461-10922 are not followed/],
  ['cut SHARDS', firstLines(healthy('shards-raw.txt'), 14), /line 5: this node lacks/],
  ['cut JSON', healthy('shards-resp3.json').slice(0, 300), /line 1: the JSON is not valid/],
  ['deep JSON', '['.repeat(1e5) + ']'.repeat(1e5), /nests more than/],
  ['a server error', 'NOAUTH Authentication required.\n', /line 1: this is an error.*NOAUTH/],
  ['no cluster', '(error) ERR This instance has cluster support disabled', /cluster support disabled/],
  ['no permission', "NOPERM User x has no permissions to run the 'cluster|nodes' command", /NOPERM/],
  ['a key list', 'user:1\nuser:2\n', /line 1: this is not a topology.*key dump/],
  ['a list of numbers', '1\n2\n3\n4\n5\n', /not a topology/],
  ['a table of keys', 'key,size\nuser:1,100\n', /not a topology/],
  ['keys and sizes', 'user:1 100\nuser:2 200\n', /not a topology/],
  ['a snapshot', 'REDIS0011\xfa\tredis-ver', /an RDB snapshot, not a topology/],
  ['SLOT-STATS', capture('redis-8.8.healthy.slotstats-top-raw.txt'), /SLOT-STATS, not a topology/],
  ['CLUSTER INFO', 'cluster_state:ok\r\n', /CLUSTER INFO, not a topology/],
  ['ranges without a name', 'a 0-5\n6-9', /line 2: this line names no node/],
  ['control characters in a name', 'a\x08 0-5', /"a\?" cannot name a node/],
])('refuses %s', (_, text, message) => {
  expect(() => parseTopology(text, 't.txt')).toThrow(message);
  expect(() => parseTopology(text)).toThrow(InputError);
});

test('refuses a missing file, a folder and a huge file', async () => {
  await expect(readTopology(path('none'))).rejects.toThrow(/none: no such file/);
  await expect(readTopology(folder)).rejects.toThrow(/is a folder/);
  await expect(readTopology(write('big', Buffer.alloc(17 << 20, 'key\n')))).rejects.toThrow(/too large/);
});

function outcome(read) {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

test('any mutation gives a sound topology or an InputError', async () => {
  const samples = readdirSync(fixture('topology')).map(capture).concat('a 0-5460,6000\nb 5461-5999\nc\n');
  const scraps = [
    '\n',
    ' ',
    '-',
    '"',
    '[',
    ']',
    '{}',
    'null',
    '99999',
    '7',
    'slots',
    'nodes',
    'id\n',
    'M: ',
    ',fail',
  ];
  const edit = fc.tuple(
    fc.nat(1e6),
    fc.oneof(fc.nat(3), fc.nat(200), fc.constant(1e6)),
    fc.oneof(fc.constantFrom('', ...scraps), fc.string({ maxLength: 3 })),
  );
  const mutated = fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 3 }))
    .map(([sample, edits]) =>
      edits.reduce((text, [seed, removed, added]) => {
        const at = seed % (text.length + 1);
        return text.slice(0, at) + added + text.slice(at + removed);
      }, sample),
    );
  let accepted = 0;
  await fc.assert(
    fc.property(mutated, (text) => {
      const topology = outcome(() => parseTopology(text));
      if (!topology) return;
      accepted++;
      const ranges = topology.primaries.flatMap(({ slots }) => slots).sort((a, b) => a[0] - b[0]);
      expect(
        ranges.every(([from, to], at) => from > (ranges[at - 1]?.[1] ?? -1) && from <= to && to < 16384),
      ).toBe(true);
      expect(parseTopology(formatTopology(topology)).primaries).toEqual(topology.primaries);
    }),
    { seed: 4, numRuns: rounds(2000) },
  );
  expect(accepted).toBeGreaterThan(100);
});

test('a migration is written and read back whatever the ids hold', () => {
  const text =
    ']a 10.0.0.1:1@2 myself,master - 0 0 1 connected 0-16383 [5->-b]\nb 10.0.0.2:1@2 master - 0 0 2 connected\n';
  expect(parseTopology(formatTopology(parseTopology(text))).migrating).toEqual([
    { slot: 5, from: ']a', to: 'b' },
  ]);
});
