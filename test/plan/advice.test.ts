import { describe, expect, it } from 'vitest';
import { analyze, impact, plan, render, scan } from '../../src/index.ts';
import { seededRandom } from '../../src/model/random.ts';
import { evenTopology } from '../../src/topology/topology.ts';
import { scratchFolder } from '../support/cli.ts';

const scratch = scratchFolder();
const profileOf = (rows) =>
  scan(scratch.write('keys.csv', `key,size,type,num_elements\n${rows.join('\n')}\n`));
const markdown = (result) => render(result, { format: 'markdown' });

describe('a move with a long set', () => {
  const move = async (options = {}) =>
    impact(
      await profileOf(['{b}:members,40000000,set,5000000', '{b}:a,50,string,1', 'a,50,string,1']),
      evenTopology(2),
      {
        moves: ['0-4000=node-2'],
        ...options,
      },
    );

  it.each([{}, { rates: { atomic: { bytesPerSecond: [1e12, 1e12], slotsPerSecond: [1e9, 1e9] } } }])(
    'takes no less than the set stalls: %j',
    async (options) => {
      const { blockingKeys, duration, clients } = await move(options);
      const [{ stallSeconds }] = blockingKeys;
      expect(stallSeconds[0]).toBeGreaterThan(4);
      for (const seconds of [duration.legacy, duration.atomic, clients.ask.seconds])
        for (const end of [0, 1]) expect(seconds[end]).toBeGreaterThanOrEqual(stallSeconds[end]);
    },
  );

  it.each([
    ['redis-7.4', false],
    ['redis-8.2', false],
    ['valkey-8.1', false],
    ['redis-8.4', true],
    ['valkey-9.0', true],
    [undefined, null],
  ])('is offered atomic migration on %s: %s', async (server, offered) => {
    const result = await move({ server });
    expect(result.hasAtomicMigration).toBe(offered);
    expect(/atomic/i.test(await markdown(result))).toBe(offered !== false);
  });
});

describe('a wider tolerance', () => {
  const random = seededRandom(7);
  const rows = Array.from(
    { length: 60_000 },
    (_, index) => `user:${index},${Math.ceil(200 * random())},string,1`,
  );

  it('is named if it moves far less, with the figures of that plan', async () => {
    const [profile, topology] = [await profileOf(rows), evenTopology(300)];
    const close = plan(profile, topology);
    const wider = plan(profile, topology, { tolerance: close.widerTolerance.tolerance });
    expect(close.widerTolerance).toMatchObject({ moved: wider.moved, imbalance: wider.imbalance.after });
    expect(wider.moved.bytes).toBeLessThanOrEqual(close.moved.bytes / 2);
    expect(await markdown(close)).toMatch(/With `--tolerance [35]%` a plan would move only/);
  });

  it('is not where the moves fill a new node', async () => {
    expect(plan(await profileOf(rows), evenTopology(3), { add: 1 }).widerTolerance).toBeNull();
  });
});

it('calls a tag large, and has a cure for a queue that needs it', async () => {
  const rows = Array.from(
    { length: 3000 },
    (_, index) => `${index % 2 ? 'bull:{mail}' : 'user'}:${index},100,hash,3`,
  );
  const report = await markdown(analyze(await profileOf(rows), evenTopology(3)));
  expect(report).toMatch(/the large hash tag `\{mail\}`/);
  expect(report).toMatch(/must share a slot.*delete old ones or divide them among several tags/);
  expect(report).not.toMatch(/\bhot\b/);
});
