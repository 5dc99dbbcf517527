import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { memoryModel } from '../../src/capacity/memory-model.ts';
import { CheckError, plan } from '../../src/index.ts';
import { topologyAfter } from '../../src/plan/change.ts';
import {
  clusterOf,
  profileOf,
  replay,
  SHAPE_NAMES,
  slotList,
  SLOTS,
  total,
  trafficOf,
  workload,
} from './support.ts';

const sometimes = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });

const scenario = fc.record({
  shape: fc.constantFrom(...SHAPE_NAMES),
  seed: fc.nat(1000),
  count: fc.integer({ min: 3, max: 14 }),
  stripe: sometimes(fc.constantFrom(1, 37, 900)),
  joined: fc.boolean(),
  add: fc.nat(3),
  remove: fc.boolean(),
  weight: sometimes(fc.constantFrom(0.3, 1.5, 3)),
  by: fc.constantFrom('bytes', 'bytes', 'keys', 'cpu'),
  tolerance: fc.constantFrom(0.01, 0.01, 0.002, 0.1),
  pin: sometimes(fc.nat(500)),
  budgetPercent: sometimes(fc.integer({ min: 0, max: 60 })),
  memoryPercent: sometimes(fc.integer({ min: 100, max: 180 })),
});

function setUp({
  shape,
  seed,
  count,
  stripe,
  joined,
  remove,
  weight,
  pin,
  budgetPercent,
  memoryPercent,
  ...rest
}) {
  const bytes = workload(shape, seed);
  const cpu = workload('zipf', seed + 1).map((time, slot) => (slot % 3 ? time : 0));
  const profile = profileOf(bytes);
  // The last primary has failed; the one before it may have joined without slots.
  const owners = joined ? count - 1 : count;
  const topology = clusterOf(count + 1, (slot) =>
    Math.floor(stripe ? (slot / stripe) % owners : (slot * owners) / SLOTS),
  );
  topology.primaries[count].failed = true;
  const { base, perSlot } = memoryModel(profile)!;
  const staying = count + rest.add - Number(remove);
  const options = {
    ...rest,
    traffic: rest.by === 'cpu' ? trafficOf(cpu) : undefined,
    remove: remove ? ['n1'] : [],
    weights: weight ? { n0: weight } : {},
    pin: pin === undefined || stripe ? undefined : `0-${pin}`,
    budget: budgetPercent === undefined ? undefined : (total(bytes) * budgetPercent) / 100,
    maxmemory: memoryPercent && Math.ceil(base + (total(perSlot) * memoryPercent) / 100 / staying),
  };
  return { bytes, profile, topology, options, base, perSlot, failed: `n${count}` };
}

function planOrNothing(profile, topology, options) {
  try {
    return plan(profile, topology, options);
  } catch (error) {
    if (
      error instanceof CheckError &&
      (options.maxmemory || (options.budget !== undefined && options.remove.length > 0))
    )
      return undefined;
    throw error;
  }
}

function expectSound(drawn) {
  const { bytes, profile, topology, options, base, perSlot, failed } = setUp(drawn);
  const result = planOrNothing(profile, topology, options);
  fc.pre(result !== undefined);
  const room = (options.maxmemory ?? Infinity) - base;
  const { owners, after, moved } = replay(result, topology, perSlot, (move, loads) => {
    expect(move.keys > 0 ? loads.get(move.to) : 0).toBeLessThanOrEqual(room);
  });
  expect(Math.max(...after.values())).toBeLessThanOrEqual(room);
  expect(owners.filter((id) => id === failed || options.remove.includes(id))).toEqual([]);
  expect(Math.min(...moved)).toBeGreaterThan(options.pin ? drawn.pin : -1);

  const listed = result.nodes.flatMap(({ id, slotsAfter }) =>
    slotList(slotsAfter).filter((slot) => owners[slot] === id),
  );
  expect(listed.length).toBe(SLOTS);
  expect(total(result.nodes.map((node) => node.after.slots))).toBe(SLOTS);
  expect(result.moved.bytes).toBe(total(moved.map((slot) => bytes[slot])));
  expect(result.moved.bytes).toBeLessThanOrEqual(options.budget ?? Infinity);
  expect(result.bounds.moved.lowerBound).toBeLessThanOrEqual(result.moved.bytes!);

  // Under a budget the next plan goes on where this one stopped.
  const next = topologyAfter(result);
  next.primaries.reverse();
  const again =
    options.budget === undefined ? plan(profile, next, { ...options, add: 0, remove: [] }).moves : [];
  expect(again).toEqual([]);
}

it(
  'keeps every slot owned once and every limit, and leaves nothing for a second plan',
  { timeout: 120_000 },
  async () => {
    await fc.assert(fc.property(scenario, expectSound), {
      seed: 6,
      numRuns: 30,
      endOnFailure: true,
    });
  },
);

it('gives the same plan every time', () => {
  const run = () => JSON.stringify(plan(profileOf(workload('giants')), clusterOf(9), { add: 2 }));
  expect(run()).toBe(run());
});
