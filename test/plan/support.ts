import { expect } from 'vitest';
import type { Plan, Profile, Topology } from '../../src/index.ts';
import { render } from '../../src/index.ts';
import { emptyCounts } from '../../src/profile/counts.ts';
import { seededRandom } from '../../src/model/random.ts';

export const SLOTS = 16384;

export const total = (values) => [...values].reduce((sum, value) => sum + value, 0);
export const slotList = (ranges) =>
  ranges.flatMap(([from, to]) => Array.from({ length: to - from + 1 }, (_, at) => from + at));

/** A whole cluster's profile from bytes for each slot, with one key for every 500 bytes begun. */
export function profileOf(
  bytes,
  { sized = true, keys = undefined as ArrayLike<number> | undefined } = {},
): Profile {
  const counts = emptyCounts();
  counts.slots.keys.set(keys ?? Array.from(bytes, (size: number) => Math.ceil(size / 500)));
  if (sized) counts.slots.bytes.set(bytes);
  const source = {
    name: 'made',
    format: 'test',
    keys: total(counts.slots.keys),
    bytes: total(counts.slots.bytes),
  };
  return {
    ...counts,
    sources: [{ ...source, facts: sized ? ['bytes'] : [] }],
    scope: {},
    wholeCluster: true,
    warnings: [],
  };
}

/** Nodes `n0`, `n1`, ... from the owner of each slot; by default in equal runs. */
export function clusterOf(count, ownerOf = (slot) => Math.floor((slot * count) / SLOTS)): Topology {
  const primaries = Array.from({ length: count }, (_, node) => ({
    id: `n${node}`,
    address: `192.0.2.1:${7000 + node}`,
    failed: false,
    slots: [] as [number, number][],
    replicas: [],
  }));
  for (let slot = 0; slot < SLOTS; slot++) {
    const slots = primaries[ownerOf(slot)]?.slots ?? [];
    if (slots.at(-1)?.[1] === slot - 1) slots.at(-1)![1] = slot;
    else slots.push([slot, slot]);
  }
  return { primaries, migrating: [] };
}

export function withSlots(sizes: Record<number, number>, background = 0) {
  return Object.assign(new Float64Array(SLOTS).fill(background), sizes);
}

function scatter(random, count, sizeOf, bytes = new Float64Array(SLOTS)) {
  for (let item = 0; item < count; item++) bytes[Math.floor(random() * SLOTS)] += Math.ceil(sizeOf(item));
  return bytes;
}

const even = (random) => new Float64Array(SLOTS).map(() => 8000 + Math.floor(random() * 4000));

const SHAPES = {
  uniform: even,
  slope: (random) => even(random).map((bytes, slot) => (slot < 4000 ? 4 * bytes : bytes)),
  zipf: (random) => scatter(random, 3000, (rank) => 1e7 / (rank + 1), even(random)),
  heavyTail: (random) => scatter(random, 50_000, () => 2000 / (1 - random()) ** 0.6),
  giants: (random) => scatter(random, 4, () => 1e7 + 6e7 * random(), even(random)),
  sparse: (random) => scatter(random, 400, () => 1e5 + 4e5 * random()),
  handful: (random) => scatter(random, 12, () => 1e6 + 3e7 * random()),
};
export const SHAPE_NAMES = Object.keys(SHAPES);
export const workload = (shape, seed = 1): Float64Array => SHAPES[shape](seededRandom(seed));

/** Carries out a plan's moves slot by slot, trusting none of its figures. */
export function replay(
  { moves, nodes }: Pick<Plan, 'moves' | 'nodes'>,
  topology: Topology,
  perSlot,
  onMove = (_move, _loads) => {},
) {
  const owners = Array<string>(SLOTS);
  const loads = new Map(nodes.map(({ id }) => [id, 0]));
  const add = (id, amount) => loads.set(id, loads.get(id)! + amount);
  for (const { id, slots } of topology.primaries) {
    for (const slot of slotList(slots)) {
      owners[slot] = id;
      add(id, perSlot[slot]);
    }
  }
  const before = new Map(loads);
  const moved = moves.flatMap(({ slots }) => slotList(slots));
  expect(new Set(moved).size).toBe(moved.length);
  for (const move of moves) {
    const slots = slotList(move.slots);
    expect(slots.filter((slot) => owners[slot] !== move.from)).toEqual([]);
    expect(move.to).not.toBe(move.from);
    for (const slot of slots) {
      owners[slot] = move.to;
      add(move.from, -perSlot[slot]);
      add(move.to, perSlot[slot]);
    }
    onMove(move, loads);
  }
  return { owners, before, after: loads, moved, movedLoad: total(moved.map((slot) => perSlot[slot])) };
}

/** The lines of each block of commands in the Markdown report. */
export async function commandsOf(result) {
  const markdown = await render(result, { format: 'markdown' });
  return [...markdown.matchAll(/^(`{3,})sh\n([^]*?)\n\1$/gm)].map(([, , block]) => block.split('\n'));
}

/** Ten seconds of a running cluster, with these CPU times and as many bytes. */
export function trafficOf(cpu) {
  const slots = { commands: null, cpuMicroseconds: [...cpu], bytes: [...cpu] };
  return {
    source: 'cluster' as const,
    seconds: 10,
    redacted: false,
    verdict: { kind: 'spread' },
    hotSlots: [],
    slots,
    logs: [],
    warnings: [],
  };
}
