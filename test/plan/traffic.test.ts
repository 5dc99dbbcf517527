import { describe, expect, test } from 'vitest';
import { impact, plan, redactProfile, render } from '../../src/index.ts';
import { expectRefusal, fixture, scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';
import { expectedSlot } from '../support/oracle.ts';
import { logOf, times } from '../traffic/support.ts';
import { clusterOf, profileOf, replay, SLOTS, total, trafficOf, workload } from './support.ts';

const { path, write } = scratchFolder();
const uniform = profileOf(workload('uniform'));
const perSlot = (load) => new Float64Array(SLOTS).map((_, slot) => load(slot));

test('a few busy slots move, and little data with them', async () => {
  const cpu = perSlot((slot) => (slot < 5000 && slot % 500 === 0 ? 1e6 : 100));
  const result = plan(uniform, clusterOf(5), { traffic: trafficOf(cpu) });
  expect(Math.max(...replay(result, clusterOf(5), cpu).after.values())).toBeLessThanOrEqual(
    (1.05 * total(cpu)) / 5,
  );
  expect(result).toMatchObject({ by: 'cpu', traffic: { seconds: 10 }, gain: { worthwhile: true } });
  expect(result.gain.movedShare).toBeLessThan(0.01);
  expect(await render(result)).toMatch(
    /from 73\.3% of a core[^]*Memory: the fullest node[^]*Predicted used_memory/,
  );
});

test('the plan advises against moving much data for a small gain', async () => {
  const result = plan(uniform, clusterOf(3), {
    traffic: trafficOf(perSlot((slot) => (slot === 7 ? 1e6 : 15))),
  });
  expect(result.gain.worthwhile).toBe(false);
  const text = await render(result);
  expect(text).toMatch(/^Not worth it/);
  expect(text).not.toContain('To carry it out');
  expect(
    plan(uniform, clusterOf(3), { traffic: trafficOf(perSlot(() => 1)), remove: ['n1'] }).gain,
  ).toBeNull();
});

test('slots without traffic stay where they are', () => {
  const result = plan(uniform, clusterOf(3), {
    traffic: trafficOf(perSlot((slot) => (slot === 7 ? 1e6 : 0))),
  });
  expect(result).toMatchObject({ moves: [], oversizedSlots: [{ slot: 7 }] });
});

test('what an idle cluster shows moves nothing, and cannot place new nodes', async () => {
  const traffic = { ...trafficOf(perSlot((slot) => Number(slot < 20))), verdict: { kind: 'idle' } };
  const lopsided = profileOf(perSlot((slot) => (slot < 3000 ? 1000 : 0)));
  const result = plan(
    lopsided,
    clusterOf(4, (slot) => Math.floor((slot * 3) / SLOTS)),
    { traffic, complete: true },
  );
  expect(result.moves).toEqual([]);
  expect(await render(result)).toMatch(/^Nothing to move: there was too little traffic/);
  expect(() => plan(uniform, clusterOf(3), { traffic, add: 1 })).toThrow(/too little traffic/);
});

test('impact prices given moves in traffic', () => {
  const result = impact(uniform, clusterOf(2), {
    traffic: trafficOf(perSlot((slot) => slot)),
    moves: ['10=n1'],
  });
  expect(result.nodes[1].after.load - result.nodes[1].before.load).toBe(10);
});

test('a busy key is not named beside hidden names, nor for a figure that it was not ranked by', () => {
  const busiest = { kind: 'key', key: 'secret', shareOfSlot: 1 };
  const traffic = {
    ...trafficOf(perSlot((slot) => (slot === 7 ? 1e6 : 1))),
    hotSlots: [{ slot: 7, busiest }],
  };
  const named = (profile, by) => plan(profile, clusterOf(3), { traffic, by }).oversizedSlots[0].busiest;
  expect([named(uniform, 'cpu'), named(uniform, 'network'), named(redactProfile(uniform), 'cpu')]).toEqual([
    busiest,
    null,
    null,
  ]);
});

describe('the command', () => {
  const dump = write(
    'keys.csv',
    ['key,bytes', '{a}archive,9000000', '{a}counter,50', ...times(3000, (id) => `user:${id},100`)].join('\n'),
  );
  const log = write(
    'node.log',
    logOf(times(6000, (index) => (index % 2 ? 'INCR {a}counter' : `GET user:${index}`))),
  );
  const planBy = (...flags) => ['plan', dump, '--nodes', '3', ...flags];

  test('names the busy key of a slot, and not its largest', async () => {
    await slotscope(['traffic', log, '--out', path('traffic.json')]);
    const result = await slotscopeJson(planBy('--traffic', path('traffic.json')));
    expect(result).toMatchObject({
      by: 'commands',
      oversizedSlots: [{ slot: expectedSlot('a'), load: 3000, filler: null, busiest: { key: '{a}counter' } }],
    });
    const { stdout } = await slotscope(planBy('--traffic', path('traffic.json'), '--by', 'commands'));
    expect(stdout).toMatch(/key \{a\}counter\) has 500 commands a second/);
    await expectRefusal(planBy('--traffic', path('traffic.json'), '--by', 'cpu'), /no CPU times/);
    await expectRefusal(planBy('--traffic', path('traffic.json'), '--by', 'bytes'), /does not use --traffic/);
  });

  test('does not plan from the counters in a profile of version 1', async () => {
    await expectRefusal(
      ['plan', fixture('profile/v1-small.profile'), '--nodes', '3', '--by', 'cpu'],
      /slotscope traffic .* --traffic/,
    );
  });

  test.each([
    ['a log', log, /not a whole traffic report/],
    [
      'a newer report',
      write('newer.json', '{"format":"slotscope-traffic","version":2}'),
      /Upgrade slotscope/,
    ],
    [
      'a damaged one',
      write('damaged.json', '{"format":"slotscope-traffic","version":1}'),
      /its source is damaged/,
    ],
  ])('refuses %s', async (_, file, message) => {
    await expectRefusal(planBy('--traffic', file), message);
  });
});
