import { describe, expect, it } from 'vitest';
import { capacity, evenTopology, plan, render } from '../../src/index.ts';
import { clusterOn, GIB, MIB, profileOf } from './clusters.ts';

const four = evenTopology(4);
// 4 GiB on each of four primaries.
const even = profileOf(() => MIB);
const codes = ({ warnings }) => warnings.map(({ code }) => code);

describe('limits', () => {
  const limits = (maxmemory, profile = even) =>
    capacity(profile, four, { maxmemory }).nodes.map((node) => node.maxmemory);
  const collected = profileOf(() => MIB, { source: { node: { id: 'node-2', maxmemory: 5 * GIB } } });

  it('takes a size for one node before the size for all, and that before what was recorded', () => {
    expect(limits(undefined, collected)).toEqual([null, 5 * GIB, null, null]);
    expect(limits(['node-3=1g', '8gb'], collected)).toEqual([8 * GIB, 8 * GIB, 1e9, 8 * GIB]);
    expect(limits(['node-1=0', '8gb'])).toEqual([null, 8 * GIB, 8 * GIB, 8 * GIB]);
  });

  it.each([
    [['8gb', '4gb'], /two sizes for all nodes/],
    [['nobody=8gb'], /No primary is called "nobody"/],
    [['lots'], /not a size/],
  ])('refuses %j', (maxmemory, message) => {
    expect(() => limits(maxmemory)).toThrow(message);
  });

  it('judges each node against its own limit', () => {
    const maxmemory = ['node-1=4gb', 'node-2=5gb', 'node-3=6gb', 'node-4=64gb'];
    const { nodes } = capacity(even, four, { maxmemory, growth: 0.05 });
    expect(nodes.map(({ status }) => status)).toEqual(['full', 'tight', 'filling', 'ok']);
    expect(nodes[1].utilisation).toBeCloseTo(0.8, 2);
  });
});

describe('the month of filling', () => {
  it('is the first in which compound growth passes the limit', () => {
    const [node] = capacity(even, four, { maxmemory: '8gb', growth: 0.05, months: 24 }).nodes;
    // 1.05^8 < 1.5 < 1.05^9, and 1.05^14 < 2 < 1.05^15.
    expect(node).toMatchObject({ headroomMonth: 9, fullMonth: 15 });
    expect(node.forecast.findIndex((used) => used > 8 * GIB)).toBe(15);
    expect(node.forecast[0]).toBe(node.usedMemory);
  });

  it.each([undefined, 0, -0.1])('never comes at a growth of %s', (growth) => {
    expect(capacity(even, four, { maxmemory: '8gb', growth }).nodes[0]).toMatchObject({
      status: 'ok',
      fullMonth: null,
    });
  });

  it("is dated from the snapshot's time", async () => {
    const dated = profileOf(() => MIB, { source: { takenAt: Date.UTC(2025, 9, 31) } });
    const text = await render(capacity(dated, four, { maxmemory: '8gb', growth: 0.05 }), {
      format: 'markdown',
    });
    // ln 2 / ln 1.05 is 14.2 months.
    expect(text).toContain('is full in 432 days, on 2027-01-06');
  });
});

describe('advice', () => {
  const advice = (profile, options) => render(capacity(profile, four, options), { format: 'markdown' });

  it('does not call the cluster short when some limits are unknown', async () => {
    const text = await advice(even, { maxmemory: ['node-1=4gb'] });
    expect(text).toContain('No limit is known for 3 primaries.');
    expect(text).not.toContain('Together');
  });

  it('gives the cure for today beside a slot that will outgrow any node', async () => {
    const skewed = profileOf((slot) => (slot < 2 ? 4 * GIB : 1024));
    const text = await advice(skewed, { maxmemory: '8gb', growth: 0.1 });
    expect(text).toContain('No new node is needed for now if the load is evened out.');
    expect(text).toContain('cannot fix this for long');
  });
});

describe('warnings', () => {
  it('has none for a whole dump of a healthy cluster', () => {
    expect(codes(capacity(even, four))).toEqual([]);
  });

  it('says when the figures leave data out, in the verdict too', async () => {
    const partial = capacity(
      profileOf((slot) => (slot < 4096 ? MIB : 0)),
      four,
      { maxmemory: '8gb' },
    );
    expect(codes(partial)).toEqual(['partial-dump']);
    expect(await render(partial, { width: 200 })).toContain('may cover only part of the data');
    expect(codes(capacity({ ...even, scope: { match: ['a*'] } }, four))).toEqual(['filtered']);
    expect(codes(capacity(even, { ...four, primaries: four.primaries.slice(1) }))).toEqual([
      'uncovered-slots',
    ]);
  });

  it('notes two dumps of one server, as a plan does', () => {
    const key = { name: 'big', nameLength: 3, database: 0, slot: 0, bytes: 9, type: 'string', elements: 1 };
    const twice = { ...even, topKeys: [key, key] };
    expect([capacity(twice, four), plan(twice, four)].map(codes)).toEqual([
      ['repeated-keys'],
      ['repeated-keys'],
    ]);
  });

  it('notes a cluster that is near 1,000 nodes, or will be', () => {
    const shards = (count) =>
      clusterOn(...Array.from({ length: count }, (_, host) => [`a${host}`, `b${host}`]));
    expect(codes(capacity(even, shards(300)))).toEqual([]);
    expect(codes(capacity(even, shards(450)))).toEqual(['many-nodes']);
    expect(codes(capacity(even, shards(300), { maxmemory: '128mb', growth: 0.1 }))).toEqual(['many-nodes']);
  });
});

describe("a server's own figure", () => {
  const whole = clusterOn(['a']);
  const reporting = (usedMemory, options = {}, source = {}) => {
    const server = { family: 'redis', version: '7.4.7' };
    return capacity(
      profileOf(() => MIB, { source: { server, usedMemory, ...source } }),
      whole,
      options,
    );
  };
  const modelled = reporting(undefined).nodes[0].usedMemory;

  it.each([13 * GIB, 19 * GIB])('is followed at %i bytes, and is then packed with the keys', (figure) => {
    const result = reporting(figure, { growth: 1, months: 1, headroom: 0, nodeSizes: [1.01 * GIB] });
    expect(result.nodes[0]).toMatchObject({ usedMemory: figure, parts: { correction: figure - modelled } });
    // What the server has beyond its keys does not grow.
    expect(result.nodes[0].forecast[1] / (figure + Math.min(figure, modelled))).toBeCloseTo(1, 2);
    expect(result.sizing.rows[0].now.primaries).toBe(figure / GIB);
    expect(codes(result)).toEqual([]);
  });

  it('is counted apart when the keys cannot explain it', () => {
    expect(reporting(32 * GIB).nodes[0]).toMatchObject({
      usedMemory: 32 * GIB,
      parts: { correction: 0, other: 32 * GIB - modelled },
    });
    expect(codes(reporting(32 * GIB))).toEqual(['unexplained-memory']);
    expect(reporting(MIB).nodes[0].usedMemory).toBe(modelled);
  });

  it('is named in the advice when it is large', async () => {
    const text = await render(reporting(31 * GIB, { maxmemory: '32gb' }), { format: 'markdown' });
    expect(text).toContain('15.0 GiB on a:7001 is not keys');
  });

  it('is not applied to another server, to a standalone one, or to other keys', () => {
    const results = [
      reporting(19 * GIB, { server: 'valkey-9.1' }),
      reporting(19 * GIB, {}, { clusterMode: false }),
      reporting(19 * GIB, {}, { keys: 5 }),
    ];
    expect(results.map(({ totals }) => totals.parts.correction)).toEqual([0, 0, 0]);
    expect(results.flatMap(codes)).toEqual([]);
  });
});
