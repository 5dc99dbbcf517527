// Targets that cannot hold or serve a source's keys, and users or addresses with which a move cannot work.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { apply } from '../../src/index.ts';
import { fixture, scratchFolder } from '../support/cli.ts';
import { eventually, joinNode, lacks } from '../support/servers.ts';
import {
  BUILDS,
  certificate,
  contents,
  expectOwner,
  expectSameContents,
  faultyLink,
  infoField,
  mixedKeys,
  ownCluster,
  planFor,
  range,
  tagFor,
  write,
} from './support.ts';

const scratch = scratchFolder();
const execute = { execute: true };
const SLOTS = range(0, 9);
const renaming = (command) => ({
  include: scratch.write(`${command}.conf`, `rename-command ${command} ""\n`),
});

/** One primary with keys, an empty one that is set up in its own way, and a plan to move the keys there. */
async function pair(build, sourceOptions = {}, targetOptions = sourceOptions, targetBuild = build) {
  const cluster = await ownCluster(build, { primaries: 1, ...sourceOptions });
  const [a, b] = [cluster.primaries[0], await joinNode(cluster, targetBuild, targetOptions)];
  await write(cluster, mixedKeys(SLOTS));
  const plan = await planFor(cluster, [[a, b, 0, 9]]);
  const expectRefused = async (code, options = {}) => {
    for (const execute of [false, true])
      await expect(apply(plan, cluster.url, { execute, ...options })).rejects.toMatchObject({
        code,
        exitCode: 3,
      });
    await expectOwner(cluster, SLOTS, a);
  };
  const expectMoved = async (options = {}, url = cluster.url) => {
    const dry = await apply(plan, url, options);
    const result = await apply(plan, url, { ...execute, ...options });
    expect(result.method).toBe(dry.method);
    await expectOwner(cluster, SLOTS, b);
    expect(await b.client.dbsize()).toBe(40);
    return result;
  };
  return { cluster, a, b, plan, expectRefused, expectMoved };
}

describe('mixed versions', () => {
  for (const [from, to, works] of [
    ['redis-7.4', 'redis-7.2', false],
    ['redis-8.8', 'redis-7.4', false],
    ['redis-7.4', 'valkey-9.1', false],
    ['valkey-9.1', 'redis-7.2', false],
    ['redis-6.2', 'redis-7.4', true],
    ['redis-7.4', 'redis-8.8', true],
    ['redis-7.2', 'valkey-9.1', true],
  ]) {
    test.skipIf(lacks(from) || lacks(to))(`${from} to ${to} ${works ? 'works' : 'is refused'}`, async () => {
      const { a, b, expectRefused, expectMoved } = await pair(from, {}, {}, to);
      if (works) return expectMoved();
      await expectRefused('incompatible-version');
      const key = `${tagFor(0)}plain`;
      await b.client.call('CLUSTER', 'SETSLOT', 0, 'IMPORTING', a.id);
      await expect(a.client.call('MIGRATE', b.host, b.port, key, 0, 60_000, 'COPY')).rejects.toThrow(
        /payload version/,
      );
    });
  }
});

test.skipIf(lacks('redis-7.2') || lacks('redis-8.8'))(
  'a drained node does not follow a release whose snapshots it cannot load',
  async () => {
    const { cluster, a, b } = await pair('redis-7.2', {}, {}, 'redis-8.8');
    await apply(await planFor(cluster, [[a, b, 0, 16383]]), cluster.url, execute);
    expect([await infoField(a, 'role'), await infoField(b, 'sync_full')]).toEqual(['master', '0']);
    expect(await b.client.dbsize()).toBe(40);
  },
);

describe('modules', () => {
  const path = scratch.path('tiny.so');
  beforeAll(
    () => void execFileSync('cc', ['-shared', '-fPIC', '-nostdlib', '-o', path, fixture('live/module.c')]),
  );
  const loaded = { config: { loadmodule: path } };

  for (const build of BUILDS) {
    test.skipIf(lacks(build))(`${build}: a target that lacks one is refused`, async () => {
      await (await pair(build, loaded, {})).expectRefused('missing-module');
    });
  }

  test.skipIf(lacks('valkey-9.1'))(
    'one that has not opted in to atomic migration means MIGRATE',
    async () => {
      const { warnings } = await (await pair('valkey-9.1', loaded)).expectMoved();
      expect(warnings).toMatchObject([{ message: expect.stringContaining('module tiny') }]);
    },
  );

  test.skipIf(lacks('redis-8.8'))('a command that an import skips is never passed over', async () => {
    const config = {
      include: scratch.write('touch.conf', `loadmodule ${path} yes\n`),
      'rdb-key-save-delay': 20_000,
    };
    const { cluster, a, b, plan } = await pair('redis-8.8', { config }, loaded);
    let ended = false;
    const outcome = apply(plan, cluster.url, execute)
      .catch((error) => error)
      .finally(() => (ended = true));
    // Once the slot has moved, the source redirects it.
    while (!ended) await a.client.call('TINY.TOUCH', `${tagFor(0)}plain`).catch(() => outcome);
    expect(Number(await infoField(b, 'unexpected_error_replies'))).toBeGreaterThan(0);
    // The task is either cancelled in time, and MIGRATE takes over, or it has finished between two looks.
    const { code, method, message } = await outcome;
    expect(code ? `${code} ${message}` : method).toMatch(/^legacy$|^keys-lost .*imported slots 0-9/);
  });
});

describe.for(['redis-8.8', 'valkey-9.1'])('%s', (build) => {
  test.skipIf(lacks(build))('a target without RESTORE gets its keys by MIGRATE', async () => {
    const { cluster, expectRefused, expectMoved } = await pair(build, {}, { config: renaming('RESTORE') });
    const before = await contents(cluster, SLOTS);
    await expectRefused('no-atomic-migration', { method: 'atomic' });
    expect(await expectMoved()).toMatchObject({ method: 'legacy', warnings: [{ code: 'legacy-migration' }] });
    expectSameContents(await contents(cluster, SLOTS), before);
  });
});

describe.for(BUILDS.slice(1))('%s', (build) => {
  test.skipIf(lacks(build))("a target needs its source's functions", async () => {
    const { a, b, expectRefused, expectMoved } = await pair(build);
    const code =
      "#!lua name=shop\nredis.register_function('read', function(keys) return redis.call('GET', keys[1]) end)";
    await a.client.call('FUNCTION', 'LOAD', code);
    await expectRefused('missing-functions');
    await b.client.call('FUNCTION', 'LOAD', code.replace('GET', 'TYPE'));
    await expectRefused('missing-functions');
    await b.client.call('FUNCTION', 'LOAD', 'REPLACE', code);
    await expectMoved();
    expect(await b.client.call('FCALL', 'read', 1, `${tagFor(3)}plain`)).toBe('value 3');
  });
});

describe.for(BUILDS)('%s', (build) => {
  test.skipIf(lacks(build))(
    'the ACL in the manual is enough, and less is refused before any change',
    async () => {
      const { cluster, a, b, expectRefused, expectMoved } = await pair(build, { password: 'root' });
      const manual = readFileSync(new URL('../../docs/apply.md', import.meta.url), 'utf8');
      const lines = [...manual.matchAll(/^# (.*)\nACL SETUSER resharder (.*)/gm)];
      const fitting = {
        'redis-6.2': /^Every/,
        'redis-7.4': /^Every|Redis 7/,
        'redis-8.8': /^Every|Redis/,
        'valkey-9.1': /^Every|Valkey/,
      };
      const rules = lines.flatMap(([, servers, line]) =>
        fitting[build].test(servers) ? line.split(' ') : [],
      );
      const grant = (...more) =>
        Promise.all(
          cluster.nodes.map(({ client }) =>
            client.call('ACL', 'SETUSER', 'resharder', 'reset', ...rules, ...more),
          ),
        );
      const login = { user: 'resharder', password: 'PASSWORD' };

      for (const less of [
        ['-migrate'],
        ['-restore-asking'],
        ['-watch'],
        ['-discard'],
        ['resetkeys', '~*plain'],
      ]) {
        await grant(...less);
        await expectRefused('forbidden', { ...login, method: 'legacy' });
      }
      await grant();
      expect(await expectMoved(login)).toMatchObject({
        method: BUILDS.indexOf(build) < 2 ? 'legacy' : 'atomic',
      });
      await apply(await planFor(cluster, [[b, a, 0, 8]]), cluster.url, {
        ...execute,
        ...login,
        method: 'legacy',
      });
      await expectOwner(cluster, range(0, 8), a);
    },
  );

  test.skipIf(lacks(build))(
    'MIGRATE dials the TLS port when the cluster uses TLS and the URL does not',
    async () => {
      const tls = certificate(scratch, build, 'IP:127.0.0.1');
      const { a, expectMoved } = await pair(build, { tls, config: (port) => ({ port: port - 10_000 }) });
      await expectMoved({ method: 'legacy' }, `redis://${a.host}:${a.port - 10_000}`);
      expect(await a.client.dbsize()).toBe(0);
    },
  );
});

describe.skipIf(lacks('redis-7.4'))('a target that this machine reaches by another address', () => {
  test('is tried from its source in the dry run, without a copy', async () => {
    const { cluster, a, b, plan, expectRefused, expectMoved } = await pair('redis-7.4');
    let isBlocked = true;
    const { host, port } = new URL(await faultyLink(b, () => isBlocked));
    await b.client.config('SET', 'cluster-announce-port', port);
    await eventually(async () => expect(await a.client.call('CLUSTER', 'NODES')).toContain(`:${port}@`));
    const options = { map: [`${host}=${b.address}`] };
    await expectRefused('migrate-failed', options);
    isBlocked = false;
    await apply(plan, cluster.url, options);
    expect(await b.client.dbsize()).toBe(0);
    await expectMoved(options);
  });
});

describe.skipIf(lacks('system'))('a server that hides its settings', () => {
  test('is refused, with the reason', async () => {
    const { cluster, a, plan } = await pair('system');
    await a.client.call('ACL', 'SETUSER', 'default', '-config');
    await expect(apply(plan, cluster.url)).rejects.toThrow(/forbids CONFIG GET/);
  });
});

describe.skipIf(lacks('valkey-9.1'))('Valkey', () => {
  test("sends no keys through its clients' proxy", async () => {
    const { a, b, expectMoved } = await pair('valkey-9.1');
    let passed = '';
    const { port } = new URL(await faultyLink(b, (sent) => void (passed += sent)));
    await b.client.config('SET', 'cluster-announce-client-port', port);
    await eventually(async () => expect(await a.client.call('CLUSTER', 'NODES')).toContain(`:${port}@`));
    await expectMoved({ method: 'legacy' });
    expect(passed).toContain('IMPORTING');
    expect(passed).not.toContain('plain');
  });

  test('uses MIGRATE if its primaryuser may not send slots', async () => {
    const { cluster, expectMoved } = await pair('valkey-9.1');
    for (const { client } of cluster.nodes) {
      await client.call('ACL', 'SETUSER', 'copier', 'on', '>secret', '+psync', '+replconf', '+ping');
      await client.config('SET', 'primaryuser', 'copier', 'primaryauth', 'secret');
    }
    expect((await expectMoved()).warnings).toMatchObject([
      { message: expect.stringContaining('+cluster|syncslots') },
    ]);
  });

  test('goes on with MIGRATE when atomic tasks fail for a cause that no check sees', async () => {
    const { cluster, a, b, plan } = await pair('valkey-9.1', { password: 'right' });
    await a.client.config('SET', 'primaryauth', 'wrong');
    const result = await apply(plan, cluster.url, { ...execute, password: 'right' });
    expect(result).toMatchObject({
      method: 'legacy',
      warnings: [{ message: expect.stringContaining('AUTH') }],
    });
    expect(await b.client.dbsize()).toBe(40);
  });
});
