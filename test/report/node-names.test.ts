import { expect, test } from 'vitest';
import { render, scan } from '../../src/index.ts';
import { nodeNamesOf } from '../../src/report/node-names.ts';
import { scratchFolder } from '../support/cli.ts';
import { clusterOf, dumpOf, LONG_ADDRESSES, ordinaryRows, REPORTS } from './cluster.ts';

const { write } = scratchFolder();

test.each([
  [
    ['192.168.100.101:16379', '192.168.100.102:16379'],
    ['192.168.100.101:16379', '192.168.100.102:16379'],
  ],
  [
    ['redis-1.redis.shop.svc.cluster.local:6379', 'redis-10.redis.shop.svc.cluster.local:6379', 'new-1'],
    ['redis-1…', 'redis-10…', 'new-1'],
  ],
  [
    ['cache.production.example.com:7000', 'cache.production.example.com:7001'],
    ['cache…:7000', 'cache…:7001'],
  ],
  [
    ['2001:db8:85a3:8d3:1319:8a2e::1:6379', '2001:db8:85a3:8d3:1319:8a2e::2:6379'],
    ['…1:6379', '…2:6379'],
  ],
  [
    [
      'session-cache-production-0001-001.k3x9.example:6379',
      'session-cache-production-0002-001.k3x9.example:6379',
    ],
    ['…0001-001…', '…0002-001…'],
  ],
  [
    ['cache-of-the-shop.example.com:6379', 'queue-of-the-shop.example.org:6379'],
    ['cache-of-the-shop.example.com:6379', 'queue-of-the-shop.example.org:6379'],
  ],
])('%j are written %j', (addresses, expected) => {
  expect(addresses.map(nodeNamesOf(addresses).shorten)).toEqual(expected);
});

test('a host is shortened as its nodes are, and the value of a flag is not', () => {
  const [first, second] = [0, 1].map(LONG_ADDRESSES.hosted);
  const { shorten } = nodeNamesOf([first, second]);
  expect(shorten(`On ${first.replace(':6379', '')}: use --remove ${second}, not ${first}.`)).toBe(
    `On shop-live-0001-001…: use --remove ${second}, not shop-live-0001-001….`,
  );
});

test('prose has short names and a note, while keys, commands, JSON and CSV have full ones', async () => {
  const [first, second] = [0, 1].map(LONG_ADDRESSES.hosted);
  const profile = await scan(write('keys.csv', dumpOf([...ordinaryRows(3000), [second, 1 << 20]])));
  const topology = clusterOf(3, LONG_ADDRESSES.hosted);
  const analysis = REPORTS.analysis(profile, topology);
  for (const format of ['text', 'markdown']) {
    const report = (await render(analysis, { format, width: 200 })).replaceAll(/[\s`]+/g, ' ');
    expect(report).toMatch(/shop-live-000\d-001… holds/);
    expect(report).toContain(`shop-live-0001-001… is ${first}`);
    expect(report).toContain(`key ${second}`);
  }
  for (const format of ['json', 'csv']) expect(await render(analysis, { format })).not.toContain('…');
  const commands = (await render(REPORTS.plan(profile, topology), { format: 'markdown' })).match(
    /```sh[^]*?```/g,
  );
  expect(commands.join()).toContain(first);
  expect(commands.join()).not.toContain('…');
});
