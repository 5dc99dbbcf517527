import { closeSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scan } from '../../../dist/index.js';
import { expectedHistogram, expectedSlot } from '../../support/oracle.ts';
import { lacks, startServer } from '../../support/servers.ts';
import { workload } from './workload.ts';

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

async function started(build, config) {
  const server = await startServer(build, { config });
  onTestFinished(server.stop);
  return { client: server.client, dump: join(server.folder, 'dump.rdb') };
}

async function ask(client, commands) {
  const replies = await client.pipeline(commands.map((command) => ['call', ...command])).exec();
  return replies.map(([, reply]) => reply);
}

/** The figures in docs/accuracy.md. */
function errorsByType(keys) {
  const types = [...new Set(keys.map(({ type }) => type))].sort((a, b) => a.localeCompare(b));
  return types.map((type) => {
    const ofType = keys.filter((key) => key.type === type);
    return {
      type,
      total: sum(ofType, (key) => key.estimate) / sum(ofType, (key) => key.usage) - 1,
      exact: sum(ofType, (key) => Number(key.estimate === key.usage)) / ofType.length,
      worst: Math.max(...ofType.map((key) => Math.abs(key.estimate / key.usage - 1))),
    };
  });
}

describe.each(['redis-7.2', 'redis-7.4', 'redis-8.8', 'valkey-9.1'])('%s', (build) => {
  test.skipIf(lacks(build))('reports for each key what its snapshot gives', async () => {
    const { client, dump } = await started(build, { 'enable-debug-command': 'local' });
    await ask(client, [...workload(), ['DEBUG', 'RELOAD']]);
    const names = await client.keys('*');
    const askEach = (command) => ask(client, names.map(command));
    const usages = await askEach((name) => ['MEMORY', 'USAGE', name, 'SAMPLES', 0]);
    const types = await askEach((name) => ['TYPE', name]);
    const lives = await askEach((name) => ['PTTL', name]);
    const objects = await askEach((name) => ['DEBUG', 'OBJECT', name]);

    const { slots, sources, warnings } = await scan(dump);
    const perKey = (column) => names.map((name) => column[expectedSlot(name)]);
    expect([sources[0].keys, warnings]).toEqual([names.length, []]);
    expect(perKey(slots.keys)).toEqual(names.map(() => 1));
    expect(perKey(slots.expiringKeys)).toEqual(lives.map((life) => Number(life > 0)));

    const keys = perKey(slots.bytes).map((estimate, index) => ({
      estimate,
      usage: usages[index],
      type: types[index],
    }));
    const errors = errorsByType(keys);
    if (process.env.PRINT_ERRORS) console.info(JSON.stringify({ ...sources[0].server, errors }));
    for (const { type, total, exact } of errors) {
      expect(Math.abs(total), type).toBeLessThan(type === 'stream' ? 0.03 : 0.01);
      expect(exact, type).toBeGreaterThan(type === 'string' || type === 'list' ? 0.98 : 0.3);
    }
    const serialized = sum(objects, (text) => Number(/serializedlength:(\d+)/.exec(text)[1]));
    expect(sum(perKey(slots.serializedBytes), Number) / serialized).toBeCloseTo(1, 2);
  });
});

test.skipIf(lacks('system'))(
  'a large file is walked on several threads, and its checksum misses nothing',
  async () => {
    const [count, size] = [200_000, 200_000_000];
    const { client, dump } = await started('system', { rdbcompression: 'no' });
    const fill = `for i = 1, ${count} do redis.call('SET', 'key:' .. i, string.rep('v', ${size / count})) end`;
    await ask(client, [['EVAL', fill, 0], ['SAVE']]);
    const shared = await scan(dump, { threads: 2 });
    const keys = Array.from({ length: count }, (_, index) => ({ key: `key:${index + 1}` }));
    expect([...shared.slots.keys]).toEqual([...expectedHistogram(keys).keys]);
    expect((await scan(dump, { threads: 1 })).sources).toEqual(shared.sources);

    const file = openSync(dump, 'r+');
    onTestFinished(() => closeSync(file));
    const saved = readFileSync(dump);
    for (const near of [1e6, 0.6 * size, size]) {
      const offset = saved.indexOf('vvv', near);
      writeSync(file, 'w', offset);
      await expect(scan(dump, { threads: 2 })).rejects.toThrow(/bad checksum/);
      writeSync(file, 'v', offset);
    }
  },
);
