import { execFileSync, spawnSync } from 'node:child_process';
import { beforeAll, describe, expect, test } from 'vitest';
import { capacity, diff, formatTopology, lookUpKeys, render, scan, split, traffic } from '../../src/index.ts';
import { tenantKeyspace, toCsv } from '../profile/keyspace.ts';
import { fixture, scratchFolder } from '../support/cli.ts';
import { logOf } from '../traffic/support.ts';
import { lacksBrowser, useBrowser } from './browser.ts';
import { clusterOf, LONG_ADDRESSES, REPORTS } from './cluster.ts';
import { findLayoutFaults } from './layout-faults.ts';

const { write, path } = scratchFolder();
/** A4 less its margins, in pixels. */
const PAPER = 688;
const lacksPdfReader = spawnSync('pdftotext', ['-v']).error && process.env.CI !== 'true';

const large = (key, bytes) => ({ key, bytes, type: 'hash', expires: false });
const KEYS = [
  ...tenantKeyspace(2, 30_000, 300).map((row) => ({ ...row, bytes: row.bytes * 700 })),
  large(`report:{quarterly-revenue-by-region}:${'very-long-segment/'.repeat(12)}`, 900 << 20),
  large('用户的购买历史记录用户的购买历史记录:排行榜:全部时间', 400 << 20),
];
const LOG = logOf([
  ...KEYS.slice(-3000).map(({ key }) => ['get', key]),
  ...KEYS.slice(0, 900).map(({ key }, at) =>
    at % 9 ? ['hgetall', KEYS.at(-2).key] : ['mget', key, 'other'],
  ),
]);

// No test cluster can have these addresses, so the results of the two commands that need one are written out.
const collectionOf = ({ primaries }) => ({
  kind: 'collect',
  standalone: false,
  totals: { keys: 12e6 * primaries.length, bytes: 7e9 * primaries.length },
  shards: primaries.map(({ id, address }) => ({
    id,
    address,
    replica: address.replace(':6379', ':6380'),
    server: { family: 'redis', version: '8.8.0' },
    via: 'scan',
    slots: 409,
    keys: 12e6,
    bytes: 7e9,
    usedMemory: 8e9,
    maxmemory: 16e9,
  })),
  warnings: [],
});

function dryRunOf({ primaries }) {
  const [from, ...targets] = primaries.map(({ id, address }) => ({ name: id, id, address }));
  const moves = targets.map((to, at) => {
    const slots = [[10_000 + 4 * at, 10_001 + 4 * at]];
    return { from, to, slots, remaining: slots, keys: 120_000, memory: 9e7 };
  });
  return {
    kind: 'apply',
    executed: false,
    method: 'legacy',
    moves,
    targets: targets.map((node) => ({ ...node, usedMemory: 8e9, peakMemory: 9e9, limit: 16e9 })),
    emptied: [from],
    joined: [],
    forgotten: [],
    verifiedNodes: 0,
    warnings: [],
  };
}

describe.skipIf(lacksBrowser)('in Chromium', () => {
  const open = useBrowser();
  let profile, older;
  beforeAll(async () => {
    const options = { groups: ['tenant:(*):*'] };
    profile = await scan(write('nightly-export-of-the-production-cluster.csv', toCsv(KEYS)), options);
    older = await scan(write('older.csv', toCsv(KEYS.slice(0, 27_000))), options);
  });
  const PAGES = {
    ...REPORTS,
    diff: (newer, topology) => diff(older, newer, topology),
    'capacity with a history and zones': (newer, topology) =>
      capacity(newer, topology, {
        maxmemory: `${Math.ceil(16_000 / topology.primaries.length)}mb`,
        history: [{ profile: older, ageDays: 130 }],
        placement: topology.primaries.map(({ address }, at) => ({
          node: address,
          zone: `europe-west1-${'abc'[at % 3]}`,
        })),
      }),
    traffic: (_, topology) =>
      traffic(write('monitor.log', LOG), { topology: write('nodes.txt', formatTopology(topology)) }),
    split: (_, topology) =>
      split(fixture('snapshot/redis72-lfu.rdb'), {
        topology: write('nodes.txt', formatTopology(topology)),
        into: path(`split-${topology.primaries.length}`),
      }),
    collect: (_, topology) => collectionOf(topology),
    apply: (_, topology) => dryRunOf(topology),
    slot: (_, topology) =>
      lookUpKeys(
        KEYS.slice(-30).map(({ key }) => key),
        topology,
      ),
  };
  const pageOf = async (kind, topology, options = {}) => {
    const result = await PAGES[kind](profile, topology);
    return open(write('page.html', await render(result, { format: 'html' })), options);
  };

  describe.each(Object.keys(PAGES))('the page of %s', (kind) => {
    test.each([
      [3, 'unrelated'],
      [40, 'ipv6'],
      [400, 'hosted'],
    ])('fits a phone, a desktop and paper, with %i primaries and %s names', async (primaries, names) => {
      const page = await pageOf(kind, clusterOf(primaries, LONG_ADDRESSES[names]));
      const faults = {};
      for (const [width, media] of [
        [390, 'screen'],
        [1280, 'screen'],
        [PAPER, 'print'],
      ]) {
        await page.setViewportSize({ width, height: 900 });
        await page.emulateMedia({ media });
        // A resize is handled before the next frame.
        await page.evaluate(() => new Promise(requestAnimationFrame));
        faults[width] = await page.evaluate(findLayoutFaults);
      }
      expect(await page.innerText('main')).not.toMatch(/NaN|undefined|Infinity/);
      expect(faults).toEqual({ 390: [], 1280: [], [PAPER]: [] });
    });
  });

  test('each of the many layers of the traffic map can be shown, though its rates are fractions', async () => {
    const slow = write('slow.log', `${LOG}1800003600.000000 [0 10.0.0.9:50000] "set" "a" "1"\n`);
    const page = await open(
      write('page.html', await render(await traffic(slow, { nodes: 3 }), { format: 'html' })),
    );
    const switches = await page.locator('.switch label').all();
    expect(switches.length).toBeGreaterThan(3);
    for (const [index, label] of switches.entries()) {
      await label.click();
      expect(await page.locator(`.panel .layer-${index} li:visible`).count()).toBeGreaterThan(1);
    }
  });

  test('the check notices text that is cut, written over or too wide', async () => {
    const page = await pageOf('analysis', clusterOf(3), {
      viewport: { width: 390, height: 900 },
      bypassCSP: true,
    });
    await page.addStyleTag({
      content: '.tick { font-size: 40px } .treemap strong { font-size: 60px } h1 { width: 600px }',
    });
    const faults = (await page.evaluate(findLayoutFaults)).join('\n');
    expect(faults).toMatch(/the page is \d+ px wide/);
    expect(faults).toMatch(/runs out of its svg/);
    await page.addStyleTag({
      content: '.treemap, #slot-map, .plot { display: none !important } .stats dd { margin-top: -20px }',
    });
    expect((await page.evaluate(findLayoutFaults)).join('\n')).toMatch(/"Keys" overlaps "30,002"/);
  });

  test.skipIf(lacksPdfReader)('a printed table has its headings on every sheet', async () => {
    const page = await pageOf('analysis', clusterOf(400));
    await page.pdf({ path: path('page.pdf'), format: 'A4' });
    const sheets = execFileSync('pdftotext', ['-layout', path('page.pdf'), '-'], { encoding: 'utf8' }).split(
      '\f',
    );
    const ofNodes = sheets.filter((sheet) => /^\s*10\.0\.\d+\.\d+:6379 +[\d.]+x +\d+ /m.test(sheet));
    expect(ofNodes.length).toBeGreaterThan(3);
    for (const sheet of ofNodes) expect(sheet).toMatch(/Primary +Share +Slots +Keys/);
  });
});
