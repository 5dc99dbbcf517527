// From two assignments of slots to the moves between them, in an order that spares memory.
import type { Owners } from './planner/problem.ts';
import { sum, sumByNode } from './planner/problem.ts';

/** A move between nodes given by their indexes. */
export interface Step {
  from: number;
  to: number;
  slots: number[];
}

/** One step for each pair of nodes, by first slot. */
export function stepsBetween(before: Owners, after: Owners): Step[] {
  const steps = new Map<string, Step>();
  before.forEach((from, slot) => {
    const to = after[slot];
    if (from === to || from < 0 || to < 0) return;
    steps.getOrInsertComputed(`${from}>${to}`, () => ({ from, to, slots: [] })).slots.push(slot);
  });
  return [...steps.values()];
}

/**
 * Orders the steps so that a node sends before it receives, and its memory peaks at the start or the end.
 * Where nodes trade slots in a cycle, one step goes first with as many slots as fit. Gives undefined if no
 * node has room for that.
 */
export function orderSteps(
  before: Owners,
  after: Owners,
  { memory, memoryRoom }: { memory: Float64Array; memoryRoom: Float64Array },
): Step[] | undefined {
  const room = sumByNode(memory, before, memoryRoom.length).map((used, node) => memoryRoom[node] - used);
  const pending = new Set(stepsBetween(before, after));
  const incoming = Array.from(room, (): Step[] => []);
  const toSend = new Int32Array(room.length);
  for (const step of pending) {
    incoming[step.to].push(step);
    toSend[step.from]++;
  }
  const ordered: Step[] = [];
  const ready = [...pending].filter(({ to }) => toSend[to] === 0);
  const memoryOf = (slots: number[]): number => sum(slots.map((slot) => memory[slot]));

  const carryOut = (step: Step, slots: number[]): void => {
    ordered.push({ ...step, slots });
    room[step.from] += memoryOf(slots);
    room[step.to] -= memoryOf(slots);
    const done = new Set(slots);
    step.slots = step.slots.filter((slot) => !done.has(slot));
    if (step.slots.length > 0) return;
    pending.delete(step);
    if (--toSend[step.from] === 0) ready.push(...incoming[step.from].filter((each) => pending.has(each)));
  };

  const breakCycle = (): boolean => {
    let best: { step: Step; slots: number[] } | undefined;
    for (const step of pending) {
      const slots = slotsThatFit(step.slots, memory, room[step.to]);
      if (slots.length === step.slots.length) {
        best = { step, slots };
        break;
      }
      if (memoryOf(slots) > memoryOf(best?.slots ?? [])) best = { step, slots };
    }
    if (best) carryOut(best.step, best.slots);
    return best !== undefined;
  };

  for (let next = 0; pending.size > 0;) {
    if (next < ready.length) carryOut(ready[next], ready[next++].slots);
    else if (!breakCycle()) return undefined;
  }
  return ordered;
}

function slotsThatFit(slots: number[], memory: Float64Array, room: number): number[] {
  const fitting: number[] = [];
  for (const slot of slots) {
    if (memory[slot] <= room) {
      fitting.push(slot);
      room -= memory[slot];
    } else if (fitting.some((each) => memory[each] > 0)) break;
  }
  return fitting;
}
