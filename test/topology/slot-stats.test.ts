import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseSlotStats, parseTopology, readSlotStats } from '../../src/index.ts';
import { fixture, scratchFolder } from '../support/cli.ts';

const { write } = scratchFolder();
const RAW = fixture('topology/redis-8.8.healthy.slotstats-top-raw.txt');
const JSON_FORM = fixture('topology/redis-8.8.healthy.slotstats-top-resp3.json');
const reply = (slot, cpu) =>
  `[[${slot},{"key-count":1,"cpu-usec":${cpu},"network-bytes-in":2,"network-bytes-out":3}]]\n`;

test('reads CPU time, and network bytes in and out together', async () => {
  const entries = JSON.parse(readFileSync(JSON_FORM, 'utf8'));
  const traffic = await readSlotStats([RAW]);
  expect(traffic.cpuMicroseconds[3443]).toBe(150);
  for (const [slot, metrics] of entries) {
    expect(traffic.networkBytes[slot]).toBe(metrics['network-bytes-in'] + metrics['network-bytes-out']);
  }
  expect(await readSlotStats([JSON_FORM])).toEqual(traffic);
});

test('joins several nodes, in one file or many', async () => {
  const traffic = parseSlotStats(`${reply(0, 10)}[]\n${reply(1, 20)}`, parseTopology('a 0-1'));
  expect(traffic.cpuMicroseconds.slice(0, 3)).toEqual(Float64Array.of(10, 20, 0));
  expect(await readSlotStats([write('a', reply(0, 10)), write('b', reply(1, 20))])).toEqual(traffic);
});

test.each([
  [reply(0, 1) + reply(0, 1), /slot 0 has figures already/],
  ['0\nkey-count\n5\n', /line 1: .*cluster-slot-stats-enabled/],
  ['0\nkey-count\n5\ncpu-usec', /line 4: .*cut short/],
  [reply(16384, 1), /not a slot/],
  ["ERR unknown subcommand 'slot-stats'.", /error from the server/],
  ['a 0-1', /not the output of CLUSTER SLOT-STATS/],
  [reply(0, 1), /lacks 1 slot of a/],
  ['', /holds no figures/],
])('refuses %j', (text, message) => {
  expect(() => parseSlotStats(text, parseTopology('a 0-1'))).toThrow(message);
});
