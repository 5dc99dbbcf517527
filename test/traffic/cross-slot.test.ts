// The same commands go to a standalone server under MONITOR, and to a cluster node that owns every slot.
import { Valkey } from 'iovalkey';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { traffic } from '../../dist/index.js';
import { listCommands } from '../servers/command-table.ts';
import { scratchFolder } from '../support/cli.ts';
import { lacks, startCluster, startServer } from '../support/servers.ts';
import { logOf, monitorDuring, times } from './support.ts';

const { write } = scratchFolder();

/** A, B and C stand for keys. SHA is a script's. */
const FORMS = `
  del A B C; unlink A B; exists A B; touch A B C; mget A B C; watch A B; mset A B C D; msetnx A x B y; msetex 2 A x B y EX 9
  rename A B; renamenx A B; copy A B; copy A B REPLACE; lcs A B; stralgo lcs KEYS A B; stralgo lcs strings keys A B
  blpop A B 0.01; brpop A B C 0.01; bzpopmin A B 0.01; bzpopmax A B 0.01; rpoplpush A B; brpoplpush A B 0.01
  lmove A B LEFT LEFT; blmove A B LEFT LEFT 0.01; smove A B C; lmpop 2 A B LEFT; zmpop 2 A B MIN; lmpop 1 A LEFT COUNT 2
  blmpop 0.01 2 A B LEFT; bzmpop 0.01 3 A B C MAX; sdiff A B; sinter A B; sunion A B C; sintercard 2 A B LIMIT 1
  sdiffstore A B; sinterstore A B C; sunionstore A B C; zdiff 2 A B; zinter 2 A B WEIGHTS 1 2; zunion 1 A WITHSCORES
  zintercard 2 A B; zdiffstore A 1 B; zinterstore A 2 B C AGGREGATE MAX; zunionstore A 2 B C; zrangestore A B 0 1
  pfcount A B; pfmerge A B C; bitop AND A B C; bitop NOT A B; geosearchstore A B FROMLONLAT 0 0 BYRADIUS 1 km
  georadius A 0 0 1 km STORE B; georadius A 0 0 1 km STOREDIST B; georadius A 0 0 1 km
  georadiusbymember A store 1 km STORE B; georadiusbymember A store 1 km; sort A STORE B; sort A LIMIT 0 1 store B STORE C
  sort A BY store ALPHA; sort_ro A ALPHA; xread STREAMS A B 0 0; xread COUNT 1 BLOCK 1 streams A B C 0 0 0; xread STREAMS A 0
  xreadgroup GROUP streams streams NOACK STREAMS A B > >; eval return 2 A B C; eval return 1 A B; eval return 0 A B
  evalsha SHA 2 A B; eval_ro return 2 A B; evalsha_ro SHA 2 A B; fcall f 2 A B; fcall_ro f 2 A B C; sunsubscribe A B; memory usage A
  ssubscribe A B; migrate 127.0.0.1 PORT EMPTY 0 1 AUTH2 user word KEYS A B; migrate 127.0.0.1 PORT A 0 1 COPY
`
  .trim()
  .split(/\s*[;\n]\s*/)
  .map((form) => form.split(' '));

/** All in one slot, all apart, and each key alone in another. */
const PLACEMENTS = ['sss', 'abc', 'ass', 'sas', 'ssa'];

/** These builds let one command through that the others refuse. A log does not say which server it is meant for. */
const UNCHECKED = { 'redis-8.8': 'sunsubscribe', 'valkey-9.1': 'msetex' };

const BUILDS = ['redis-6.2', 'redis-7.4', 'redis-8.8', 'valkey-9.1'] as const;

describe.skipIf(BUILDS.some(lacks)).each(BUILDS)('on %s', (build) => {
  let standalone, cluster, listed, sha;
  beforeAll(async () => {
    [standalone, cluster] = await Promise.all([startServer(build), startCluster(build, { primaries: 1 })]);
    listed = await listCommands(standalone.client);
    for (const { client } of [standalone, cluster.nodes[0]]) {
      sha = await client.script('LOAD', 'return 1');
      const library =
        "#!lua name=l\nredis.register_function{function_name='f', callback=function() end, flags={'no-writes'}}";
      if (build !== 'redis-6.2') await client.call('FUNCTION', 'LOAD', library);
    }
  });
  afterAll(() => Promise.all([standalone?.stop(), cluster?.stop()]));

  const connect = ({ host, port }) => {
    const client = new Valkey({ host, port, enableReadyCheck: false, disableClientInfo: true });
    onTestFinished(() => client.disconnect());
    return client;
  };
  const fill = (form, placement, stem = '') =>
    form.map((word) => {
      const tag = placement['ABC'.indexOf(word)];
      return tag ? `{${tag}}${stem}${word}` : ({ SHA: sha, EMPTY: '', PORT: standalone.port }[word] ?? word);
    });
  const known = () => FORMS.filter(([name]) => listed.some((command) => command.name === name));
  const isCrossSlot = (reply) =>
    reply.then(
      () => false,
      (error) => /^(CROSSSLOT|EXECABORT.*CROSSSLOT)/.test(error.message),
    );

  test('the forms cover every command that can have several keys', () => {
    const severalKeys = listed.filter(
      ({ flags, range: [first, last] }) => flags.includes('movablekeys') || first !== last,
    );
    expect(
      severalKeys.map(({ name }) => name).filter((name) => !FORMS.some(([form]) => form === name)),
    ).toEqual([]);
  });

  test('each command has the keys that COMMAND GETKEYS gives', async () => {
    const plain = listed
      .filter(
        ({ name, range: [first, last] }) =>
          first > 0 && first === last && !FORMS.some(([form]) => form === name),
      )
      .filter(
        ({ flags, name }) => !flags.includes('pubsub') && !['clusterscan', 'memory|usage'].includes(name),
      )
      // Redis 6 gives all of a command's subcommands one position.
      .filter(({ name, range }) => name.includes('|') || range[0] === 1 || name === 'pfdebug')
      .map(({ name, arity }) => [
        ...name.split('|'),
        ...times(Math.abs(arity) - name.split('|').length, (at) => `${name}.${at}`),
      ]);
    const several = known()
      .filter(([name]) => !/subscribe/.test(name))
      // GETKEYS can take a group called streams for the keyword. A cluster does not, as the next test shows.
      .filter(([name]) => name !== 'xreadgroup')
      .map((form, index) => fill(form, 'abc', index));
    const commands = [...plain, ...several, 'xreadgroup GROUP g c STREAMS one two > >'.split(' ')];
    const expected = await Promise.all(
      commands.map((command) => standalone.client.call('COMMAND', 'GETKEYS', ...command).catch(() => [])),
    );
    const { hotKeys } = await traffic(write(`${build}.keys.log`, logOf(commands)), { top: 1000 });
    expect(expected.flat().length).toBeGreaterThan(200);
    expect(hotKeys.map(({ key }) => String(key)).sort()).toEqual(expected.flat().map(String).sort());
  });

  test('the count for each command equals the errors of a cluster', async () => {
    const commands = known()
      .filter(([name]) => name !== UNCHECKED[build])
      .flatMap((form) => PLACEMENTS.map((placement) => fill(form, placement)));
    const send = (server, client, [name, ...words]) =>
      (name.includes('subscribe') ? connect(server) : client).call(name, ...words);
    const errors = {};
    for (const command of commands) {
      if (await isCrossSlot(send(cluster.nodes[0], cluster.nodes[0].client, command)))
        errors[command[0]] = (errors[command[0]] ?? 0) + 1;
    }
    const log = await monitorDuring(build, standalone, async () => {
      for (const command of commands) await send(standalone, standalone.client, command).catch(() => {});
    });
    const { crossSlot } = await traffic(write(`${build}.log`, log), { top: 1000 });
    const found = {};
    for (const { command, commands: count } of crossSlot.groups)
      found[command] = (found[command] ?? 0) + count;
    expect(found).toEqual(errors);
    expect(crossSlot.commands).toBe(Object.values<number>(errors).reduce((total, count) => total + count));
  });

  test('a transaction counts once, whatever other clients do in the meantime', async () => {
    const bodies = [
      ['set {a}1 x', 'set {a}2 x'],
      ['set {a}1 x', 'ping', 'set {b}1 x'],
      ['mget {a}1 {b}1', 'mget {b}1 {c}1'],
      ['eval return 1 {a}1', 'get {b}1'],
      ["eval redis.call('get',KEYS[1]) 1 {a}1", 'get {a}2'],
      [],
    ];
    const play = async (server) => {
      const clients = bodies.map(() => connect(server));
      const failed = new Set();
      const send = async (index, text) => {
        const [name, ...words] = text.split(' ');
        if (await isCrossSlot(clients[index].call(name, ...words))) failed.add(index);
      };
      for (const index of bodies.keys()) await send(index, 'multi');
      for (const step of [0, 1, 2])
        for (const [index, body] of bodies.entries()) if (body[step]) await send(index, body[step]);
      for (const index of bodies.keys()) {
        await server.client.get(`other:${index}`);
        await send(index, 'exec');
      }
      for (const text of ['multi', 'set {a}1 x', 'discard', 'get {b}1', 'get {c}1']) await send(0, text);
      return failed.size;
    };
    const errors = await play(cluster.nodes[0]);
    const { crossSlot } = await traffic(
      write(`${build}.multi.log`, await monitorDuring(build, standalone, () => play(standalone))),
    );
    expect([errors, crossSlot.commands]).toEqual([3, 3]);
    expect(crossSlot.groups.map(({ command }) => command)).toEqual(crossSlot.groups.map(() => 'multi'));
  });

  test('scripts, databases and commands for one node are reported, and values are not', async () => {
    const client = connect(standalone);
    const key = Buffer.from('odd "key"\\\n\xff\x07', 'latin1');
    const log = await monitorDuring(build, standalone, async () => {
      await client.eval("redis.call('set', KEYS[1], ARGV[1])", 1, 'lock:1', 'SECRET');
      for (const id of [1, 2])
        await client.eval(
          "redis.call('get', KEYS[1]); redis.call('set', 'audit:' .. ARGV[1], 'SECRET')",
          1,
          'lock:1',
          id,
        );
      await client.set(key, 'SECRET');
      await client.keys('SECRET*');
      await client.sort('list', 'BY', 'SECRET_*');
      await client.copy('lock:1', 'lock:1', 'DB', 2);
      await client.select(3);
      await client.get('lock:1');
    });
    const report = await traffic(write(`${build}.scripts.log`, log));
    expect(report.crossSlot.commands).toBe(0);
    expect(report.undeclaredKeys).toMatchObject({
      commands: 2,
      groups: [{ command: 'eval', patterns: [{ pattern: 'audit:*' }], example: { line: 4 } }],
    });
    expect(report.otherDatabases).toEqual([{ database: 3, commands: 1 }]);
    expect(report.limitedCommands.map(({ command }) => command)).toEqual([
      'keys',
      'copy with db',
      'sort with by or get',
    ]);
    expect(report.hotKeys).toContainEqual(
      expect.objectContaining({
        keyHex: key.toString('hex'),
        slot: await cluster.nodes[0].client.cluster('KEYSLOT', key),
        bytes: key.length + 9,
      }),
    );
    expect(JSON.stringify(report)).not.toContain('SECRET');
  });
});
