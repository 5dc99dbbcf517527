import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { capacity, formatTopology, parseTopology, readPlacement, render } from '../../src/index.ts';
import { expectRefusal, scratchFolder, slotscopeJson } from '../support/cli.ts';
import { eventually, lacks, startCluster } from '../support/servers.ts';
import { clusterOn, profileOf } from './clusters.ts';

const scratch = scratchFolder();
const profile = profileOf(() => 100);
const keys = scratch.write('keys.csv', 'key,bytes\nuser:01,10\norder:02,20\nproduct:04,40\n');

/** Each node has a host of its own, as a pod does, and is placed in the zone that the shard's list names. */
function placed(...shards) {
  const topology = clusterOn(
    ...shards.map((zones, shard) => zones.map((_, copy) => `10.0.${shard}.${copy}`)),
  );
  const placement = topology.primaries.flatMap((primary, shard) =>
    [primary, ...primary.replicas].map(({ id }, copy) => ({ node: id, zone: shards[shard][copy] })),
  );
  return { topology, placement, result: capacity(profile, topology, { placement }) };
}

describe('a placement', () => {
  const pods = clusterOn(['10.0.0.1', '10.0.0.2'], ['10.0.0.3', '10.0.0.4'], ['10.0.0.5', '10.0.0.6']);
  const csv =
    'node,zone,machine\n10.0.0.1,a,m1\n10.0.0.2:7002,a,m1\nid-7003,b,m2\n10.0.0.4,c,m3\n10.0.0.5,c,m3\n10.0.0.6,b,m2\n10.9.9.9,z,m9\n';
  const judge = async (contents) =>
    capacity(profile, pods, { placement: await readPlacement(scratch.write('placement.csv', contents)) })
      .resilience;

  it('shows the pods that share a machine', async () => {
    expect(capacity(profile, pods).resilience.hosts.every(({ lost }) => lost.slots === 0)).toBe(true);
    const { hosts, zones, replicasOnSameHost } = await judge(csv);
    const lost = { slots: 5461, keys: 5461, bytes: 546_100 };
    expect([hosts[0], zones[0]]).toMatchObject([
      { host: 'm1', lost },
      { name: 'a', lost },
    ]);
    expect(replicasOnSameHost).toEqual(['id-7001']);
  });

  it.each([
    ['with semicolons', `sep=;\r\n${csv.replaceAll(',', ';').replaceAll('\n', '\r\n')};;\r\n`],
    ['with tabs, in UTF-16', Buffer.from(`\ufeff${csv.replaceAll(',', '\t')}`, 'utf16le')],
    [
      'with a note, spaces and capitals',
      `\ufeffPods, "by" kubectl\n\n${csv.replace('node,zone', 'Node, Zone ')}\n`,
    ],
  ])('is read when saved %s', async (_, contents) => {
    expect(await judge(contents)).toEqual(await judge(csv));
  });

  it.each([
    ['leaves out a node', csv.replace('10.0.0.4,', '10.0.0.44,'), /no zone for 10.0.0.4:7004/],
    ['contradicts itself', `${csv}10.0.0.1,b,m1\n`, /two zones for 10.0.0.1:7001/],
    ['has no header', csv.slice(csv.indexOf('\n')), /no header names/],
    ['has a row too long', `${csv}10.0.0.1,a,m1,x\n`, /line 9/],
  ])('is refused if it %s', (_, contents, message) => {
    const files = [
      '-t',
      scratch.write('nodes.txt', formatTopology(pods)),
      '--placement',
      scratch.write('bad.csv', contents),
    ];
    return expectRefusal(['capacity', keys, ...files], message);
  });
});

describe('the changes', () => {
  const kinds = (...shards) => placed(...shards).result.resilience.changes.map(({ kind }) => kind);

  it.each([
    [
      'are none for a sound layout',
      [
        ['a', 'b'],
        ['b', 'c'],
        ['c', 'a'],
      ],
      [],
    ],
    [
      'swap replicas that sit beside their primaries',
      [
        ['a', 'a'],
        ['b', 'b'],
        ['c', 'c'],
      ],
      ['move', 'move', 'move'],
    ],
    ['use a spare replica', [['a'], ['b', 'c', 'c'], ['c', 'a']], ['move']],
    [
      'add one where none can be spared',
      [
        ['a', 'a'],
        ['b', 'c'],
        ['c', 'a'],
      ],
      ['add'],
    ],
    [
      'take the majority from one zone',
      [
        ['a', 'b'],
        ['a', 'c'],
        ['b', 'a'],
      ],
      ['failover'],
    ],
  ])('%s', (_, shards, expected) => expect(kinds(...shards)).toEqual(expected));

  it('cannot give two zones a majority each, and the report says so', async () => {
    const { result } = placed(['a', 'b'], ['a', 'b'], ['b', 'a']);
    expect(await render(result, { width: 200 })).toContain(
      'Losing zone a would be an outage: spread the primaries',
    );
  });

  it('leave no zone whose loss takes anything down, with one replica for each exposed shard', async () => {
    const shard = fc.array(fc.constantFrom('a', 'b', 'c', 'd'), { minLength: 1, maxLength: 3 });
    const property = fc.property(fc.array(shard, { minLength: 5, maxLength: 9 }), (shards) => {
      fc.pre(new Set(shards.flat()).size >= 3);
      const { topology, placement, result } = placed(...shards);
      const copies = new Map(
        topology.primaries.map((primary) => [
          primary.id,
          [primary, ...primary.replicas].map(({ id }) => placement.find(({ node }) => node === id)),
        ]),
      );
      const { changes } = result.resilience;
      for (const { kind, primary, replica, place } of changes) {
        if (kind !== 'add' && replica)
          for (const [id, nodes] of copies)
            copies.set(
              id,
              nodes.filter(({ node }) => node !== replica.id),
            );
        copies.get(primary)[kind === 'failover' ? 'unshift' : 'push']({ node: replica?.id, zone: place });
      }
      const after = placed(...[...copies.values()].map((nodes) => nodes.map(({ zone }) => zone))).result
        .resilience;
      expect(after.zones.filter(({ unavailable }) => unavailable.slots > 0)).toEqual([]);
      const count = (...wanted) => changes.filter(({ kind }) => wanted.includes(kind)).length;
      const exposed = shards.filter((zones) => new Set(zones).size === 1).length;
      expect(count('move', 'add')).toBeLessThanOrEqual(exposed + count('failover'));
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

it.skipIf(lacks('valkey-9.1'))(
  'the zones that Valkey announces are priced, and the changes work',
  async ({ onTestFinished }) => {
    const { nodes, primaries, stop } = await startCluster('valkey-9.1', { replicas: 1 });
    onTestFinished(stop);
    for (const [index, { client }] of nodes.entries())
      await client.config('SET', 'availability-zone', `zone-${index % 3}`);
    const judge = async () => {
      const shards = scratch.write(
        'shards.json',
        JSON.stringify(await primaries[0].client.call('CLUSTER', 'SHARDS')),
      );
      return (await slotscopeJson(['capacity', keys, '--topology', shards])).resilience;
    };
    const { zones, changes } = await eventually(async () => {
      const resilience = await judge();
      expect(resilience.zones).toHaveLength(3);
      return resilience;
    });
    expect(Object.fromEntries(zones.map(({ name, lost }) => [name, lost.bytes]))).toEqual({
      'zone-0': 10,
      'zone-1': 40,
      'zone-2': 20,
    });

    for (const { replica, primary } of changes)
      await nodes.find(({ id }) => id === replica.id).client.call('CLUSTER', 'REPLICATE', primary);
    await eventually(async () =>
      expect(await judge()).toMatchObject({
        changes: [],
        zones: Array(3).fill({ unavailable: { slots: 0 } }),
      }),
    );
  },
);

it('a zone survives the writing of a topology', () => {
  const topology = clusterOn(['10.0.0.1']);
  const zoned = { ...topology, primaries: [{ ...topology.primaries[0], zone: 'eu-1a' }] };
  expect(parseTopology(formatTopology(zoned))).toEqual(zoned);
});
