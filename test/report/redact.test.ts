import { inflateSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { analyze, createRedactor, redactProfile, render, scan } from '../../src/index.ts';
import { FORMATS } from '../../src/report/render.ts';
import { scratchFolder, slotscope } from '../support/cli.ts';
import { clusterOf, dumpOf, REPORTS } from './cluster.ts';

const { write } = scratchFolder();
const profileOf = (rows, options = {}) => scan(write('keys.csv', dumpOf(rows)), options);

const SECRET = 'zqsecret';
const LEAK = new RegExp(`${SECRET}|${Buffer.from(SECRET).toString('hex')}`, 'i');
const ROWS = [
  [`${SECRET}:{${SECRET}}:big`, 900 << 20],
  [Buffer.from(`${SECRET}\xff{\xfe${SECRET}}`, 'latin1'), 600 << 20],
  [`${SECRET}:${'long'.repeat(2000)}`, 700 << 20],
  ...Array.from({ length: 3000 }, (_, at) => [`${SECRET}:{${SECRET}${at % 500}}:${at}`, 1000]),
];

/** A report with the data that a page holds compressed. */
function readable(report) {
  return report.replace(/data-(?:slots|tree)="([^"]*)"/g, (_, data) =>
    inflateSync(Buffer.from(data, 'base64')).toString(),
  );
}

describe.each(Object.keys(REPORTS))('a redacted %s', (kind) => {
  const resultOf = (profile) => REPORTS[kind](profile, clusterOf(3));
  const options = { match: `${SECRET}*`, dropTags: [SECRET] };

  it('has no name in any format', async () => {
    const profile = await profileOf(ROWS, kind === 'analysis' ? options : {});
    expect(await render(resultOf(profile), { format: 'json' })).toMatch(LEAK);
    const result = resultOf(redactProfile(profile));
    const hasMetrics = kind === 'analysis' || kind === 'capacity';
    for (const format of FORMATS.filter((name) => hasMetrics || name !== 'prometheus')) {
      expect(readable(await render(result, { format, verbose: true })), format).not.toMatch(LEAK);
    }
  });

  it('has the figures of the plain one', async () => {
    const profile = await profileOf(ROWS);
    const figures = (result) =>
      JSON.stringify(
        result,
        (field, value) => (/^((key|tag|prefix)(Hex|Length)?|largestKey)$/.test(field) ? undefined : value),
        1,
      );
    expect(figures(resultOf(redactProfile(profile)))).toBe(figures(resultOf(profile)));
  });
});

it('numbers names by weight, and keeps a key with its tag', async () => {
  const long = 'x'.repeat(1000);
  const profile = await profileOf(
    [
      ['a{small}', 10],
      ['b{large}', 30],
      [long, 50],
      ['d{large}', 20],
    ],
    { dropTags: ['small'] },
  );
  const { topKeys, topTags, topSlots, withoutTags } = analyze(redactProfile(profile));
  expect(topKeys.map(({ key }) => key)).toEqual(['key-1', 'key-2{tag-1}', 'key-3{tag-1}', 'key-4{tag-2}']);
  expect(topTags.map(({ tag, bytes }) => [tag, bytes])).toEqual([
    ['tag-1', 50],
    ['tag-2', 10],
  ]);
  expect(topSlots.map(({ filler }) => filler)).toContainEqual({
    kind: 'key',
    key: 'key-1',
    keys: 1,
    bytes: 50,
  });
  expect(withoutTags?.tags).toEqual([{ tag: 'tag-2' }]);
  expect(analyze(profile).topKeys[0].key).toBe(long);
});

it('gives a prefix one pseudonym in all the profiles of one redactor', async () => {
  const redact = createRedactor();
  const prefixesOf = async (rows) =>
    analyze(redact(await profileOf(rows))).topPrefixes.map(({ prefix, bytes }) => [prefix, bytes]);
  expect(
    await prefixesOf([
      ['cart:1', 9],
      ['user:1', 1],
    ]),
  ).toEqual([
    ['prefix-1:*', 9],
    ['prefix-2:*', 1],
  ]);
  expect(
    await prefixesOf([
      ['feed:1', 50],
      ['user:1', 20],
      ['cart:1', 9],
    ]),
  ).toEqual([
    ['prefix-3:*', 50],
    ['prefix-2:*', 20],
    ['prefix-1:*', 9],
  ]);
});

it.each([
  ['analyze', '--drop-tag', SECRET, '--match', `${SECRET}*`],
  ['capacity', '--since', write('older.csv', dumpOf(ROWS.slice(0, 1500))), '--interval', '30d'],
  ['plan', '--add', '1'],
  ['impact', '--move', '0-12000=new-1'],
])('hides names from %s --redact', async (command, ...flags) => {
  const args = [
    command,
    write('secret.csv', dumpOf(ROWS)),
    '--nodes',
    '3',
    '--redact',
    '--format',
    'html',
    ...flags,
  ];
  const { status, stdout, stderr } = await slotscope(args);
  expect(status, stderr).toBe(0);
  expect(readable(stdout)).toMatch(/key-1|tag-1/);
  expect(readable(stdout) + stderr).not.toMatch(LEAK);
});
