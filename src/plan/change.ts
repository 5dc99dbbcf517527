import type { Warning } from '../model/errors.ts';
import { sumOver, toRanges } from '../model/slots.ts';
import type { Topology } from '../topology/topology.ts';
import { clientEffects, durationOf, findBlockingKeys } from './migration.ts';
import { sum } from './planner/problem.ts';
import { amountOf, replay, slotsByNode, stateOf } from './replay.ts';
import type { Change, Move, NodeChange, NodeState } from './result.ts';
import { PLAN_MARKER, PLAN_VERSION } from './result.ts';
import type { Scene } from './scene.ts';
import type { Step } from './steps.ts';

export interface Proposal {
  steps: Step[];
  /** By node; 1 where not given. A node that ends without slots has no share in any case. */
  weights?: ArrayLike<number>;
  /** The nodes that leave the cluster. */
  removed?: ReadonlySet<number>;
  warnings: Warning[];
}

/** Everything that `impact` and `plan` both report. */
export function priceChange(scene: Scene, { steps, weights, removed, warnings }: Proposal): Change {
  const { profile, rates } = scene;
  const after = scene.before.slice();
  for (const { to, slots } of steps) for (const slot of slots) after[slot] = to;
  const slotsAfter = slotsByNode(after, scene.nodes.length);
  const journeys = replay(scene, steps);
  const shares = slotsAfter.map((slots, node) => (slots.length > 0 ? (weights?.[node] ?? 1) : 0));
  const level =
    sum(journeys.map((journey, node) => (shares[node] > 0 ? journey.after.load : 0))) / sum(shares) || 0;

  const nodes = scene.nodes.map(
    ({ id, address, added, slots, maxmemory, replicas, failed }, node): NodeChange => {
      const { overLimit: _, ...journey } = journeys[node];
      return {
        id,
        address,
        added,
        removed: removed?.has(node) ?? false,
        failed,
        replicas: replicas.map((replica) => ({
          id: replica.id,
          address: replica.address,
          failed: replica.failed,
        })),
        maxmemory,
        fairLoad: level * shares[node],
        slots,
        slotsAfter: toRanges(slotsAfter[node]),
        ...journey,
      };
    },
  );
  const moving = steps.flatMap(({ slots }) => slots);
  return {
    format: PLAN_MARKER,
    version: PLAN_VERSION,
    by: scene.by,
    totals: { keys: sumOver(profile.slots.keys), bytes: scene.sized ? sumOver(profile.slots.bytes) : null },
    moved: amountOf(stateOf(scene, moving)),
    imbalance: {
      before: imbalanceOf(
        nodes,
        nodes.map((node) => node.before),
      ),
      after: imbalanceOf(
        nodes,
        nodes.map((node) => node.after),
      ),
    },
    overLimit: nodes.filter((_, node) => journeys[node].overLimit).map(({ id }) => id),
    moves: steps.map((step) => toMove(scene, step)),
    nodes,
    blockingKeys: findBlockingKeys(scene, steps),
    maxBulkBytes: scene.maxBulkBytes,
    duration: {
      legacy: durationOf(scene, moving, rates.legacy),
      atomic: durationOf(scene, moving, rates.atomic),
      rates,
    },
    clients: clientEffects(scene, moving),
    warnings,
  };
}

function toMove(scene: Scene, { from, to, slots }: Step): Move {
  const { keys, bytes, memory } = stateOf(scene, slots);
  return { from: scene.nodes[from].id, to: scene.nodes[to].id, slots: toRanges(slots), keys, bytes, memory };
}

export function imbalanceOf(nodes: readonly NodeChange[], states: readonly NodeState[]): number {
  const ratios = nodes.flatMap(({ fairLoad }, node) => (fairLoad > 0 ? [states[node].load / fairLoad] : []));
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
