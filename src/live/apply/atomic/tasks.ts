// Atomic migration: the servers copy slots in the background and change their owner in one step. They do not check
// the outcome, so each task is watched while it runs, and judged when it has ended.
import { ClusterError } from '../../../model/errors.ts';
import { counted, formatCount } from '../../../model/quantities.ts';
import { slotsIn, toRanges } from '../../../model/slots.ts';
import { pollUntil } from '../../poll.ts';
import type { Context } from '../context.ts';
import { groupBySize } from '../groups.ts';
import type { Journal, PendingTask } from '../journal.ts';
import { nameSlots } from '../journal.ts';
import type { SlotLoad } from '../key-sizes.ts';
import { requireRoom, roomOf } from '../memory.ts';
import { awaitReplicas, tookOverInFull } from '../replicas.ts';
import type { Transfer } from '../steps.ts';
import { countAllKeys } from '../strays.ts';
import type { NodeState, Survey } from '../survey.ts';
import { disagreement } from '../survey.ts';
import type { Task } from './protocol.ts';

// Each task costs the source a fork, but memory is checked and Ctrl-C is honoured between tasks.
const TASK = { slots: 1024, bytes: 1 << 30, leastBytes: 4 << 20 };

/** A task takes at most half of the target's free memory, so that a low estimate shows before it does harm. */
export function nextTask(loads: SlotLoad[], target: NodeState): SlotLoad[] {
  const { used, limit } = roomOf(target.info);
  const bytes = Math.min(TASK.bytes, Math.max(TASK.leastBytes, (limit - used) / 2));
  return groupBySize(loads, ({ memory }) => memory, bytes, TASK.slots)[0];
}

const sum = (counts: number[]): number => counts.reduce((a, b) => a + b, 0);

function pendingTask({ node, info }: NodeState, slots: number[], keys: number): PendingTask {
  const { run_id, unexpected_error_replies } = info;
  return { slots, keys, target: { node, info: { run_id, unexpected_error_replies } } };
}

export class AtomicMigration {
  readonly #context: Context;
  /** The tasks that had ended when this run began to watch the pending one. */
  #earlier?: Set<string>;
  /** If this run has cancelled the pending task, the error that it had then. */
  #cancelledFor?: string;

  constructor(context: Context) {
    this.#context = context;
  }

  async start(transfer: Transfer, loads: SlotLoad[]): Promise<void> {
    const { target } = transfer;
    const slots = loads.map(({ slot }) => slot);
    const protocol = target.protocol!;
    this.#begin(
      transfer,
      pendingTask(target, slots, sum(await countAllKeys(transfer.source.connection, slots))),
    );
    await transfer[protocol.driver].connection.call(...protocol.start(toRanges(slots), target.node.id));
  }

  /** Waits until both ends are done with their task, which may be an earlier run's. */
  async follow(transfer: Transfer): Promise<void> {
    if (!this.#earlier)
      this.#begin(transfer, this.#pending ?? pendingTask(transfer.target, transfer.running, 0));
    const { surveyor, targets, progress } = this.#context;
    await pollUntil(async () => {
      const { nodes, silent } = await surveyor.of([transfer.source.node, transfer.target.node]);
      if (silent.length > 0) throw silent[0].error;
      const [source, target] = [transfer.source, transfer.target].map(({ node }) => nodes.get(node.id)!);
      const running = [...source.tasks, ...target.tasks].filter((task) => task.running);
      if (running.length === 0) return true;
      try {
        targets.check(target, target.info);
        requireRoom(target.node.address, target.info, 0);
      } catch (error) {
        await this.#cancel(source, target);
        throw error;
      }
      // Redis tries a failed import again for ever.
      if (running.some(({ error }) => error) || this.#importErrors(target) > 0)
        await this.#cancel(source, target);
      progress.alive();
      progress.announce();
      return false;
    }, Infinity);
  }

  /** Reports any harm that the last task did. If it failed and did none, gives the reason. */
  async judge({ source, target }: Partial<Transfer>, survey: Survey): Promise<string | undefined> {
    const [attempt, earlier, cancelledFor] = [this.#pending, this.#earlier, this.#cancelledFor];
    if (!attempt || !target) return undefined;
    const { slots, keys } = attempt;
    const { journal, targets } = this.#context;
    const errors = this.#importErrors(target);
    if (!slots.every((slot) => target.owned.has(slot))) {
      if (!slots.every((slot) => source?.owned.has(slot)))
        throw disagreement(`no node owns ${nameSlots(slots)}`);
      this.#end();
      // A task that failed while no run was watching is simply started again.
      if (!earlier) return undefined;
      const ended = [...target.tasks, ...source!.tasks].filter(({ id }) => !earlier.has(id));
      const reasons = [...new Set(ended.map(({ error }) => error).filter(Boolean))].join('; ');
      const what = `the atomic migration of ${nameSlots(slots)} from ${source!.node.address} to ${target.node.address}`;
      if (errors > 0)
        return `${what} was cancelled when the target refused ${counted(errors, 'command')} of it`;
      if (ended.some(({ cancelled }) => cancelled) && cancelledFor === undefined)
        throw new ClusterError('migration-failed', `Somebody cancelled ${what}.`);
      return `${what} failed: ${cancelledFor || reasons || 'its nodes give no reason'}`;
    }

    if (errors > 0) {
      journal.report(
        'keys-lost',
        `${target.node.address} refused ${counted(errors, 'command')} while it imported ${nameSlots(slots)}, and took the slots all the same. The keys of those commands are lost; its log names them. Restore them from a backup, and go on with --method legacy.`,
      );
    }
    if (!tookOverInFull(target, attempt.target, survey)) {
      const held = sum(await countAllKeys(target.connection, slots));
      if (held < keys) {
        journal.report(
          'keys-lost',
          `The target failed over just after it had taken ${nameSlots(slots)}. ${target.node.address} holds ${formatCount(held)} of their keys, where the source had ${formatCount(keys)}. Unless the others were deleted or have expired, they are lost; restore them from a backup.`,
        );
      }
    } else await awaitReplicas(target, survey);
    this.#end();
    targets.check(target, target.info);
    return undefined;
  }

  /** The slots of the task that has yet to be judged. */
  get slots(): number[] {
    return this.#pending?.slots ?? [];
  }

  get #pending(): PendingTask | undefined {
    return this.#context.journal.notes.task;
  }

  #begin({ source, target }: Transfer, task: PendingTask): void {
    const ended = [...source.tasks, ...target.tasks].filter(({ running }) => !running);
    this.#earlier = new Set(ended.map(({ id }) => id));
    this.#context.journal.update({ task });
  }

  #end(): void {
    [this.#earlier, this.#cancelledFor] = [undefined, undefined];
    this.#context.journal.update({ task: undefined });
  }

  /** Redis imports as it replicates: a command that fails is logged and counted, and the task goes on. */
  #importErrors({ info }: NodeState): number {
    const before = this.#pending!.target.info;
    if (before.run_id !== info.run_id) return 0;
    return Number(info.unexpected_error_replies) - Number(before.unexpected_error_replies);
  }

  async #cancel(source: NodeState, target: NodeState): Promise<void> {
    const protocol = target.protocol!;
    const { connection, tasks } = { source, target }[protocol.driver];
    const task = tasks.find(({ running, handingOver }) => running && !handingOver);
    if (!task) return;
    this.#cancelledFor ??= task.error;
    await connection.optional(...protocol.cancel(task.id));
  }
}

/**
 * A source that has paused writes for a handover takes them again if the target stalls. When the target wakes, it claims
 * the slots all the same. Both ends remember that, so it is found even if no run was watching.
 */
export function reportLateHandovers(
  { nodes, primaries }: Survey,
  planned: ReadonlySet<number>,
  journal: Journal,
): void {
  const all = [...nodes.values()].flatMap(({ node, tasks }) => tasks.map((task) => ({ node, task })));
  const succeeded = (id: string, operation: Task['operation']): boolean =>
    all.some(({ task }) => task.id === id && task.operation === operation && task.succeeded);
  for (const { node, task } of all) {
    if (task.operation !== 'export' || task.running) continue;
    if (succeeded(task.id, 'export') || !succeeded(task.id, 'import')) continue;
    const slots = slotsIn(task.slots);
    if (!slots.some((slot) => planned.has(slot))) continue;
    if (journal.notes.reportedTasks.includes(task.id)) continue;
    // If the target crashed before anyone heard its claim, the slots have stayed where they were.
    const shard = nodes.get(node.id)!.follows ?? node.id;
    const owner = primaries.find(({ owned }) => owned.has(slots[0]));
    if (!owner) continue;
    if (owner.node.id !== shard)
      journal.report(
        'writes-lost',
        `${node.address} gave up handing over ${nameSlots(slots)} (${task.error}), and the target then took them all the same. Writes and deletions that clients made in between are undone. Replay them from the application's own records.`,
      );
    journal.update({ reportedTasks: [...journal.notes.reportedTasks, task.id] });
  }
}
