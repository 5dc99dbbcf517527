import { describe, expect, it } from 'vitest';
import { capacity, evenTopology, redactProfile, scan } from '../../src/index.ts';
import { expectRefusal, scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';
import { expectedSlot } from '../support/oracle.ts';
import { MIB, profileOf } from './clusters.ts';

const { write, path } = scratchFolder();
const three = evenTopology(3);
const MONTH = 365.25 / 12;

const rows = (count, key, bytes) =>
  Array.from({ length: count }, (_, index) => `${key(index)},${bytes}\n`).join('');
const dump = (name, users, events) =>
  write(
    name,
    'key,size_in_bytes\n' +
      rows(users, (id) => `user:${id}:profile`, 5000) +
      rows(events, (id) => `event:{acme}:${id}`, 1000),
  );
// The users are the larger prefix, and the events the growing one.
const [older, newer] = [dump('older.csv', 3000, 1000), dump('newer.csv', 3030, 4000)];

describe('growth from an older dump', () => {
  it('finds a planted growing prefix by name, and the primary that it lands on', async () => {
    const { measuredGrowth, nodes, sizing } = capacity(await scan([newer]), three, {
      since: await scan([older]),
      intervalDays: 2 * MONTH,
    });
    expect(measuredGrowth.prefixes).toMatchObject([
      { prefix: expect.stringMatching(/^event:/), before: 1e6, now: 4e6, monthly: 1, margin: 0 },
      { prefix: 'user:*:profile', before: 15e6, now: 15.15e6, monthly: expect.closeTo(0.005, 4), margin: 0 },
    ]);
    const slot = expectedSlot('acme');
    const hot = three.primaries.map(({ slots: [[from, to]] }) => from <= slot && slot <= to);
    expect(nodes.map(({ growth }) => growth > 0.1)).toEqual(hot);
    // The node's growth stays in the tag's slot, which then sets the least node size.
    const { forecast, usedMemory } = nodes[hot.indexOf(true)];
    expect(sizing.largestSlot.atHorizon.slot).toBe(slot);
    expect(sizing.largestSlot.atHorizon.memory).toBeGreaterThan(0.9 * (forecast[12] - usedMemory));
  });

  const on = (day, bytes = MIB) => profileOf(() => bytes, { source: { takenAt: day * 86_400_000 } });

  it("takes the interval from the snapshots' times", () => {
    expect(
      capacity(on(3 * MONTH, 1331), three, { since: on(0, 1000), model: 'compound' }).growth,
    ).toBeCloseTo(0.1, 9);
  });

  it('gives way to a rate that the user names', () => {
    const { nodes, measuredGrowth } = capacity(on(MONTH, 1500), three, { since: on(0, 1000), growth: 0.02 });
    expect([nodes[0].growth, measuredGrowth.total.monthly]).toEqual([0.02, 0.5]);
  });

  it('compares keys when the older dump has no sizes', () => {
    const since = profileOf(() => 1, { source: { facts: [] } });
    const { measuredGrowth } = capacity(
      profileOf(() => MIB, { keysPerSlot: 2 }),
      three,
      { since, intervalDays: MONTH },
    );
    expect(measuredGrowth).toMatchObject({ measure: 'keys', total: { monthly: 1 } });
  });

  it('does not pair the pseudonyms of profiles that were redacted apart', async () => {
    const [since, now] = (await Promise.all([scan([older]), scan([newer])])).map(redactProfile);
    expect(capacity(now, three, { since, intervalDays: MONTH }).measuredGrowth.prefixes).toBeNull();
  });

  it.each([
    ['a newer one', on(40), /Swap them/],
    ['one of the same hour', on(30), /less than an hour apart/],
    ['one without a time', profileOf(() => MIB), /--interval 30d/],
    ['an empty one', on(0, 0), /has no keys/],
    ['a filtered one', { ...on(0), scope: { match: ['a*'] } }, /different filters/],
    [
      'one shard',
      profileOf((slot) => (slot <= 5460 ? MIB : 0)),
      /older input has no keys of node-2 and node-3/,
    ],
  ])('refuses %s', (_, since, message) => {
    expect(() => capacity(on(30), three, { since })).toThrow(message);
  });
});

describe('slotscope capacity', () => {
  const command = ['capacity', newer, '--nodes', '3', '--maxmemory', '32mb'];
  const since = ['--since', older, '--interval', '2mo'];

  it('gives the same result as the library', async () => {
    const flags = [
      '--growth',
      '5%',
      '--months',
      '6',
      '--headroom',
      '10%',
      '--server',
      'valkey-9.1',
      '--node-sizes',
      '16mb,1gb',
    ];
    const options = {
      maxmemory: '32mb',
      growth: 0.05,
      months: 6,
      headroom: 0.1,
      server: 'valkey-9.1',
      nodeSizes: [16 * MIB, 1024 * MIB],
    };
    expect(await slotscopeJson([...command, ...flags])).toEqual(
      capacity(await scan([newer]), three, options),
    );
  });

  it.each([
    ['text', /runs out of its 25% headroom in \d+ days[^]*Growing prefixes[^]*event:/],
    ['markdown', /## Fewest primaries[^]*\| 32.0 MiB \\?\(current/],
    ['csv', /^id,address,slots,keys,bytes,used_memory,.*\r?\n(node-\d,.*\r?\n){3}$/],
  ])('writes %s', async (format, pattern) => {
    expect((await slotscope([...command, ...since, '--format', format])).stdout).toMatch(pattern);
  });

  it('matches prefixes between the dumps when it hides their names', async () => {
    const result = await slotscopeJson([...command, ...since, '--redact']);
    expect(result.measuredGrowth.prefixes[0]).toMatchObject({ before: 1e6, now: 4e6 });
    expect(JSON.stringify(result)).not.toMatch(/acme|event|user:/);
  });

  it.each([
    [['--headroom', '100%'], /less than 100%/],
    [['--interval', '30d'], /--since/],
    [[...since, '--out', older], /is an input/],
  ])('refuses %j', (flags, message) => expectRefusal([...command, ...flags], message));

  it('asks for an average key size when the dump has none', async () => {
    write('keys.txt', 'user:1\nuser:2\n');
    await expectRefusal(['capacity', path('keys.txt'), '--nodes', '3'], /--key-size/);
  });
});
