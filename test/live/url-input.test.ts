import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { collect, load, scan } from '../../src/index.ts';
import { expectRefusal, scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';
import { lacks, startCluster, startServer } from '../support/servers.ts';
import { countedByServers, fillStrings } from './reading.ts';
import { commandsDuring, mixedKeys, range, run, tagFor, write } from './support.ts';

const scratch = scratchFolder();
const WAYS = { scan: [], snapshot: ['--via', 'snapshot'], quick: ['--quick'] };
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function certificate() {
  const [cert, key] = [scratch.path('node.crt'), scratch.path('node.key')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=node';
  const args = [
    ...request.split(' '),
    '-addext',
    'subjectAltName=IP:127.0.0.1',
    '-out',
    cert,
    '-keyout',
    key,
  ];
  execFileSync('openssl', args, { stdio: 'ignore' });
  return { ca: cert, cert, key };
}

/** Each rule of the manual's ACL lines. */
const documentedRules = () =>
  [
    ...readFileSync(new URL('../../docs/collect.md', import.meta.url), 'utf8').matchAll(
      /^ACL SETUSER \S+ (.*)$/gm,
    ),
  ]
    .flatMap(([, rules]) => rules.split(' '))
    .map((rule) => rule.replace('>PASSWORD', '>hunter2'));

describe.for(['redis-7.2', 'redis-7.4', 'redis-8.8', 'valkey-9.1'])('%s', (build) => {
  describe.skipIf(lacks(build))('with TLS and the documented ACL', () => {
    let cluster, expected, tls;
    beforeAll(async () => {
      tls = certificate();
      cluster = await startCluster(build, { primaries: 2, replicas: 1, password: 'admin', tls });
      // More than --quick measures on a shard.
      await fillStrings(cluster, 50_000);
      await write(cluster, [...mixedKeys([0, 9000]), ['HSET', 'fields', 'a', 1]]);
      if (build !== 'redis-7.2') await write(cluster, [['HEXPIRE', 'fields', 9000, 'FIELDS', 1, 'a']]);
      for (const { client } of cluster.nodes)
        await client.call('ACL', 'SETUSER', 'ops', ...documentedRules());
      expected = await countedByServers(cluster);
    });
    afterAll(() => cluster?.stop());

    test.for(Object.keys(WAYS))('%s equals COUNTKEYSINSLOT, and only reads', async (way) => {
      let analysis;
      const commands = await commandsDuring(cluster, async () => {
        analysis = await slotscopeJson(
          ['analyze', cluster.url, '--cacert', tls.ca, '--user', 'ops', ...WAYS[way]],
          {
            env: { SLOTSCOPE_PASSWORD: 'hunter2' },
          },
        );
      });
      expect(analysis.slots.keys).toEqual(expected);
      expect(analysis.nodes.map(({ id }) => id).sort()).toEqual(cluster.primaries.map(({ id }) => id).sort());
      expect(analysis.warnings.map(({ code }) => code)).toEqual(way === 'quick' ? ['estimated'] : []);
      expect(commands).toContain({ scan: 'scan', snapshot: 'sync', quick: 'randomkey' }[way]);
      for (const { client } of cluster.primaries)
        expect(await client.info('commandstats')).not.toMatch(/cmdstat_(?:sync|scan|randomkey):/);
    });
  });
});

describe.skipIf(lacks('system'))('a URL as an input', () => {
  let cluster;
  const secrets = range(1, 9000).map((number) => [
    'SET',
    `secret:{acme}:${number}`,
    'x'.repeat(1000),
    'EX',
    9000,
  ]);
  beforeAll(async () => {
    cluster = await startCluster('system', { primaries: 2, config: { maxmemory: '200mb' } });
    await fillStrings(cluster, 60_000);
    await write(cluster, secrets);
  });
  afterAll(() => cluster?.stop());

  test.for(['scan', 'snapshot'])('takes filters and groups by %s', async (via) => {
    const flags = ['--via', via, '--exclude', 'user:*', '--group', 'secret:(*):*'];
    const { totals, groups, filter } = await slotscopeJson(['analyze', cluster.url, ...flags]);
    expect([totals.keys, filter.leftOut.keys]).toEqual([9000, 60_000]);
    expect(groups).toMatchObject([{ name: '{acme}', keys: 9000, withoutTtl: { keys: 0 } }]);
    const [{ address, client }] = cluster.primaries;
    const { stdout } = await slotscope(['keys', cluster.url, '--via', via, '--owner', address]);
    const listed = stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(listed).toHaveLength(await client.dbsize());
    expect(new Set(await client.keys('*')).difference(new Set(listed)).size).toBe(0);
  });

  test('has idle times', async () => {
    const keysIdleFor = async (idle) => sum((await scan(cluster.url, { idle })).slots.keys);
    expect([await keysIdleFor(0), await keysIdleFor(86_400)]).toEqual([69_000, 0]);
  });

  test('gives the same at any pace', async () => {
    const [paced, fast] = [await scan(cluster.url), await scan(cluster.url, { rate: 0 })];
    expect(fast.slots).toEqual(paced.slots);
  });

  test('--quick comes near, says so, can be saved, and makes no plan', async () => {
    const [exact, out] = [await slotscopeJson(['analyze', cluster.url]), scratch.path('quick.profile')];
    expect((await slotscope(['collect', cluster.url, '--quick', '-o', out])).stdout).toContain('about');
    const quick = await slotscopeJson(['analyze', out]);
    expect(quick.sampledKeys).toBeLessThan(40_000);
    quick.nodes.forEach(({ bytes }, at) => expect(bytes / exact.nodes[at].bytes).toBeCloseTo(1, 0.5));
    expect(quick.topTags[0].tag).toBe('acme');
    expect(quick.topTags[0].bytes / exact.topTags[0].bytes).toBeCloseTo(1, 0.5);
    expect((await slotscope(['analyze', out])).stdout).toContain('From a sample');
    for (const input of [[out], [cluster.url, '--quick']])
      await expectRefusal(['plan', ...input], /--quick only estimates/);
    await expectRefusal(['keys', cluster.url, '--quick'], /needs every key/);
  });

  test('works in the other commands', async () => {
    const out = scratch.path('old.profile');
    await slotscope(['collect', cluster.url, '-o', out]);
    expect((await slotscopeJson(['plan', cluster.url, '--add', '1', '--rate', '0'])).nodes).toHaveLength(3);
    expect((await slotscopeJson(['diff', out, cluster.url, '--rate', '0'])).totals.after.keys).toBe(69_000);
    const { nodes } = await slotscopeJson(['capacity', cluster.url, '--since', out, '--interval', '7d']);
    expect(nodes.map(({ maxmemory }) => maxmemory)).toEqual([200 << 20, 200 << 20]);
    await expectRefusal(['plan', cluster.url, '--nodes', '3'], /in place of the real one/);
  });

  test.for(Object.keys(WAYS))('--redact hides the names from a %s', async (way) => {
    const { status, stdout, stderr } = await slotscope([
      'analyze',
      cluster.url,
      '--redact',
      '-f',
      'html',
      ...WAYS[way],
    ]);
    expect(status).toBe(0);
    expect(stdout + stderr).not.toMatch(/secret|acme/);
  });

  test('suggests a snapshot before a long scan', async () => {
    const onAdvice = (message) => {
      throw new Error(message);
    };
    await expect(collect(cluster.url, { rate: 100, onAdvice })).rejects.toThrow(/minutes.*--via snapshot/);
  });

  test('adds up several servers', async () => {
    const servers = [await startServer('system'), await startServer('system')];
    for (const [at, { client, stop }] of servers.entries()) {
      onTestFinished(stop);
      await run(client, mixedKeys([at]));
    }
    const { profile } = await load(
      servers.map(({ url }) => url),
      { nodes: 3 },
    );
    expect([...profile.slots.keys.subarray(0, 3)]).toEqual([4, 4, 0]);
  });

  test('takes a snapshot that the server writes to its disk first', async () => {
    const { client, url, stop } = await startServer('system', { config: { 'repl-diskless-sync': 'no' } });
    onTestFinished(stop);
    await client.set(`${tagFor(7)}a`, 1);
    expect((await scan(url, { via: 'snapshot' })).slots.keys[7]).toBe(1);
  });
});

test('a password is not shown when the URL lacks its scheme', async () => {
  const { status, stderr } = await slotscope(['analyze', 'ann:hunter2@127.0.0.1:1']);
  expect(status).toBe(2);
  expect(stderr).toContain('redis://');
  expect(stderr).not.toContain('hunter2');
});
