import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { apply, collect, fetchTopology } from '../../src/index.ts';
import { loadTopology } from '../../src/load.ts';
import { scratchFolder, slotscope } from '../support/cli.ts';
import { lacks, startCluster, startServer } from '../support/servers.ts';
import {
  certificate,
  contents,
  expectOwner,
  expectSameContents,
  mixedKeys,
  ownCluster,
  planFor,
  range,
  write,
} from './support.ts';

const scratch = scratchFolder();
const PASSWORD = 'hunter2 /@#%';
const withLogin = (url, login) => url.replace('://', `://${login}@`);

describe.for(['system', 'redis-8.8', 'valkey-9.1'])('%s', (build) => {
  test.skipIf(lacks(build))(
    'collects and applies over TLS with a password from the environment',
    async () => {
      const tls = certificate(scratch, build, 'IP:127.0.0.1');
      const cluster = await ownCluster(build, { primaries: 2, password: PASSWORD, tls });
      const [a, b] = cluster.primaries;
      await write(cluster, mixedKeys(range(0, 4)));
      const before = await contents(cluster, range(0, 4));
      const plan = scratch.write(`${build}.json`, JSON.stringify(await planFor(cluster, [[a, b, 0, 4]])));
      const out = scratch.path(`${build}.profile`);

      const collected = await slotscope(['collect', cluster.url, '--out', out, '--cacert', tls.ca], {
        env: { REDISCLI_AUTH: PASSWORD, DEBUG: '*' },
      });
      expect(collected.stdout, collected.stderr).toContain('Read 20 keys');
      const applied = await slotscope(
        ['apply', plan, '--cluster', cluster.url, '--cacert', tls.ca, '--execute'],
        { env: { SLOTSCOPE_PASSWORD: PASSWORD } },
      );
      expect(applied.stdout, applied.stderr).toMatch(build === 'system' ? /MIGRATE/ : /atomic/);
      await expectOwner(cluster, range(0, 4), b);
      expectSameContents(await contents(cluster, range(0, 4)), before);
      const saved = [out, `${out}.nodes.txt`].map((path) => readFileSync(path, 'latin1'));
      expect(JSON.stringify([collected, applied, saved])).not.toContain('hunter2');
    },
  );
});

describe.skipIf(lacks('system'))('TLS', () => {
  test('checks the authority and the name, and offers a client certificate', async () => {
    const tls = certificate(scratch, 'named', 'DNS:localhost');
    const cluster = await ownCluster('system', { primaries: 2, tls });
    const named = cluster.url.replace('127.0.0.1', 'localhost');
    await expect(fetchTopology(named)).rejects.toMatchObject({ code: 'tls-failed', exitCode: 3 });
    await expect(fetchTopology(cluster.url, { tls })).rejects.toMatchObject({ code: 'tls-failed' });
    await expect(fetchTopology(named.replace('rediss', 'redis'))).rejects.toThrow(/rediss:\/\//);

    for (const { client } of cluster.nodes) await client.config('SET', 'tls-auth-clients', 'yes');
    await expect(fetchTopology(named, { tls: { ca: tls.ca } })).rejects.toMatchObject({ exitCode: 3 });
    // The second node announces only its address, which the certificate lacks.
    expect((await collect(named, { tls })).summary.shards).toHaveLength(2);
    await expect(fetchTopology(named, { tls: { ...tls, key: tls.cert } })).rejects.toMatchObject({
      code: 'bad-tls',
    });
    await expect(fetchTopology(named.replace('rediss', 'redis'), { tls })).rejects.toMatchObject({
      code: 'bad-tls',
    });
  });
});

describe.skipIf(lacks('system'))('ACL users', () => {
  let cluster;
  beforeAll(async () => {
    cluster = await startCluster('system', { primaries: 2, password: PASSWORD });
    await write(cluster, mixedKeys([1, 2, 16000]));
  });
  afterAll(() => cluster?.stop());

  async function user(rules) {
    for (const { client } of cluster.nodes)
      await client.call('ACL', 'SETUSER', 'ops', 'reset', 'on', '>hunter2-ops', ...rules.split(' '));
    return withLogin(cluster.url, 'ops:hunter2-ops');
  }
  const documentedRules = (page) =>
    /^ACL SETUSER \S+ on \S+ (.*)$/m.exec(
      readFileSync(new URL(`../../docs/${page}.md`, import.meta.url), 'utf8'),
    )[1];
  // Redis 7.0 refuses rules for subcommands that it does not have.
  const forRedis7 = (rules) => rules.replace(/ \+(?:cluster\|slot-stats|client\|no-touch)\b/g, '');

  test('the rules in the manual are enough', async () => {
    const { profile } = await collect(await user(forRedis7(documentedRules('collect'))));
    expect(profile.warnings).toEqual([]);
  });

  test('a password may be escaped in the URL, or given apart', async () => {
    await fetchTopology(withLogin(cluster.url, `:${encodeURIComponent(PASSWORD)}`));
    expect(
      (await fetchTopology(cluster.url, { user: 'default', password: PASSWORD })).primaries,
    ).toHaveLength(2);
  });

  test('a missing or wrong password is named as such', async () => {
    await expect(fetchTopology(cluster.url)).rejects.toThrow(/wants a password/);
    const { status, stderr } = await slotscope([
      'collect',
      withLogin(cluster.url, 'nobody:hunter3'),
      '-o',
      scratch.path('none'),
    ]);
    expect({ status, stderr }).toEqual({
      status: 3,
      stderr: `slotscope: ${cluster.nodes[0].address} refused the user or password. Check both.\n`,
    });
  });

  test('collect says what forbidden commands leave out', async () => {
    const { profile, summary } = await collect(await user('~* +scan +select +cluster|nodes'));
    expect(summary.totals).toEqual({ keys: 12, bytes: null });
    const missing = profile.warnings.map(({ message }) => /needs (.*)\./.exec(message)[1]);
    expect(missing).toEqual(['+memory|usage', '+type', '+pttl', '+info', '+cluster|countkeysinslot']);
  });

  test('collect fails rather than count only some keys', async () => {
    await expect(collect(await user('~* +@all -scan'))).rejects.toThrow(/forbids SCAN\. Grant \+scan/);
    await expect(collect(await user('~*plain +@all'))).rejects.toThrow(/from some keys/);
  });
});

describe.skipIf(lacks('valkey-9.1'))('Valkey without primaryauth', () => {
  test('falls back on MIGRATE, which can be given the password', async () => {
    const cluster = await ownCluster('valkey-9.1', {
      primaries: 2,
      password: PASSWORD,
      config: { masterauth: '' },
    });
    const [a, b] = cluster.primaries;
    await write(cluster, mixedKeys([1]));
    const result = await apply(await planFor(cluster, [[a, b, 1, 1]]), cluster.url, {
      execute: true,
      password: PASSWORD,
    });
    expect(result).toMatchObject({ method: 'legacy', warnings: [{ code: 'legacy-migration' }] });
  });
});

describe.skipIf(lacks('system'))('no credential is shown', () => {
  test('by a server that quotes the arguments of a command it does not know', async () => {
    const config = { include: scratch.write('rename.conf', 'rename-command MIGRATE ""\n') };
    const cluster = await ownCluster('system', { primaries: 2, password: PASSWORD, config });
    const [a, b] = cluster.primaries;
    await write(cluster, mixedKeys([1]));
    const failure = apply(await planFor(cluster, [[a, b, 1, 1]]), cluster.url, {
      execute: true,
      password: PASSWORD,
    });
    await expect(failure).rejects.toThrow(
      /^\S+ does not offer MIGRATE\. Undo any rename-command[^']*'s own resharding\. This run has moved nothing\.$/,
    );
  });

  test('nor is one a bar to a server that has none', async () => {
    const server = await startServer('system');
    onTestFinished(server.stop);
    expect((await fetchTopology(server.url, { password: PASSWORD })).primaries).toHaveLength(1);
  });
});

test.for([
  'redis://:hunter2/x@127.0.0.1:1',
  'redis://:hunter2#x@127.0.0.1:1',
  'redis://127.0.0.1:1?hunter2@127.0.0.1:1',
  'redis://:hunter2%@127.0.0.1:1',
  'redis://:hunter2@127.0.0.1:port',
  'redis://:hunter2@',
  'redis:/:hunter2@127.0.0.1:1',
  'http://:hunter2@127.0.0.1:1',
])('the malformed URL %s is refused and not repeated', async (url) => {
  const refusal = { code: 'bad-url', exitCode: 2, message: expect.not.stringContaining('hunter2') };
  await expect(collect(url)).rejects.toMatchObject(refusal);
  await expect(loadTopology({ topology: url })).rejects.toMatchObject(refusal);
});
