import { expect, test } from 'vitest';
import { evenTopology, load, scan } from '../../src/index.ts';
import { loadOf, randomTools, tenantKeyspace, toCsv } from '../profile/keyspace.ts';
import { expectRefusal, scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';
import { expectedSlot } from '../support/oracle.ts';
import { expectHistogram } from '../support/scan.ts';

const { write, path } = scratchFolder();
const rows = tenantKeyspace(1, 5000);
const file = write('keys.csv', toCsv(rows));
const [[firstOwned, lastOwned]] = evenTopology(3).primaries[1].slots;
const inSlots = ({ key }, from, to) => expectedSlot(key) >= from && expectedSlot(key) <= to;

const FILTERS = [
  [
    { match: ['tenant:*', '*:feed:*', 'sess:*'] },
    ['--match', 'tenant:*', '--match', '*:feed:*', '--match', 'sess:*'],
    ({ key }) => /^tenant:|:feed:|^sess:/.test(key),
  ],
  [
    { exclude: ['*7', 'bull:*'] },
    ['--exclude', '*7', '--exclude', 'bull:*'],
    ({ key }) => !/7$|^bull:/.test(key),
  ],
  [
    {
      slots: [
        [0, 7000],
        [9000, 12_000],
      ],
    },
    ['--slot', '0-7000', '--slot', '9000-9999,10000-12000'],
    (row) => inSlots(row, 0, 7000) || inSlots(row, 9000, 12_000),
  ],
  [{ owners: ['node-2'] }, ['--owner', 'node-2'], (row) => inSlots(row, firstOwned, lastOwned)],
  [{ minSize: 200 }, ['--min-size', '0.2k'], ({ bytes }) => bytes >= 200],
  [{ withoutTtl: true }, ['--without-ttl'], ({ expires }) => !expires],
] as const;

test.each(FILTERS)('%j counts the keys that pass it', async (_, flags, passes) => {
  const { totals, filter } = await slotscopeJson(['analyze', file, '--nodes', '3', ...flags]);
  expect(totals).toMatchObject(loadOf(rows.filter(passes)));
  expect(filter.leftOut).toEqual(loadOf(rows.filter((row) => !passes(row))));
});

test('a key must pass all the filters', async () => {
  const { random } = randomTools(2);
  for (let round = 0; round < 20; round++) {
    const chosen = FILTERS.filter(() => random() < 0.5);
    const { profile } = await load(file, Object.assign({ nodes: 3 }, ...chosen.map(([options]) => options)));
    expectHistogram(
      profile,
      rows.filter((row) => chosen.every(([, , passes]) => passes(row))),
    );
  }
});

test.each([
  [['--min-size', '1mb'], /size of each key, so --min-size cannot apply/],
  [['--without-ttl'], /--without-ttl cannot apply/],
  [['--idle', '30d'], /--idle cannot apply/],
  [['--idle', '3m'], /not a length of time/],
  [['--slot', '16384'], /slots from 0 to 16383/],
  [['--owner', 'node-1'], /--owner needs to know who owns the slots/],
  [['--owner', 'node-9', '--nodes', '3'], /No primary is called "node-9"/],
])('%j is refused for a list of names', (flags, message) =>
  expectRefusal(['analyze', write('names.txt', 'a:1\nb:2\n'), ...flags], message),
);

test('the library refuses slots that do not exist', async () => {
  await expect(scan(file, { slots: [[0, 70_000]] })).rejects.toThrow(/slots from 0 to 16383/);
});

test('a saved profile takes the filters that it was made with, and no others', async () => {
  const flags = FILTERS.flatMap(([, some]) => some);
  await slotscope(['profile', file, '--out', path('some.profile'), '--nodes', '3', ...flags]);
  const totalsOf = async (input) =>
    (await slotscopeJson(['analyze', input, '--nodes', '3', ...flags])).totals;
  expect(await totalsOf(path('some.profile'))).toEqual(await totalsOf(file));
  await expectRefusal(['analyze', path('some.profile'), '--min-size', '1mb'], /--min-size needs a scan/);
});
