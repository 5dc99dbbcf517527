// Replays a list of steps to find what each node holds before, during and after them.
import type { Warning } from '../model/errors.ts';
import { sumOver, toRanges } from '../model/slots.ts';
import type { Topology } from '../topology/topology.ts';
import type { PlanContext } from './context.ts';
import { clientEffects, durationOf, findBlockingKeys, largeKeysIn } from './migration.ts';
import type { Owners } from './planner/problem.ts';
import { sum } from './planner/problem.ts';
import type { Amount, Change, Move, NodeChange, NodeState } from './result.ts';
import { PLAN_MARKER, PLAN_VERSION } from './result.ts';
import type { Step } from './steps.ts';
import { trafficWarnings } from './traffic.ts';
import { counted } from '../model/quantities.ts';
import { strayWarnings } from '../analysis/warnings.ts';

export interface Proposal {
  steps: Step[];
  /** By node; 1 where not given. A node that ends without slots has no share in any case. */
  weights?: ArrayLike<number>;
  /** The nodes that leave the cluster. */
  removed?: ReadonlySet<number>;
  warnings: Warning[];
}

/** Everything that `impact` and `plan` both report. */
export function describeChange(
  context: PlanContext,
  { steps, weights, removed, warnings }: Proposal,
): Change {
  const { profile, rates, strays, traffic } = context;
  const after = context.before.slice();
  for (const { to, slots } of steps) for (const slot of slots) after[slot] = to;
  const slotsAfter = slotsByNode(after, context.nodes.length);
  const timelines = replay(context, steps);
  const shares = slotsAfter.map((slots, node) => (slots.length > 0 ? (weights?.[node] ?? 1) : 0));
  const level =
    sum(timelines.map((timeline, node) => (shares[node] > 0 ? timeline.after.load : 0))) / sum(shares) || 0;

  const nodes = context.nodes.map(
    ({ id, address, added, slots, maxmemory, replicas, failed }, node): NodeChange => {
      const { overLimit: _, ...timeline } = timelines[node];
      return {
        id,
        address,
        added,
        removed: removed?.has(node) ?? false,
        failed,
        replicas: replicas.map(({ id, address, failed }) => ({ id, address, failed })),
        maxmemory,
        fairLoad: level * shares[node],
        slots,
        slotsAfter: toRanges(slotsAfter[node]),
        ...timeline,
      };
    },
  );
  const moving = steps.flatMap(({ slots }) => slots);
  const largeKeys = largeKeysIn(context, moving);
  return {
    format: PLAN_MARKER,
    version: PLAN_VERSION,
    by: context.by,
    traffic: traffic ? { source: traffic.source, seconds: traffic.seconds } : null,
    totals: {
      keys: sumOver(profile.slots.keys) + sum(strays.map(({ keys }) => keys)),
      bytes: context.sized ? sumOver(profile.slots.bytes) + sum(strays.map(({ bytes }) => bytes!)) : null,
    },
    moved: movedBy(context, steps),
    imbalance: { before: imbalanceOf(asToday(nodes, weights), 'before'), after: imbalanceOf(nodes, 'after') },
    overLimit: nodes.filter((_, node) => timelines[node].overLimit).map(({ id }) => id),
    moves: steps.map((step) => toMove(context, step)),
    nodes,
    strays,
    blockingKeys: findBlockingKeys(context, steps, largeKeys),
    maxBulkBytes: context.maxBulkBytes,
    hasAtomicMigration: context.hasAtomicMigration,
    duration: {
      legacy: durationOf(context, moving, largeKeys, 'legacy'),
      atomic: durationOf(context, moving, largeKeys, 'atomic'),
      rates,
    },
    clients: clientEffects(context, moving, largeKeys),
    inputs: profile.sources.map(({ name, takenAt }) => ({ name, takenAt })),
    warnings: [
      ...strayWarnings(strays, { primaries: context.nodes }),
      ...warnings,
      ...(traffic ? trafficWarnings(traffic, context.by, { primaries: context.nodes, migrating: [] }) : []),
      ...strayHazards(context, after, removed),
    ],
  };
}

/** With the fair loads that they have before any node joins or leaves. */
function asToday(nodes: NodeChange[], weights: Proposal['weights']): NodeChange[] {
  const shares = nodes.map(({ slots }, node) => (slots.length > 0 ? weights?.[node] || 1 : 0));
  const level = sum(nodes.map(({ before }, node) => (shares[node] > 0 ? before.load : 0))) / sum(shares) || 0;
  return nodes.map((each, node) => ({ ...each, fairLoad: level * shares[node] }));
}

/** Where the change would bring unreachable keys back to life, or throw them away. */
function strayHazards(
  { strays, nodes }: PlanContext,
  after: Owners,
  removed?: ReadonlySet<number>,
): Warning[] {
  return strays.flatMap(({ id, keys, slots }) => {
    const node = nodes.findIndex((each) => each.id === id);
    if (node < 0) return [];
    const { address } = nodes[node];
    if (removed?.has(node)) {
      const message = `${address} is to leave with ${counted(keys, 'unreachable key')}, which no move takes along.`;
      return [{ code: 'stray-keys-lost', message }];
    }
    const revived = slots.find(({ slot }) => after[slot] === node);
    if (!revived) return [];
    const message = `Slot ${revived.slot} would go to ${address}, which holds ${counted(revived.keys, 'unreachable key')} of it. Clients would see them again, so apply refuses this without --replace.`;
    return [{ code: 'stray-keys-revived', message }];
  });
}

function toMove(context: PlanContext, { from, to, slots }: Step): Move {
  const { keys, bytes, memory } = stateOf(context, slots);
  const { nodes } = context;
  return { from: nodes[from].id, to: nodes[to].id, slots: toRanges(slots), keys, bytes, memory };
}

export function imbalanceOf<Stage extends string>(
  nodes: (Record<Stage, NodeState> & { fairLoad: number })[],
  stage: Stage,
): number {
  const ratios = nodes.filter(({ fairLoad }) => fairLoad > 0).map((node) => node[stage].load / node.fairLoad);
  return ratios.length > 0 ? Math.max(...ratios) : 1;
}

/** The cluster once a plan or an impact has been carried out. */
export function topologyAfter({ nodes }: Pick<Change, 'nodes'>): Topology {
  const primaries = nodes
    .filter(({ removed }) => !removed)
    .map(({ id, address, failed, slotsAfter, replicas }) => ({
      id,
      address,
      failed,
      slots: slotsAfter,
      replicas,
    }));
  return { primaries, migrating: [] };
}

interface NodeTimeline {
  before: NodeState;
  peak: NodeState;
  after: NodeState;
  sent: Amount;
  received: Amount;
  /** Whether it ever takes in more than its memory holds. */
  overLimit: boolean;
}

const FIGURES = ['slots', 'keys', 'bytes', 'load', 'memory'] as const;
type SlotTotals = Record<(typeof FIGURES)[number], number>;

function measure({ profile, load, memory }: PlanContext, slots: readonly number[]): SlotTotals {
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
function stateOf(context: PlanContext, slots: readonly number[]): NodeState {
  return toState(context, measure(context, slots), 0);
}

/** The slots, keys and bytes that some steps move. */
export function movedBy(context: PlanContext, steps: readonly Step[]): Amount {
  const moving = steps.flatMap(({ slots }) => slots);
  return amountOf(stateOf(context, moving));
}

function amountOf({ slots, keys, bytes }: Amount): Amount {
  return { slots, keys, bytes };
}

function toState({ sized, hasMemoryModel }: PlanContext, figures: SlotTotals, baseMemory: number): NodeState {
  return {
    ...figures,
    bytes: sized ? figures.bytes : null,
    memory: hasMemoryModel ? figures.memory + baseMemory : null,
  };
}

function slotsByNode(owners: Owners, nodeCount: number): number[][] {
  const slots = Array.from({ length: nodeCount }, (): number[] => []);
  owners.forEach((node, slot) => node >= 0 && slots[node].push(slot));
  return slots;
}

export function replay(context: PlanContext, steps: readonly Step[]): NodeTimeline[] {
  const running = slotsByNode(context.before, context.nodes.length).map((slots, node) => {
    const before = measure(context, slots);
    const { stray } = context.nodes[node];
    for (const figure of ['keys', 'bytes', 'memory'] as const) before[figure] += stray[figure];
    if (context.by === 'keys' || context.by === 'bytes') before.load += stray[context.by];
    const [sent, received] = [measure(context, []), measure(context, [])];
    return { before, now: { ...before }, peak: { ...before }, sent, received, overLimit: false };
  });
  for (const { from, to, slots } of steps) {
    const moving = measure(context, slots);
    const [source, target] = [running[from], running[to]];
    for (const figure of FIGURES) {
      source.now[figure] -= moving[figure];
      source.sent[figure] += moving[figure];
      target.now[figure] += moving[figure];
      target.received[figure] += moving[figure];
      target.peak[figure] = Math.max(target.peak[figure], target.now[figure]);
    }
    target.overLimit ||=
      moving.memory > 0 && target.now.memory - context.nodes[to].stray.memory > context.memoryRoom[to];
  }
  return running.map(({ before, peak, now, sent, received, overLimit }, node) => {
    const fixed = context.baseMemory + context.nodes[node].otherMemory;
    const state = (figures: SlotTotals): NodeState => toState(context, figures, fixed);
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
