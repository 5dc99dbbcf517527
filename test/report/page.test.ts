import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { analyze, impact, render, scan } from '../../src/index.ts';
import { toHtml } from '../../src/report/output/html/page.tsx';
import { scratchFolder } from '../support/cli.ts';
import { expectedHistogram, expectedSlot } from '../support/oracle.ts';
import { lacksBrowser, useBrowser } from './browser.ts';
import { clusterOf, dumpOf, LONG_ADDRESSES, ordinaryRows, REPORTS } from './cluster.ts';
import { documentFullOf, HIDDEN, HOSTILE_NAMES } from './samples.ts';

const { write } = scratchFolder();
const save = async (result) => write('report.html', await render(result, { format: 'html' }));
const profileOf = (rows, options = {}) => scan(write('keys.csv', dumpOf(rows)), options);

const ROWS = [
  ...ordinaryRows(20_000),
  ['order:{01}:details', 9 << 20],
  ['order:{01}:summary', 1 << 20],
  ['user:01', 900_000],
];
const HOT_SLOT = 9191;
let profile;
beforeAll(async () => {
  profile = await profileOf(ROWS);
});

describe('a page at 1,000 nodes, with a long key in every slot', () => {
  let crowded;
  beforeAll(async () => {
    const noise = (seed) => createHash('shake256', { outputLength: 100 }).update(seed).digest('base64');
    const rows = Array.from({ length: 60_000 }, (_, at) => [
      `${noise(`a${at}`)}{${noise(`b${at}`)}}`,
      1000 + at,
    ]);
    crowded = await profileOf(rows, { top: 1000 });
  });

  it.each(Object.keys(REPORTS))('stays under 2 MB for %s', async (kind) => {
    const path = await save(REPORTS[kind](crowded, clusterOf(1000), { top: 1000 }));
    expect(statSync(path).size).toBeLessThan(2_000_000);
  });
});

it('leaves out commands whole where they would make a page too large', async () => {
  const moves = Array.from({ length: 16_384 }, (_, slot) => `${slot}=10.0.3.${slot % 200}:6379`);
  const html = await render(impact(profile, clusterOf(1000), { moves }), { format: 'html' });
  expect(Buffer.byteLength(html)).toBeLessThan(2_000_000);
  expect(html).toContain('The Markdown report has them.');
  expect(html).not.toContain('--execute');
});

describe.skipIf(lacksBrowser)('in Chromium', () => {
  const open = useBrowser();
  const openAnalysis = async (options = {}) =>
    open(await save(REPORTS.analysis(profile, clusterOf(3))), options);
  const inspected = async (page) => [
    await page.inputValue('#map-slot'),
    ...(await page.locator('#map-facts dd').allTextContents()),
  ];
  /** The middle of a slot's cell, within the map. */
  const positionOf = async (page, slot) => {
    const cell = (await page.locator('#map').boundingBox()).width / 128;
    return { x: ((slot % 128) + 0.5) * cell, y: ((slot >> 7) + 0.5) * cell };
  };
  /** The legend's text for the colour that a slot has on the screen. */
  const legendAt = async (page, slot) => {
    await page.locator('#map').scrollIntoViewIfNeeded();
    return page.evaluate(
      ({ x, y }) => {
        const { left, top } = document.querySelector('#map')!.getBoundingClientRect();
        const cell = document
          .elementsFromPoint(left + x, top + y)
          .find((each) => each.matches('.cells path'))!;
        const swatches = [...document.querySelectorAll('.panel .legend rect')].filter(
          (each) => each.closest('li')!.offsetHeight,
        );
        const swatch = swatches.find((each) => getComputedStyle(each).fill === getComputedStyle(cell).stroke);
        return swatch!.closest('li')!.childNodes[1].textContent;
      },
      await positionOf(page, slot),
    );
  };

  describe.each(Object.keys(REPORTS))('%s', (kind) => {
    it.each([3, 30])('opens with its verdict at %i nodes', async (nodes) => {
      const result = REPORTS[kind](profile, clusterOf(nodes));
      const page = await open(await save(result));
      const verdict = (await render(result)).split('\n\n')[0].replaceAll('\n', ' ');
      expect(await page.textContent('h1')).toBe(verdict);
      expect(await page.locator('#nodes figure').count()).toBeGreaterThan(0);
      expect(await page.innerText('main')).not.toMatch(/NaN|undefined|Infinity/);
    });
  });

  it('draws flows as wide as what they carry, and maps the slots that move', async () => {
    const result = impact(profile, clusterOf(3), { moves: ['0-2999=new-1', '3000-3999=10.0.0.2:6379'] });
    const page = await open(await save(result));
    const ends = await page.$$eval('.flows .post', (posts) => posts.map((post) => post.getBBox().height));
    for (const [index, move] of result.moves.entries()) {
      expect(ends[index + 1] / ends[0]).toBeCloseTo(move.bytes! / result.moved.bytes!, 2);
    }
    expect([await legendAt(page, 2999), await legendAt(page, 3000), await legendAt(page, 4000)]).toEqual([
      'new-1',
      '10.0.0.2:6379',
      'Stays',
    ]);
  });

  it('marks each growth curve in the month in which its node fills', async () => {
    const result = REPORTS.capacity(profile, clusterOf(3));
    const page = await open(await save(result));
    const dots = await page.$$eval('#growth .dot', (all) =>
      all.map((dot) => parseFloat(dot.getAttribute('cx'))),
    );
    const months = result.nodes.map(({ fullMonth }) => fullMonth!).sort((a, b) => a - b);
    expect(dots.map((percent) => Math.ceil((percent / 100) * result.months)).reverse()).toEqual(months);
  });

  it('inspects the slot under the pointer, and holds it on a click', async () => {
    const page = await openAnalysis();
    const { keys } = expectedHistogram(ROWS.map(([key, bytes]) => ({ key, bytes })));
    const hot = [
      `${HOT_SLOT}`,
      '10.0.0.1:6379',
      `${keys[HOT_SLOT]}`,
      '10.0 MiB',
      'order:{01}:details',
      '9.00 MiB',
      '{01}',
    ];
    expect(await inspected(page)).toEqual(hot);

    const position = await positionOf(page, 687);
    await page.hover('#map', { position });
    expect(await inspected(page)).toEqual([
      '687',
      '10.0.0.0:6379',
      `${keys[687]}`,
      expect.any(String),
      'user:01',
      '879 KiB',
      '',
    ]);
    await page.hover('h1');
    expect(await inspected(page)).toEqual(hot);
    await page.click('#map', { position });
    await page.hover('h1');
    expect(await page.inputValue('#map-slot')).toBe('687');
  });

  it('inspects slots by keyboard', async () => {
    const page = await openAnalysis();
    const visited: string[] = [];
    for (const key of ['Home', 'ArrowLeft', 'ArrowDown', 'Shift+ArrowRight', 'End', 'ArrowDown']) {
      await page.press('#map', key);
      visited.push(await page.inputValue('#map-slot'));
    }
    expect(visited).toEqual(['0', '0', '128', '136', '16383', '16383']);
    await page.fill('#map-slot', '687');
    expect(await inspected(page)).toContain('user:01');
  });

  it('highlights the slots of the chosen node', async () => {
    const page = await openAnalysis();
    const veiled = () =>
      page.$eval('#map-veil', (veil) =>
        [5460, 5461, 10_922, 10_923].map((slot) =>
          veil.isPointInFill({ x: (slot % 128) + 0.5, y: (slot >> 7) + 0.5 }),
        ),
      );
    await page.selectOption('#map-node', '10.0.0.1:6379');
    expect(await veiled()).toEqual([true, false, false, true]);
    await page.click('#nodes a:text("10.0.0.2:6379")');
    expect(await veiled()).toEqual([true, true, true, false]);
    await page.selectOption('#map-node', 'All nodes');
    expect(await veiled()).toEqual([false, false, false, false]);
  });

  it('switches the map with scripts off, in colours that the legend explains', async () => {
    const page = await openAnalysis({ javaScriptEnabled: false });
    const used = new Set(ROWS.map(([key]) => expectedSlot(key)));
    const empty = [...Array(16_384).keys()].find((slot) => slot > 9000 && !used.has(slot));
    expect(await legendAt(page, HOT_SLOT)).toMatch(/ to 10\.0 MiB$/);
    expect(await legendAt(page, empty)).toBe('Empty');
    await page.click('.switch :text("Keys")');
    expect(await legendAt(page, HOT_SLOT)).toMatch(/^\d+( to \d+)?$/);
    await page.click('.switch :text("Owner")');
    expect([await legendAt(page, 5460), await legendAt(page, 5461)]).toEqual([
      '10.0.0.0:6379',
      '10.0.0.1:6379',
    ]);
  });

  it('sorts a table by value, not by text', async () => {
    const page = await openAnalysis();
    const names = () => page.locator('#top-keys tbody td:first-child').allTextContents();
    const largest = ['order:{01}:details', 'order:{01}:summary', 'user:01'];
    await page.press('#top-keys th:has-text("Key") button', 'Enter');
    expect((await names())[0]).toMatch(/^cart:/);
    await page.click('#top-keys th:has-text("Bytes") button');
    expect((await names()).slice(0, 3)).toEqual(largest);
    await page.click('#top-keys th:has-text("Bytes") button');
    expect((await names()).slice(-3)).toEqual(largest.toReversed());
  });

  it('sorts sizes by value from the top of a scrolled table, and leaves a fixed order alone', async () => {
    const page = await open(await save(REPORTS.analysis(profile, clusterOf(100))));
    await page.click('#sizes th:has-text("Size") button');
    expect(await page.locator('#sizes td:first-child').allTextContents()).toEqual([
      '8 MiB to under 16 MiB',
      '1 MiB to under 2 MiB',
      '512 KiB to under 1 MiB',
      '1 KiB to under 2 KiB',
      '512 B to under 1 KiB',
    ]);
    await page.$eval('#nodes .table', (table) => (table.scrollTop = 900));
    await page.click('#nodes th:has-text("Keys") button');
    expect(await page.$eval('#nodes .table', (table) => table.scrollTop)).toBe(0);
    const plan = await open(await save(REPORTS.plan(profile, clusterOf(3))));
    expect(await plan.locator('#duration th').count()).toBe(3);
    expect(await plan.locator('#duration button').count()).toBe(0);
  });

  it('filters a long table, also by the part of a name that is left out', async () => {
    const page = await open(await save(REPORTS.analysis(profile, clusterOf(400, LONG_ADDRESSES.hosted))));
    await page.fill('#nodes [type=search]', '0123-001.SHOP-live');
    expect(await page.locator('#nodes td:first-child:visible').allTextContents()).toEqual([
      'shop-live-0123-001…',
    ]);
    expect(await page.textContent('#nodes caption')).toBe('1 of 400 rows');
  });

  it('leads from a slot or a node to the map, and shows the heaviest slot of a node', async () => {
    const page = await open(await save(REPORTS.analysis(profile, clusterOf(3, LONG_ADDRESSES.hosted))));
    await page.click('#top-keys a:text-is("687")');
    expect(await inspected(page)).toContain('user:01');
    await page.click('h1 a');
    expect(await page.inputValue('#map-node')).toBe(LONG_ADDRESSES.hosted(1));
    expect((await inspected(page)).slice(0, 2)).toEqual([`${HOT_SLOT}`, LONG_ADDRESSES.hosted(1)]);
    await page.selectOption('#map-node', LONG_ADDRESSES.hosted(0));
    expect(await page.inputValue('#map-slot')).toBe('687');
    await page.click('.stats a.slot');
    expect([await page.inputValue('#map-node'), await page.inputValue('#map-slot')]).toEqual([
      '',
      `${HOT_SLOT}`,
    ]);
  });

  it('highlights the node that the list names after Back', async () => {
    const page = await openAnalysis();
    await page.selectOption('#map-node', '10.0.0.2:6379');
    await page.goto('about:blank');
    await page.goBack();
    await page.waitForSelector('#slot-map.live');
    expect(await page.inputValue('#map-node')).toBe('10.0.0.2:6379');
    await expect.poll(() => page.getAttribute('#map-veil', 'd')).toMatch(/^M0 0/);
  });

  it('takes a typed slot as it is typed, and says when there is no such slot', async () => {
    const page = await openAnalysis();
    await page.click('#map-slot', { position: { x: 15, y: 12 } });
    await page.keyboard.type('16384');
    expect(await inspected(page)).toEqual(['16384', '', '', '', '', '', '']);
    expect(await page.isVisible('#map-fault')).toBe(true);
    await page.keyboard.press('Backspace');
    expect((await inspected(page)).slice(0, 2)).toEqual(['1638', '10.0.0.0:6379']);
    expect(await page.isVisible('#map-fault')).toBe(false);
  });

  it('lets a finger hit a circled slot', async () => {
    const page = await openAnalysis({ viewport: { width: 390, height: 800 }, hasTouch: true });
    const { x, y } = await positionOf(page, 687);
    await page.tap('#map', { position: { x: x + 12, y: y + 12 } });
    expect(await page.inputValue('#map-slot')).toBe('687');
  });

  it('copies commands', async () => {
    const permissions = ['clipboard-read', 'clipboard-write'];
    const page = await open(await save(REPORTS.plan(profile, clusterOf(3))), { permissions });
    await page.click('.copy >> nth=-1');
    await page.waitForSelector('.copy:text("Copied")');
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    expect(copied).toBe(await page.textContent('pre >> nth=-1'));
  });

  it('labels the node that passes its limit, among many that are larger', async () => {
    const maxmemory = ['8gb', '10.0.0.7:6379=3600kb'];
    const result = impact(profile, clusterOf(40), { moves: ['0-300=10.0.0.7:6379'], maxmemory });
    const page = await open(await save(result));
    expect(result.overLimit).toEqual([result.nodes[7].id]);
    expect(await page.textContent('#memory .rows a >> nth=0')).toBe('10.0.0.7:6379');
    expect(await page.textContent('#memory td >> nth=0')).toBe('10.0.0.7:6379');
    expect(await page.textContent('#memory .crisp title >> nth=0')).toMatch(
      /\nBefore: .*\nPeak: .*\nAfter: /,
    );
  });

  it('follows a dark theme on screen, and prints light and whole', async () => {
    const page = await open(await save(REPORTS.analysis(profile, clusterOf(100))), { colorScheme: 'dark' });
    const look = () =>
      page.$eval('#nodes .table', (table) => ({
        lightText: Number(/\d+/.exec(getComputedStyle(table).color)) > 128,
        scrolls: table.scrollHeight > table.clientHeight,
      }));
    expect(await look()).toEqual({ lightText: true, scrolls: true });
    await page.emulateMedia({ media: 'print' });
    expect(await look()).toEqual({ lightText: false, scrolls: false });
  });

  it.each([
    ['no sizes', 'a\nb{x}\n', clusterOf(3), ['Keys', 'Owner']],
    ['sizes of 0', 'key,size_in_bytes\na,0\n', clusterOf(3), ['Keys', 'Owner']],
    ['no sizes or topology', 'a\nb\n', undefined, []],
    ['no topology', 'key,size_in_bytes\na,5\n', undefined, ['Bytes', 'Keys']],
    ['no keys', 'key,size_in_bytes\n', clusterOf(3), ['Keys', 'Owner']],
  ])('shows an analysis with %s', async (_, dump, topology, layers) => {
    const page = await open(await save(analyze(await scan(write('few.csv', dump)), topology)));
    expect(await page.locator('.switch label:visible').allTextContents()).toEqual(layers);
    expect(await page.locator('#inputs td').allTextContents()).not.toContain('-');
    expect(
      await page.innerHTML('main').then((html) => html.replace(/data-(slots|tree)="[^"]*"/g, '')),
    ).not.toMatch(/NaN|undefined|Infinity/);
  });

  it('keeps hostile key names text, in tables and in the inspector', async () => {
    const rows = HOSTILE_NAMES.flatMap((name) => [
      [name, 9_000_000],
      [`{${name}}:1`, 100],
    ]);
    const hostile = await profileOf([...ordinaryRows(100), ...rows]);
    const page = await open(await save(REPORTS.analysis(hostile, clusterOf(3))));
    const listed = await page.locator('#top-keys tbody td:first-child').allTextContents();
    for (const name of HOSTILE_NAMES.filter((each) => !HIDDEN.test(each))) {
      await page.fill('#map-slot', `${expectedSlot(name)}`);
      expect(await inspected(page)).toEqual(expect.arrayContaining([name, `{${name}}`]));
      expect(listed).toContain(name);
    }
    expect(await page.textContent('main')).not.toMatch(HIDDEN);
    expect(await page.locator('script, img, main b:not(#tree *)').count()).toBe(1);
    expect(await page.title()).toBe('Cluster analysis · slotscope');
  });

  it('keeps hostile text as text in every part of a document', async () => {
    const text = HOSTILE_NAMES.join(' ');
    const page = await open(write('report.html', toHtml(documentFullOf(text))));
    expect((await page.textContent('html')).split(HOSTILE_NAMES[0])).toHaveLength(19);
    expect((await page.locator('title, header, main').allTextContents()).join()).not.toMatch(HIDDEN);
    expect(await page.locator('script, img, main b:not(#tree *)').count()).toBe(1);
  });
});
