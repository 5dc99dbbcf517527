// Data, plans and independent readings for the tests against running clusters.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Cluster } from 'iovalkey';
import { afterAll, expect, onTestFinished, vi } from 'vitest';
import { BIN } from '../support/cli.ts';
import { expectedSlot } from '../support/oracle.ts';
import { eventually, startCluster } from '../support/servers.ts';

// Keeps the journals of `apply` out of the user's own state folder.
const STATE = mkdtempSync(join(tmpdir(), 'slotscope-state-'));
vi.stubEnv('XDG_STATE_HOME', STATE);
afterAll(() => rmSync(STATE, { recursive: true, force: true }));

export const range = (from, to) => Array.from({ length: to - from + 1 }, (_, offset) => from + offset);

const TAGS: string[] = [];
/** A hash tag, with its braces, that leads to the slot. */
export function tagFor(slot) {
  for (let number = 0; TAGS[slot] === undefined; number++)
    TAGS[expectedSlot(`t${number}`)] ??= `{t${number}}`;
  return TAGS[slot];
}

/** A cluster that is stopped when the test ends. */
export async function ownCluster(build, options) {
  const cluster = await startCluster(build, options);
  onTestFinished(cluster.stop);
  return cluster;
}

export async function run(client, commands) {
  const pipeline = client.pipeline();
  for (const [name, ...args] of commands) pipeline.callBuffer(name, args);
  return (await pipeline.exec()).map(([error, reply]) => {
    if (error) throw error;
    return reply;
  });
}

/** Each slot's owner as one node reports it in CLUSTER SLOTS. */
export async function ownersSeenBy({ client }) {
  const owners = Array(16384);
  for (const [from, to, [, , id]] of await client.call('CLUSTER', 'SLOTS')) owners.fill(id, from, to + 1);
  return owners;
}

/** Runs commands, whose first argument is a key, on the primaries that own them. */
export async function write({ nodes }, commands) {
  const owners = await ownersSeenBy(nodes[0]);
  for (const { id, client } of nodes) {
    await run(
      client,
      commands.filter(([, key]) => owners[expectedSlot(key)] === id),
    );
  }
}

/** Keys of several types in each slot, some binary and some with a TTL. */
export function mixedKeys(slots) {
  return slots.flatMap((slot) => {
    const tag = tagFor(slot);
    return [
      ['SET', `${tag}plain`, `value ${slot}`],
      [
        'SET',
        Buffer.from(`${tag}\xff\x00\r\n\xfe`, 'latin1'),
        Buffer.from([0xff, slot & 0xff]),
        'EX',
        80_000 + slot,
      ],
      ['RPUSH', `${tag}list`, 'a', 'b', slot],
      ['ZADD', `${tag}zset`, slot, 'member'],
    ];
  });
}

/** Every key of these slots with its value and expiry time, read from the owners. */
export async function contents({ nodes }, slots) {
  const owners = await ownersSeenBy(nodes[0]);
  const found = {};
  for (const { id, client } of nodes) {
    const owned = slots.filter((slot) => owners[slot] === id);
    const keys = (
      await run(
        client,
        owned.map((slot) => ['CLUSTER', 'GETKEYSINSLOT', slot, 1e6]),
      )
    ).flat();
    const dumps = await run(
      client,
      keys.map((key) => ['DUMP', key]),
    );
    const expiries = await run(
      client,
      keys.map((key) => ['PTTL', key]),
    );
    keys.forEach(
      (key, at) =>
        (found[key.toString('latin1')] = {
          dump: dumps[at].toString('hex'),
          expiresAt: expiries[at] < 0 ? 0 : Date.now() + expiries[at],
        }),
    );
  }
  return found;
}

/** MIGRATE sends the time left, so an expiry shifts by the time in transit. */
export function expectSameContents(after, before) {
  const values = (all) => Object.fromEntries(Object.entries(all).map(([key, { dump }]) => [key, dump]));
  expect(values(after)).toEqual(values(before));
  const shifted = Object.keys(before).filter(
    (key) => Math.abs(after[key].expiresAt - before[key].expiresAt) > 10_000,
  );
  expect(shifted).toEqual([]);
}

/** A plan from the cluster's present ownership. A move is `[from, to or 'new-N', first slot, last slot]`. */
export async function planFor({ nodes }, moves, { without = [] } = {}) {
  const reply = await nodes[0].client.call('CLUSTER', 'SLOTS');
  const slotsOf = (id) => reply.filter((entry) => entry[2][2] === id).map(([from, to]) => [from, to]);
  const added = [...new Set(moves.map(([, to]) => to).filter((to) => typeof to === 'string'))];
  return {
    format: 'slotscope-plan',
    version: 1,
    nodes: [
      ...nodes
        .filter((node) => !without.includes(node))
        .map(({ id, address }) => ({ id, address, added: false, slots: slotsOf(id), maxmemory: null })),
      ...added.map((id) => ({ id, address: id, added: true, slots: [], maxmemory: null })),
    ],
    moves: moves.map(([from, to, first, last]) => ({
      from: from.id,
      to: to.id ?? to,
      slots: [[first, last]],
      keys: 0,
      bytes: null,
      memory: null,
    })),
  };
}

/** Every node gives the slots to `owner`, and none has a slot open. */
export async function expectOwner({ nodes }, slots, owner) {
  for (const node of nodes) {
    const owners = await ownersSeenBy(node);
    expect(slots.filter((slot) => owners[slot] !== owner.id)).toEqual([]);
  }
  await eventually(async () => {
    for (const { client } of nodes) expect(await client.call('CLUSTER', 'NODES')).not.toContain('[');
  });
}

/** Writes to the slots through a cluster client until `verify` is called, which checks each acknowledged write. */
export async function startWriter({ nodes: [{ host, port }] }, slots) {
  const client = new Cluster([{ host, port }], { maxRedirections: 1000, retryDelayOnTryAgain: 5 });
  client.on('error', () => {});
  onTestFinished(() => client.disconnect());
  const acknowledged = new Map();
  let [writing, count] = [true, 0];
  const loop = async (lane) => {
    while (writing) {
      const number = count++;
      // Keys come round again, so that old values are overwritten as well as new keys made.
      const key = `${tagFor(slots[(number * 7) % slots.length])}written:${lane}:${number % 3}`;
      await client.set(key, number, 'EX', 50_000);
      acknowledged.set(key, String(number));
    }
  };
  const lanes = Promise.all(range(1, 4).map(loop));
  await eventually(() => expect(count).toBeGreaterThan(10));
  const start = count;
  return async function verify() {
    writing = false;
    await lanes;
    expect(count).toBeGreaterThan(start);
    const read = await Promise.all([...acknowledged.keys()].map(async (key) => [key, await client.get(key)]));
    expect(new Map(read)).toEqual(acknowledged);
    const lifetimes = await Promise.all([...acknowledged.keys()].map((key) => client.ttl(key)));
    expect(lifetimes.filter((seconds) => !(seconds > 49_000 && seconds <= 50_010))).toEqual([]);
  };
}

/** A way to a node that is cut, before the bytes are passed on, once `shouldCut` says so of what a client sent. */
export async function faultyLink({ host, port }, shouldCut) {
  const server = createServer((client) => {
    const upstream = connect(port, host);
    for (const [one, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      one
        .setNoDelay(true)
        .on('error', () => {})
        .on('close', () => other.destroy());
    }
    upstream.pipe(client);
    let passed = Promise.resolve();
    client.on('data', (bytes) => {
      passed = passed.then(async () => {
        if (await shouldCut(bytes.toString('latin1'))) client.destroy();
        else upstream.write(bytes);
      });
    });
  });
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => void server.close());
  return `redis://${host}:${server.address().port}`;
}

/** Starts the built command with `--execute`. `ended` gives its exit code, or null if it was killed. */
export function startApply(plan, url, flags = []) {
  const path = join(mkdtempSync(join(STATE, 'plan-')), 'plan.json');
  writeFileSync(path, JSON.stringify(plan));
  const child = spawn(process.execPath, [BIN, 'apply', path, '--cluster', url, '--execute', ...flags]);
  onTestFinished(() => void child.kill('SIGKILL'));
  const running = { child, stdout: '', stderr: '', ended: once(child, 'close').then(([status]) => status) };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (text) => (running[name] += text));
  return running;
}

export function certificate(scratch, name, subjectAltName) {
  const [cert, key] = [scratch.path(`${name}.crt`), scratch.path(`${name}.key`)];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2'.split(' ');
  const names = ['-subj', `/CN=${name}`, '-addext', `subjectAltName=${subjectAltName}`];
  execFileSync('openssl', [...request, ...names, '-out', cert, '-keyout', key], { stdio: 'ignore' });
  return { ca: cert, cert, key };
}

/** The builds that each hazard is tried on. */
export const BUILDS = ['redis-6.2', 'redis-7.4', 'redis-8.8', 'valkey-9.1'];

/** A way to a node that holds back the first MIGRATE of a move until `action` is done. */
export function beforeFirstMigrate(node, action) {
  let seen = false;
  return faultyLink(node, async (sent) => {
    if (!seen && (seen = sent.includes('\nMIGRATE\r') && !sent.includes('DISCARD'))) await action(sent);
    return false;
  });
}

/** Opens a slot by hand, and moves these of its keys. */
export async function openSlot(source, target, slot, keys = [], ...flags) {
  await target.client.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', source.id);
  await source.client.call('CLUSTER', 'SETSLOT', slot, 'MIGRATING', target.id);
  for (const key of keys)
    await source.client.call('MIGRATE', target.host, target.port, key, 0, 60_000, ...flags);
}

/** A field of a node's INFO. */
export async function infoField({ client }, name) {
  return new RegExp(`^${name}:(.*)$`, 'm').exec(await client.info('everything'))?.[1];
}

/** Waits until the replica has all that its primary has now. */
export async function replicated(primary, replica) {
  await eventually(async () => expect(await infoField(replica, 'master_link_status')).toBe('up'));
  const offset = Number(await infoField(primary, 'master_repl_offset'));
  await eventually(async () =>
    expect(Number(await infoField(replica, 'slave_repl_offset'))).toBeGreaterThanOrEqual(offset),
  );
}

/** Has a replica take over. `FORCE` is for one whose primary has crashed. */
export async function promote(replica, ...mode) {
  let asked = 0;
  await eventually(async () => {
    if ((await infoField(replica, 'role')) === 'master') return;
    // An election that fails is not held again unless asked for.
    if (Date.now() - asked > 6000)
      await replica.client.call('CLUSTER', 'FAILOVER', ...mode).then(() => (asked = Date.now()));
    throw new Error(`${replica.address} is still a replica.`);
  });
}

/** The names of the commands that the nodes ran during `work`. */
export async function commandsDuring({ nodes }, work) {
  for (const { client } of nodes) await client.config('RESETSTAT');
  await work();
  const stats = await Promise.all(nodes.map(({ client }) => client.info('commandstats')));
  const names = [...stats.join().matchAll(/^cmdstat_([^:]+):calls=[1-9]/gm)].map(([, name]) => name);
  return [...new Set(names)]
    .filter((name) => !['config|resetstat', 'replconf', 'ping'].includes(name))
    .sort();
}
