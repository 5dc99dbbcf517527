import { parse } from 'csv-parse/sync';
import { beforeAll, describe, expect, test } from 'vitest';
import { analyze, evenTopology, render, scan } from '../../src/index.ts';
import { formatBytes, formatCount } from '../../src/model/quantities.ts';
import { prose, rowsIn } from '../analysis/dumps.ts';
import { loadOf, plainCount, tenantKeyspace, toCsv } from '../profile/keyspace.ts';
import { expectRefusal, scratchFolder, slotscope } from '../support/cli.ts';
import { lacksBrowser, useBrowser } from './browser.ts';
import { dumpOf } from './cluster.ts';
import { HIDDEN, HOSTILE_NAMES } from './samples.ts';

const { write } = scratchFolder();
const KEYS = tenantKeyspace(5, 20_000);
const TOPOLOGY = evenTopology(3);
const analysisOf = async (rows, options = {}) =>
  analyze(await scan(write('keys.csv', toCsv(rows)), options), TOPOLOGY);
const family = (start, count, expires) =>
  Array.from({ length: count }, (_, id) => ({ key: `${start}:${id}`, type: 'hash', bytes: 1024, expires }));

describe('the verdict', () => {
  const sessions = family('session', 30_000, true);
  const verdictOf = async (rows, options) => (await prose(await analysisOf(rows, options))).split(' →')[0];

  test('names the keys without a TTL that make a primary heavy', async () => {
    const rows = [...sessions, ...family('user', 9000, false), ...family('bull:{emails}', 5000, false)];
    expect(await verdictOf(rows)).toMatch(
      /\{emails\}\. 5,000 keys under bull:\{emails\}:\* have no TTL \(4.88 MiB\)\.$/,
    );
  });

  test('prefers keys whose like do expire to a prefix in which none does', async () => {
    const rows = [...sessions, ...family('user', 9000, false)];
    expect(await verdictOf(rows)).toContain('9,000 keys under user:* have no TTL');
    const forgotten = rows.map((row, at) => (at < 700 ? { ...row, expires: false } : row));
    expect(await verdictOf(forgotten)).toContain('700 keys under session:* have no TTL');
  });

  test('says nothing of TTLs where all keys have one, or none', async () => {
    expect(await verdictOf(sessions)).not.toContain('TTL');
    expect(await verdictOf(family('user', 30_000, false))).not.toContain('TTL');
  });
});

test('a row of the text report has the part without a TTL, the type and the primary', async () => {
  const emails = KEYS.filter(({ prefix }) => prefix === 'bull:{emails}:*');
  const size = formatBytes(loadOf(emails).bytes);
  expect(await prose(await analysisOf(KEYS), { verbose: true })).toMatch(
    new RegExp(
      `bull:\\{emails\\}:\\* ${formatCount(emails.length)} ${size} [\\d.]+% ${size} hash node-\\d 100%`,
    ),
  );
});

describe('--per', () => {
  test.each([
    ['prefix', ({ prefix }) => prefix],
    ['group', ({ key }) => /^tenant:(.*?):/.exec(key)?.[1] ?? '(other)'],
  ])('%s writes every row, with its load on each primary', async (per, nameOf) => {
    const extra = 'abcdefghijklmnopqrstuvwxyz'
      .split('')
      .flatMap((letter) => family(`x${letter}`, 5, true).map((row) => ({ ...row, prefix: `x${letter}:*` })));
    const rows = [...KEYS, ...extra];
    const flags = ['--nodes', '3', '--group', 'tenant:(*):*', '--per', per, '-f', 'csv'];
    const { stdout } = await slotscope(['analyze', write('keys.csv', toCsv(rows)), ...flags]);
    const written = parse(stdout, { columns: true }).map((row) => [
      row[per],
      [row.keys, row.bytes, row.bytes_without_ttl, row['bytes on node-2']].map(Number),
    ]);
    const expected = [...plainCount(rows, nameOf, TOPOLOGY)].map(
      ([name, { keys, bytes, withoutTtl, nodes }]) => [
        name,
        [keys, bytes, withoutTtl.bytes, nodes.find(({ id }) => id === TOPOLOGY.primaries[1].id)?.bytes ?? 0],
      ],
    );
    expect(new Map(written)).toEqual(new Map(expected));
  });

  test('group needs a pattern', async () => {
    await expectRefusal(
      ['analyze', write('one.txt', 'a\n'), '--per', 'group', '-f', 'csv'],
      /needs a pattern/,
    );
  });
});

describe.skipIf(lacksBrowser)('the tree in Chromium', () => {
  const open = useBrowser();
  let path;
  beforeAll(async () => {
    path = write('tree.html', await render(await analysisOf(KEYS), { format: 'html' }));
  });
  const listed = (page, list = 'list') =>
    page.$$eval(`#tree-${list} li`, (items) =>
      Object.fromEntries(
        items.map((item) => ['span', 'b'].map((part) => item.querySelector(part).textContent)),
      ),
    );
  const sizeOf = (pattern, rows = KEYS) =>
    formatBytes(loadOf(rows.filter(({ key }) => pattern.test(key))).bytes);

  test('zooms into a prefix and back out', async () => {
    const page = await open(path);
    await page.click('#tree-list button:has-text("bull:*")');
    expect(await listed(page)).toEqual({
      'bull:{emails}:*': sizeOf(/^bull:\{emails/),
      'bull:{reports}:*': sizeOf(/^bull:\{reports/),
    });
    await page.click('.tile:has-text("emails")');
    expect(await page.locator('#tree-path button').allTextContents()).toEqual([
      'All keys',
      'bull:*',
      'bull:{emails}:*',
    ]);
    expect(await page.textContent('#tree-facts')).toMatch(/No TTL[\d,]+ keys, .*100.0%hash/);
    expect(Object.values(await listed(page, 'nodes'))).toEqual([sizeOf(/^bull:\{emails/)]);
    await page.press('#tree-path button >> nth=0', 'Enter');
    expect(await listed(page)).toMatchObject({ 'sess:*': sizeOf(/^sess:/) });
  });

  test('finds a prefix at any depth', async () => {
    const page = await open(path);
    await page.fill('#tree-search', 'CART');
    expect(await listed(page)).toEqual({ 'tenant:*:user:*:cart': sizeOf(/:cart$/) });
  });

  test('counts only the chosen primary', async () => {
    const page = await open(path);
    await page.selectOption('#tree-node', 'node-2');
    expect(await listed(page)).toMatchObject({ 'order:*': sizeOf(/^order:/, rowsIn(KEYS, 5461, 10_922)) });
    await page.click('#tree-nodes button:has-text("node-1")');
    expect(await listed(page)).toMatchObject({ 'order:*': sizeOf(/^order:/, rowsIn(KEYS, 0, 5460)) });
  });

  test('is a table without scripts', async () => {
    const page = await open(path, { javaScriptEnabled: false });
    expect(await page.isVisible('#tree')).toBe(false);
    expect(await page.innerText('#prefix-tree table')).toContain('· bull:{emails}:*');
  });

  test('keeps hostile names text', async () => {
    const rows = HOSTILE_NAMES.flatMap((name) => ['a', 'b'].map((end) => [`${name}:${end}`, 100]));
    const analysis = analyze(await scan(write('hostile.csv', dumpOf(rows))), TOPOLOGY);
    const page = await open(write('hostile.html', await render(analysis, { format: 'html' })));
    await page.fill('#tree-search', '<');
    expect(await page.textContent('#tree-list')).toContain('</title></svg><!--');
    expect(await page.textContent('#tree')).not.toMatch(HIDDEN);
    expect(await page.locator('script, img').count()).toBe(1);
  });
});
