// How far the cluster is through a plan. The nodes themselves are the record, so any run can take over from another.
import { ClusterError } from '../../model/errors.ts';
import { SLOT_COUNT, slotsIn } from '../../model/slots.ts';
import type { Move, StoredPlan } from '../../plan/result.ts';
import type { Migration } from '../../topology/topology.ts';
import type { NodeState, Survey } from './survey.ts';
import { disagreement } from './survey.ts';
import { NotReady } from './waiting.ts';

/** A move of the plan as it stands now. An end is missing while its shard has no working primary. */
export interface Step {
  move: Move;
  source?: NodeState;
  target?: NodeState;
  /** Slots that are not yet handed over on both ends. */
  remaining: number[];
  /** Those of them that a legacy migration has begun. */
  open: number[];
  /** Those of them that an atomic migration is moving now. */
  running: number[];
}

/** A step whose ends are both there. */
export type Transfer = Required<Step>;

export function hasEnds(step: Step): step is Transfer {
  return step.source !== undefined && step.target !== undefined;
}

/** `begun` holds the slots that this run has opened, since a failover can wipe their marks from both ends. */
export function readSteps(
  plan: StoredPlan,
  survey: Survey,
  shards: Map<string, NodeState>,
  begun: readonly number[],
): Step[] {
  const steps = plan.moves.map((move) => stepOf(move, shards.get(move.from), shards.get(move.to), begun));
  requireOneOwner(survey, steps);
  refuseOtherMigrations(survey, steps);
  return steps;
}

function stepOf(
  move: Move,
  source: NodeState | undefined,
  target: NodeState | undefined,
  begun: readonly number[],
): Step {
  const ends = [source, target].filter((end) => end !== undefined);
  const marked = new Set(ends.flatMap((end) => end.open.map(({ slot }) => slot)));
  const running = new Set(ends.flatMap(runningSlots).map(({ slot }) => slot));
  const remaining = slotsIn(move.slots).filter(
    (slot) => !target?.owned.has(slot) || marked.has(slot) || running.has(slot),
  );
  // The source has given these away, to a target that was replaced before it could tell its replica.
  const given = new Set(
    slotsIn(source?.view.primaries.find(({ id }) => id === target?.node.id)?.slots ?? []),
  );
  const open = new Set([...marked, ...begun]);
  return {
    move,
    source,
    target,
    remaining,
    open: remaining.filter((slot) => open.has(slot) || (given.has(slot) && !running.has(slot))),
    running: remaining.filter((slot) => running.has(slot)),
  };
}

function runningSlots({ tasks }: NodeState): Migration[] {
  return tasks
    .filter(({ running }) => running)
    .flatMap(({ from, to, slots }) => slotsIn(slots).map((slot) => ({ slot, from, to })));
}

/** Two primaries claim a slot for a moment while it is handed over, and in a failover. */
function requireOneOwner({ primaries }: Survey, steps: Step[]): void {
  const moving = new Set(steps.flatMap(({ open, running }) => [...open, ...running]));
  const owners: NodeState[] = [];
  for (const primary of primaries) {
    for (const slot of primary.owned) {
      if (owners[slot] && !moving.has(slot))
        throw disagreement(
          `both ${owners[slot].node.address} and ${primary.node.address} claim slot ${slot}`,
        );
      owners[slot] = primary;
    }
  }
}

/** Throws if a primary migrates a slot that is not its to send or receive, or with a partner of another shard. */
export function refuseOtherMigrations({ nodes, primaries }: Survey, steps: Step[]): void {
  const planned = new Map(steps.flatMap((step) => step.remaining.map((slot) => [slot, step])));
  // After a failover, a mark still names the old primary.
  const fits = (id: string, end?: NodeState): boolean => id === end?.node.id || !nodes.get(id)?.isPrimary;
  for (const primary of primaries) {
    const other = [...primary.open, ...runningSlots(primary)].find(({ slot, from, to }) => {
      const step = planned.get(slot);
      return !step || !fits(from, step.source) || !fits(to, step.target);
    });
    if (!other) continue;
    throw new ClusterError(
      'foreign-migration',
      `${primary.node.address} is migrating slot ${other.slot} in a way that is not in this plan. Let that finish, or close it with redis-cli --cluster fix.`,
    );
  }
}

/** Throws unless each slot is on the shard where the plan found it, or on the one where the plan sends it. */
export function requirePlannedOwners(
  plan: StoredPlan,
  { primaries }: Survey,
  shards: Map<string, NodeState>,
): void {
  const first = Array<StoredPlan['nodes'][number] | undefined>(SLOT_COUNT).fill(undefined);
  const last = Array<string | undefined>(SLOT_COUNT).fill(undefined);
  for (const node of plan.nodes) for (const [from, to] of node.slots) first.fill(node, from, to + 1);
  for (const move of plan.moves) for (const [from, to] of move.slots) last.fill(move.to, from, to + 1);
  const names = new Map(shards.entries().map(([name, primary]) => [primary, name]));
  for (const primary of primaries) {
    const name = names.get(primary);
    const slot = primary.owned
      .values()
      .find((slot) => !name || (name !== first[slot]?.id && name !== last[slot]));
    if (slot === undefined) continue;
    const label = ({ address, id }: { address: string; id: string }): string =>
      `${address} (${id.slice(0, 8)})`;
    const expected = first[slot] ? label(first[slot]) : 'no node';
    throw new ClusterError(
      'stale-plan',
      stale(`slot ${slot} is on ${label(primary.node)}, and the plan has it on ${expected}`),
    );
  }
}

/** The steps that have work left, once each has a source that owns its slots and a target. */
export function transfersOf(
  steps: Step[],
  { silent }: Survey,
  addressOf: (name: string) => string,
): Transfer[] {
  return steps
    .filter(({ remaining }) => remaining.length > 0)
    .map((step) => {
      const { move, source, target, remaining, open, running } = step;
      if (!target) {
        const mute = silent.find(({ isPrimary }) => isPrimary);
        if (mute) throw mute.error;
        const cause = `${addressOf(move.to)} is to receive slots, but is not a working primary of this cluster`;
        throw new ClusterError('stale-plan', stale(cause));
      }
      const moving = new Set([...open, ...running]);
      const lost = remaining.find((slot) => !source || !(source.owned.has(slot) || moving.has(slot)));
      if (lost !== undefined) throw new NotReady('stale-plan', stale(`no node owns slot ${lost}`));
      return step as Transfer;
    });
}

function stale(cause: string): string {
  return `The plan does not fit the cluster: ${cause}. Collect and plan again.`;
}
