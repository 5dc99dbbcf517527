// A reshard under a client that checks every answer, while `apply` is killed, the target stalls and either end fails
// over. SLOTSCOPE_FAULT_SEEDS=1-50 runs the long version.
import { setTimeout as sleep } from 'node:timers/promises';
import { Valkey } from 'iovalkey';
import { expect, onTestFinished, test } from 'vitest';
import { seededRandom } from '../../src/model/random.ts';
import { expectedSlot } from '../support/oracle.ts';
import { eventually, lacks, settled } from '../support/servers.ts';
import {
  expectOwner,
  infoField,
  ownCluster,
  planFor,
  promote,
  range,
  replicated,
  run,
  startApply,
  tagFor,
  write,
} from './support.ts';

const [FIRST_SEED, LAST_SEED] = (process.env.SLOTSCOPE_FAULT_SEEDS ?? '1-6').split('-').map(Number);
const SETUPS = [
  ['redis-6.2', 'legacy'],
  ['redis-7.4', 'legacy'],
  ['redis-8.8', 'legacy'],
  ['valkey-9.1', 'legacy'],
  ['redis-8.8', 'atomic'],
  ['valkey-9.1', 'atomic'],
];
const SLOTS = range(0, 2199);
const KEYS = SLOTS.flatMap((slot) => range(1, 12).map((number) => `${tagFor(slot)}${number}`));
const LANES = 8;

/** Sets, deletes and reads keys, and notes each key whose answer contradicts what was acknowledged. */
function startClient(nodes, random) {
  const values = new Map(KEYS.map((key) => [key, 'first']));
  const wrong = new Set<string>();
  const state = { running: true, held: false, busy: 0, done: 0 };

  async function lane(keys) {
    const links = new Map(
      nodes.map(({ host, port, address }) => [
        address,
        new Valkey({ host, port, retryStrategy: () => 20, maxRetriesPerRequest: 0 }),
      ]),
    );
    for (const link of links.values()) link.on('error', () => {});
    onTestFinished(() => links.forEach((link) => link.disconnect()));
    // Every command may be repeated, so it is tried until a node acknowledges it.
    const send = async (...command) => {
      for (let [address, asking] = [nodes[0].address, false]; ;) {
        while (state.held) await sleep(2);
        state.busy++;
        const replies = await links
          .get(address)
          .pipeline([[asking ? 'asking' : 'ping'], command])
          .exec();
        state.busy--;
        const [error, reply] = replies[1];
        if (!error) return reply;
        const [, kind, next] = /^(MOVED|ASK) \d+ (\S+)/.exec(error.message) ?? [];
        if (!kind) await sleep(5);
        [address, asking] = [next ?? nodes[Math.floor(Math.random() * nodes.length)].address, kind === 'ASK'];
      }
    };
    while (state.running) {
      const [key, choice] = [keys[Math.floor(random() * keys.length)], random()];
      if (choice < 0.3) {
        if ((await send('get', key)) !== values.get(key)) wrong.add(key);
      } else {
        const value = choice < 0.7 ? `value ${state.done}` : null;
        await (value ? send('set', key, value) : send('del', key));
        values.set(key, value);
      }
      state.done++;
    }
  }

  const lanes = Promise.all(
    range(0, LANES - 1).map((number) => lane(KEYS.filter((_, at) => at % LANES === number))),
  );
  return {
    values,
    wrong,
    state,
    /** A crash loses whatever the client wrote in the instant before it, reshard or not. So the client rests then. */
    async resting(work) {
      state.held = true;
      await eventually(() => expect(state.busy).toBe(0));
      await work();
      state.held = false;
    },
    stop: () => ((state.running = false), lanes),
  };
}

function namedSlots(output) {
  const lists = [...output.matchAll(/^.+/gm)].flatMap(([line]) => [
    ...line.replace(/Moved so far.*/, '').matchAll(/\bslots? (\d[\d,-]*)/g),
  ]);
  const ranges = lists.flatMap(([, list]) => list.split(',').filter(Boolean));
  return new Set(
    ranges.map((text) => text.split('-').map(Number)).flatMap(([from, to = from]) => range(from, to)),
  );
}

for (const seed of range(FIRST_SEED, LAST_SEED ?? FIRST_SEED)) {
  const [build, method] = SETUPS[seed % SETUPS.length];
  test.skipIf(lacks(build))(`seed ${seed}: ${build}, ${method}`, { timeout: 240_000 }, async () => {
    const random = seededRandom(seed);
    // Long enough that only the faults below cause a failover, however busy the machine.
    const config = {
      'cluster-node-timeout': 6000,
      // Otherwise the servers may swap the shards' replicas after a crash.
      'cluster-allow-replica-migration': 'no',
      'repl-ping-replica-period': 1,
    };
    const cluster = await ownCluster(build, { primaries: 3, replicas: 1, config });
    const [source, target] = [0, 1].map((at) => [cluster.primaries[at], cluster.replicas[at]]);
    const bystander = cluster.primaries[2];
    await write(
      cluster,
      KEYS.map((key) => ['SET', key, 'first']),
    );
    await replicated(...source);
    const plan = await planFor(cluster, [[source[0], target[0], 0, SLOTS.length - 1]], {
      without: cluster.replicas,
    });
    const client = startClient(cluster.nodes, seededRandom(-seed));

    const runs = [];
    const start = () => runs.unshift(startApply(plan, bystander.url, ['--method', method]));
    const kill = () => (runs[0].child.kill('SIGKILL'), runs[0].ended);
    const failOver = async (shard, crash) => {
      const [primary, replica] = shard;
      if (crash) await client.resting(() => replicated(primary, replica).then(primary.crash));
      await promote(replica, ...(crash ? ['FORCE'] : []));
      if (crash) await primary.restart();
      // Redis 8.8 has been seen to drop its clients when it is demoted during an atomic task.
      await eventually(async () => {
        if (primary.client.status === 'end') await primary.crash().then(primary.restart);
        const view = await primary.client.call('CLUSTER', 'NODES');
        // With that setting, Redis leaves the old primary empty if its replica claimed more slots than it still had.
        if (/myself,master .* connected$/m.test(view))
          await primary.client.call('CLUSTER', 'REPLICATE', replica.id);
        expect(await infoField(primary, 'master_link_status'), `${happened.join('; ')}\n${view}`).toBe('up');
      });
      shard.reverse();
      await replicated(...shard);
    };
    const stall = async (meanwhile = async () => {}) => {
      target[0].freeze();
      await sleep(800 + random() * 1500);
      await meanwhile();
      target[0].thaw();
    };
    const faults = {
      kill,
      stall,
      'stall and kill': () => stall(kill),
      'source fails over': () => failOver(source, false),
      'source crashes': () => failOver(source, true),
      'target fails over': () => failOver(target, false),
      'target crashes': () => failOver(target, true),
      'kill, and source crashes': () => kill().then(() => failOver(source, true)),
      'kill, and target fails over': () => kill().then(() => failOver(target, false)),
    };

    const hasEnded = () => runs[0].child.exitCode !== null || runs[0].child.signalCode !== null;
    const isMoving = async () =>
      method === 'legacy'
        ? /\[\d+->-.*\[\d+->-/.test(await source[0].client.call('CLUSTER', 'NODES'))
        : /snapshot|send-|wait-|replicating|handoff/.test(
            String(
              await source[0].client.call(
                'CLUSTER',
                ...(build === 'redis-8.8' ? ['MIGRATION', 'STATUS', 'ALL'] : ['GETSLOTMIGRATIONS']),
              ),
            ),
          );
    const happened = [];
    start();
    while (happened.length < 4 && runs[0].child.exitCode !== 0) {
      // Primaries vote for a shard only once in two node timeouts, so each fails over once at most.
      const spent = ['source', 'target'].filter((end) =>
        happened.some((name) => new RegExp(`${end} (fails|crashes)`).test(name)),
      );
      const names = Object.keys(faults).filter((name) => !spent.some((end) => name.includes(end)));
      const [name, delay] = [names[Math.floor(random() * names.length)], random() * 60];
      if (hasEnded()) start();
      while (!hasEnded() && !(await isMoving())) await sleep(2);
      if (runs[0].child.exitCode === 0) break;
      await sleep(delay);
      happened.push(name);
      await faults[name]();
    }
    for (let reruns = 0; (await runs[0].ended) !== 0 && reruns < 3; reruns++) start();
    await client.stop();

    const output = runs
      .map(({ stderr }) => stderr.replace(/^(?:Moved|Checking) .*\n/gm, ''))
      .reverse()
      .join('');
    const story = `${happened.join('; ')}\n${output}`;
    expect(await runs[0].ended, story).toBe(0);
    expect(happened.length, story).toBeGreaterThan(0);
    await settled(cluster.nodes);
    await expectOwner(cluster, SLOTS, target[0]);
    await replicated(...target);
    for (const { client: link } of target) {
      const [, ...found] = await run(link, [['READONLY'], ...KEYS.map((key) => ['GET', key])]);
      KEYS.forEach(
        (key, at) => (found[at]?.toString() ?? null) !== client.values.get(key) && client.wrong.add(key),
      );
    }
    const named = namedSlots(output);
    expect(
      [...client.wrong].filter((key) => !named.has(expectedSlot(key))),
      story,
    ).toEqual([]);
    const statuses = await Promise.all(runs.map(({ ended }) => ended));
    expect(client.wrong.size === 0 || statuses.includes(3), story).toBe(true);
    if (process.env.SLOTSCOPE_FAULT_SEEDS)
      console.log(
        `seed ${seed}: ${client.state.done} commands, ${client.wrong.size} keys wrong, exits ${JSON.stringify(statuses.reverse())}; ${story}`,
      );
  });
}
