import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createPacker } from '../../src/capacity/sizing.ts';
import { capacity, evenTopology, render } from '../../src/index.ts';
import { clusterOn, GIB, MIB, profileOf } from './clusters.ts';

function firstFitDecreasing(sizes, room) {
  const bins = [];
  for (const size of sizes.toSorted((a, b) => b - a)) {
    const bin = bins.findIndex((used) => used + size <= room);
    if (bin < 0) bins.push(size);
    else bins[bin] += size;
  }
  return bins.length;
}

describe('sizing', () => {
  const even = profileOf(() => MIB);
  const current = ({ sizing }) => sizing.rows.find((row) => row.current);

  it('packs as plain first fit decreasing does', async () => {
    const sizes = fc.array(fc.integer({ min: 1, max: 100 }), { maxLength: 200, size: 'max' });
    await fc.assert(
      fc.property(sizes, fc.integer({ min: 100, max: 500 }), (items, room) => {
        expect(createPacker(Float64Array.from(items))(room)).toBe(firstFitDecreasing(items, room));
      }),
      { seed: 1 },
    );
  });

  it('counts primaries now and at the horizon, with their replicas', () => {
    const cluster = clusterOn(['a', 'b'], ['b', 'c'], ['c']);
    // 16 GiB now and 28.7 GiB in a year, at 3 GiB a node.
    expect(current(capacity(even, cluster, { maxmemory: '4gb', growth: 0.05 }))).toMatchObject({
      now: { primaries: 6, nodes: 12, memory: 48 * GIB },
      atHorizon: { primaries: 10, nodes: 20 },
    });
    expect(
      current(capacity(even, cluster, { maxmemory: '4gb', headroom: 0, replicas: 2 })).now,
    ).toMatchObject({ primaries: 5, nodes: 15 });
  });

  it('never splits a slot', () => {
    // Eight slots of 2 GiB would go into 6 nodes of 3 GiB if they could be cut.
    const uneven = profileOf((slot) => (slot % 2048 === 0 ? 2 * GIB : 0));
    const { sizing } = capacity(uneven, evenTopology(3), { nodeSizes: [4 * GIB, 2 * GIB, 8 * GIB] });
    expect(sizing.rows.map(({ now }) => now?.primaries)).toEqual([undefined, 8, 4]);
    expect(sizing.largestSlot.now.leastMaxmemory / GIB).toBeCloseTo(2 / 0.75, 1);
  });

  it('says so when no number of nodes helps', async () => {
    const uneven = profileOf((slot) => (slot === 77 ? 5 * GIB : 1000));
    const text = await render(capacity(uneven, evenTopology(3), { maxmemory: '4gb' }), { width: 200 });
    expect(text).toContain('More nodes of 4.00 GiB cannot fix this: one primary needs at least 6.67 GiB');
  });

  it('keeps three primaries for failover', () => {
    expect(current(capacity(even, evenTopology(6), { maxmemory: '64gb' })).now).toMatchObject({
      primaries: 3,
      forMemory: 1,
    });
  });

  it('asks for no more nodes than a cluster that fits already has', () => {
    // The node-wide table of Redis 7.2 is exactly full here, so the per-slot bound is well above it.
    const small = profileOf(() => 64 * 56, { keysPerSlot: 64 });
    const options = { server: 'redis-7.2', headroom: 0 };
    const maxmemory = capacity(small, evenTopology(4), options).nodes[0].usedMemory;
    expect(current(capacity(small, evenTopology(4), { ...options, maxmemory })).now.primaries).toBe(4);
  });
});

describe('the advice', () => {
  // 4 GiB on each of four primaries.
  const advise = (options, topology = evenTopology(4)) =>
    render(
      capacity(
        profileOf(() => MIB),
        topology,
        options,
      ),
      { width: 200 },
    );

  it('adds the nodes that are lacking, beyond empty ones that have joined', async () => {
    expect(await advise({ maxmemory: '4gb' })).toContain('plan --add 2');
    const { primaries } = evenTopology(4);
    const spare = (id, failed) => ({ id, address: id, failed, slots: [], replicas: [] });
    const topology = {
      primaries: [...primaries, spare('joined', false), spare('gone', true)],
      migrating: [],
    };
    expect(await advise({ maxmemory: '4gb' }, topology)).toContain('plan --add 1');
  });

  it('suspects the unit of a limit that the empty server exceeds', async () => {
    expect(await advise({ maxmemory: '8' })).toContain('A limit of 8 B leaves no room for keys');
  });

  it('does not count large nodes as small ones', async () => {
    expect(await advise({ maxmemory: ['16gb', 'node-1=4gb'] })).toContain('together the primaries have room');
    expect(await advise({ maxmemory: ['5gb', 'node-1=4gb'] })).toMatch(
      /Together the primaries need 2\.3\d GiB more/,
    );
  });
});
