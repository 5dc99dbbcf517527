// Carries out moves on paper.
import type { Owners } from './planner/problem.ts';
import type { Amount, NodeState } from './result.ts';
import type { Scene } from './scene.ts';
import type { Step } from './steps.ts';

export interface Journey {
  before: NodeState;
  peak: NodeState;
  after: NodeState;
  sent: Amount;
  received: Amount;
  /** Whether it ever takes in more than its memory holds. */
  overLimit: boolean;
}

const FIGURES = ['slots', 'keys', 'bytes', 'load', 'memory'] as const;
type Figures = Record<(typeof FIGURES)[number], number>;

function measure({ profile, load, memory }: Scene, slots: readonly number[]): Figures {
  const figures = { slots: slots.length, keys: 0, bytes: 0, load: 0, memory: 0 };
  for (const slot of slots) {
    figures.keys += profile.slots.keys[slot];
    figures.bytes += profile.slots.bytes[slot];
    figures.load += load[slot];
    figures.memory += memory[slot];
  }
  return figures;
}

/** What some slots hold. */
export function stateOf(scene: Scene, slots: readonly number[]): NodeState {
  return toState(scene, measure(scene, slots), 0);
}

export function amountOf({ slots, keys, bytes }: Amount): Amount {
  return { slots, keys, bytes };
}

function toState({ sized, modelled }: Scene, figures: Figures, baseMemory: number): NodeState {
  return {
    ...figures,
    bytes: sized ? figures.bytes : null,
    memory: modelled ? figures.memory + baseMemory : null,
  };
}

export function slotsByNode(owners: Owners, nodeCount: number): number[][] {
  const slots = Array.from({ length: nodeCount }, (): number[] => []);
  owners.forEach((node, slot) => node >= 0 && slots[node].push(slot));
  return slots;
}

export function replay(scene: Scene, steps: readonly Step[]): Journey[] {
  const tracks = slotsByNode(scene.before, scene.nodes.length).map((slots) => {
    const before = measure(scene, slots);
    const [sent, received] = [measure(scene, []), measure(scene, [])];
    return { before, now: { ...before }, peak: { ...before }, sent, received, overLimit: false };
  });
  for (const { from, to, slots } of steps) {
    const moving = measure(scene, slots);
    const [source, target] = [tracks[from], tracks[to]];
    for (const figure of FIGURES) {
      source.now[figure] -= moving[figure];
      source.sent[figure] += moving[figure];
      target.now[figure] += moving[figure];
      target.received[figure] += moving[figure];
      target.peak[figure] = Math.max(target.peak[figure], target.now[figure]);
    }
    target.overLimit ||= moving.memory > 0 && target.now.memory > scene.memoryRoom[to];
  }
  return tracks.map(({ before, peak, now, sent, received, overLimit }) => {
    const state = (figures: Figures): NodeState => toState(scene, figures, scene.baseMemory);
    return {
      before: state(before),
      peak: state(peak),
      after: state(now),
      sent: amountOf(state(sent)),
      received: amountOf(state(received)),
      overLimit,
    };
  });
}
