import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { impact, readTopology, render } from '../../src/index.ts';
import { parseRates } from '../../src/plan/rates.ts';
import { topologyAfter } from '../../src/plan/change.ts';
import { toByteString } from '../../src/model/name.ts';
import { fixture } from '../support/cli.ts';
import { clusterOf, profileOf, withSlots } from './support.ts';

const profile = profileOf(withSlots({}, 1000));
const codes = ({ warnings }) => warnings.map(({ code }) => code);
const ownership = ({ primaries }) =>
  Object.fromEntries(primaries.filter(({ slots }) => slots.length > 0).map(({ id, slots }) => [id, slots]));

describe('a redis-cli command', () => {
  // Each folder holds CLUSTER NODES from before and after a real run of its command.
  it.each(readdirSync(fixture('plan/rebalance')))('is forecast slot for slot: %s', async (name) => {
    const file = (part) => fixture(`plan/rebalance/${name}/${part}.txt`);
    const result = impact(profile, await readTopology(file('before.nodes')), {
      command: readFileSync(file('command'), 'utf8'),
    });
    expect(ownership(topologyAfter(result))).toEqual(ownership(await readTopology(file('after.nodes'))));
    expect(codes(result)).not.toContain('node-order');
  });

  it("says when the topology is not the entry node's own list", () => {
    const command = 'redis-cli --cluster rebalance 192.0.2.1 7001';
    expect(codes(impact(profile, { ...clusterOf(3), myself: 'n0' }, { command }))).toEqual(['node-order']);
    expect(codes(impact(profile, { ...clusterOf(3), myself: 'n1' }, { command }))).toEqual([]);
  });

  it.each([
    "sudo redis-cli -a 'hunter2 x' --user ops --cluster rebalance 192.0.2.1:7000",
    'REDISCLI_AUTH=hunter2 /usr/bin/redis-cli --cluster rebalance 192.0.2.1:7000 --pass hunter2',
    'valkey-cli -u redis://ops:hunter2@192.0.2.1:7000 --cluster rebalance 192.0.2.1:7000',
    'redis-cli --cluster rebalance redis://:hunter2@192.0.2.1:7000',
    'redis-cli -a two hunter2 --cluster rebalance 192.0.2.1:7000',
  ])('is forecast without its password: %s', (command) => {
    const result = impact(profile, clusterOf(3), { command });
    expect(result.source).toMatch(/-cli rebalance$/);
    expect(JSON.stringify(result)).not.toContain('hunter2');
  });

  it.each([
    ['redis-cli --pass=hunter2 --cluster rebalance 192.0.2.1:7000', 'word 2 is not an option'],
    ['redis-cli -a two more hunter2 --cluster rebalance 192.0.2.1:7000', 'it needs one HOST:PORT'],
    ['redis-cli --cluster rebalance 192.0.2.1:7000 --cluster-weight n0=2 hunter2=1', 'not one primary'],
    ['redis-cli --cluster hunter2', 'only --cluster rebalance'],
  ])('is refused without its password: %s', (command, cause) => {
    const forecast = () => impact(profile, clusterOf(3), { command });
    expect(forecast).toThrow(cause);
    expect(forecast).not.toThrow('hunter2');
  });

  it('takes a bare Valkey 9 for its newest release, whose valkey-cli can move one slot more', () => {
    const moved = (server) => {
      const command = `valkey-cli --cluster reshard 192.0.2.1:7000 --cluster-from n0 --cluster-to n1 --cluster-slots 2735`;
      return impact(profile, clusterOf(3), { command, server }).moved.slots;
    };
    expect(['valkey-9.0', 'valkey-9.1', 'valkey-9'].map(moved)).toEqual([2735, 2736, 2736]);
  });

  it.each([
    [
      'redis-cli --cluster reshard 192.0.2.1:7000 --cluster-to n1 --cluster-slots 5',
      /would ask for --cluster-from/,
    ],
    [
      'redis-cli --cluster reshard 192.0.2.1:7000 --cluster-from n1 --cluster-to n1 --cluster-slots 5',
      /names the target/,
    ],
    ['redis-cli --cluster rebalance 192.0.2.1:7000 --cluster-wieght n1=2', /word 5 is not an option/],
    ['redis-cli --cluster fix 192.0.2.1:7000', /only --cluster rebalance/],
    ['rm -r data', /it should read/],
  ])('refuses: %s', (command, message) => {
    expect(() => impact(profile, clusterOf(3), { command })).toThrow(message);
  });
});

describe('explicit moves', () => {
  it('counts what moves, for each source and target', () => {
    const result = impact(profile, clusterOf(4), { moves: ['4000-4199,9000=new-1', '0-9=n0'] });
    expect(result.moves).toMatchObject([
      { from: 'n0', to: 'new-1', slots: [[4000, 4095]], keys: 192, bytes: 96_000 },
      { from: 'n1', to: 'new-1', slots: [[4096, 4199]] },
      { from: 'n2', to: 'new-1', slots: [[9000, 9000]] },
    ]);
    expect(result.moved).toEqual({ slots: 201, keys: 402, bytes: 201_000 });
    expect(result.nodes[4]).toMatchObject({ added: true, received: result.moved });
    expect(result.clients.movedShare).toBe(201 / 16384);
  });

  it('finds a peak that neither end shows', () => {
    const moves = ['0-3999=n1', '4096-8095=n0'];
    const result = impact(profile, clusterOf(4), { moves, maxmemory: '10mb' });
    expect(result.nodes[1]).toMatchObject({
      before: { bytes: 4_096_000 },
      peak: { bytes: 8_096_000 },
      after: { bytes: 4_096_000 },
    });
    expect(result.overLimit).toEqual(['n1']);
  });

  it('times them at the rates given', () => {
    const rates = parseRates(['legacy.slots=10-100', 'legacy.keys=200', 'legacy.bytes=50k']);
    expect(impact(profile, clusterOf(4), { moves: ['0-99=n1'], rates }).duration.legacy).toEqual([
      1 + 1 + 2,
      10 + 1 + 2,
    ]);
  });

  it('names the moving keys that stall or exceed the bulk limit', async () => {
    const key = (name, slot, bytes, more) => ({
      name: toByteString(name),
      nameLength: name.length,
      slot,
      bytes,
      serializedBytes: 0,
      elements: 0,
      type: 'string',
      database: 0,
      ...more,
    });
    const topKeys = [
      key('stays', 9000, 9e8, {}),
      key('blob', 1, 6e8, {}),
      key('packs-well', 2, 6e8, { serializedBytes: 2e8 }),
      key('small', 4, 1e5, {}),
    ];
    const longestKeys = [key('members', 3, 3e6, { type: 'set', elements: 400_000 })];
    const result = impact({ ...profile, topKeys, longestKeys }, clusterOf(4), { moves: ['0-99=n1'] });
    expect(result.blockingKeys.map(({ key, problem }) => [key, problem])).toEqual([
      ['blob', 'too-large'],
      ['packs-well', 'stalls'],
      ['members', 'stalls'],
    ]);
    expect(await render(result, { format: 'text' })).toMatch(/blob.*exceeds proto-max-bulk-len/);
  });

  it.each([
    ['a slot with two targets', { moves: ['5=n1', '0-9=n2'] }, /Slot 5 is sent to two nodes/],
    ['a falling range', { moves: ['5-1=n1'] }, /is not a move/],
    ['no change', {}, /Name one change/],
    ['two changes', { moves: ['5=n1'], to: clusterOf(2) }, /Name one change/],
  ])('refuses %s', (_, options, message) => {
    expect(() => impact(profile, clusterOf(3), options)).toThrow(message);
  });

  it('only warns of what plan refuses', () => {
    const topology = {
      ...clusterOf(3, (slot) => (slot === 9 ? -1 : slot % 3)),
      migrating: [{ slot: 5, from: 'n2', to: 'n1' }],
    };
    expect(codes(impact(profile, topology, { moves: ['8-9=n0'] }))).toEqual([
      'uncovered-slots',
      'open-migration',
      'unowned-slots',
    ]);
  });
});

describe('a second topology', () => {
  it('has each node send before it receives', () => {
    const result = impact(profile, clusterOf(3), { to: clusterOf(4) });
    expect(result.moves.map(({ from, to }) => `${from}>${to}`)).toEqual(['n2>n3', 'n1>n2', 'n0>n1']);
    expect(topologyAfter(result)).toEqual(clusterOf(4));
  });

  it('sees no move in a failover, or in a node that is named by its address', () => {
    const [before, to] = [clusterOf(3), clusterOf(3)];
    const replica = { id: 'r0', address: '192.0.2.2:7000', failed: false };
    before.primaries[0].replicas.push(replica);
    Object.assign(to.primaries[0], replica);
    to.primaries[1].id = to.primaries[1].address;
    expect(impact(profile, before, { to })).toMatchObject({
      moves: [],
      nodes: [{ removed: false }, { removed: false }, {}],
    });
  });
});
