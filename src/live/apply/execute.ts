// Carries out the steps that remain, one at a time and in the plan's order.
import { ClusterError } from '../../model/errors.js';
import { counted, formatCount } from '../../model/quantities.js';
import { countSlots } from '../../model/slots.js';
import { pollUntil } from '../poll.js';
import { awaitTask, groupIntoTasks, moveAtomically } from './atomic.js';
import { moveSlot } from './legacy.js';
import { readRoom, requireRoom, total, weigh } from './memory.js';
import type { Position } from './preflight.js';
import type { Step } from './remaining.js';
import type { Method } from './result.js';
import type { Member } from './survey.js';
import { examine } from './survey.js';
import type { Transfer } from './transfer.js';

export interface ApplyProgress {
  /** Slots of the plan that are on their targets, those of earlier runs included. */
  movedSlots: number;
  totalSlots: number;
}

export interface Controls {
  /** Stops the run once the current slot, or atomic task, is done. */
  signal?: AbortSignal;
  onProgress?: (progress: ApplyProgress) => void;
}

type Settings = Omit<Transfer, 'source' | 'target'> & Controls;

/** Lets the atomic tasks of an earlier run end. Whatever they leave undone is found by the next survey. */
export async function awaitEarlierTasks({ members }: Position, settings: Settings): Promise<void> {
  for (const { tasks, protocol } of members.values()) {
    for (const { id, from, to } of tasks) {
      await awaitTask({ ...settings, source: members.get(from)!, target: members.get(to)! }, protocol!, id);
    }
  }
}

export class Execution {
  readonly #position: Position;
  readonly #method: Method;
  readonly #settings: Settings;
  readonly #progress: ApplyProgress;
  readonly #openSlots: Set<number>;
  readonly #senders = new Set<string>();

  constructor(position: Position, method: Method, settings: Settings) {
    [this.#position, this.#method, this.#settings] = [position, method, settings];
    const { steps } = position;
    const totalSlots = countSlots(steps.flatMap(({ move }) => move.slots));
    this.#progress = {
      movedSlots: totalSlots - steps.flatMap(({ remaining }) => remaining).length,
      totalSlots,
    };
    this.#openSlots = new Set(steps.flatMap(({ open }) => open));
  }

  async run(): Promise<void> {
    const { steps } = this.#position;
    // Open slots come first: they slow clients down, and no atomic task starts while there is one.
    for (const step of steps) await this.#carryOut({ ...step, remaining: step.open }, 'legacy');
    for (const step of steps) {
      const remaining = step.remaining.filter((slot) => !step.open.includes(slot));
      await this.#carryOut({ ...step, remaining }, this.#method);
    }
  }

  /** For the end of an error message. */
  state(): string {
    const { movedSlots, totalSlots } = this.#progress;
    const [open] = this.#openSlots;
    const left =
      open === undefined ? '' : ` Slot ${open} may be open, with clients redirected between its two nodes.`;
    return `Moved so far: ${formatCount(movedSlots)} of ${counted(totalSlots, 'slot')}.${left} The same command resumes from here.`;
  }

  async #carryOut(step: Step, method: Method): Promise<void> {
    if (step.remaining.length === 0) return;
    const transfer = await this.#prepare(step);
    const loads = await weigh(transfer.source.connection, step);
    await this.#awaitRoom(transfer.target, total(loads, 'memory'));
    for (const group of method === 'atomic' ? groupIntoTasks(loads) : loads.map((load) => [load])) {
      this.#settings.onProgress?.({ ...this.#progress });
      if (this.#settings.signal?.aborted) throw new ClusterError('interrupted', 'Interrupted.');
      await this.#awaitRoom(transfer.target, total(group, 'memory'));
      const slots = group.map(({ slot }) => slot);
      if (method === 'atomic') await moveAtomically(transfer, slots);
      else {
        this.#openSlots.add(slots[0]);
        await moveSlot(transfer, slots[0]);
        this.#openSlots.delete(slots[0]);
      }
      this.#progress.movedSlots += slots.length;
    }
    this.#senders.add(step.from.id);
    this.#settings.onProgress?.({ ...this.#progress });
  }

  /**
   * A target claims a slot with an epoch above all that it has heard of. If it has not heard the source's
   * yet, as just after the source received slots itself, its claim loses and it deletes the keys it was sent.
   */
  async #prepare({ from, to, remaining, open }: Step): Promise<Transfer> {
    const { cluster } = this.#settings;
    const { members } = this.#position;
    let [source, target] = [members.get(from.id)!, members.get(to.id)!];
    const acquainted = await pollUntil(async () => {
      [source, target] = await Promise.all([examine(cluster, source.node), examine(cluster, target.node)]);
      if (remaining.every((slot) => target.owned.has(slot))) return true;
      return (
        knows(source, target) &&
        knows(target, source) &&
        target.epochs.current >= source.epochs.own &&
        target.epochs.own !== source.epochs.own
      );
    }, cluster.access.timeoutMs);
    const lost = remaining.find((slot) => !source.owned.has(slot) && !open.includes(slot));
    if (acquainted && lost === undefined) return { ...this.#settings, source, target };
    throw new ClusterError(
      'cluster-changed',
      lost === undefined
        ? `${from.address} and ${to.address} do not see each other as up-to-date primaries. Check their roles and the cluster bus.`
        : `${from.address} no longer owns slot ${lost}. Check for a failover or another reshard.`,
    );
  }

  async #awaitRoom({ node, connection }: Member, needed: number): Promise<void> {
    let room = await readRoom(connection);
    // A node frees the slots that it has sent in the background.
    if (this.#senders.has(node.id) && room.used + needed > room.limit) {
      await pollUntil(async () => {
        room = await readRoom(connection);
        return room.used + needed <= room.limit;
      }, this.#settings.timeoutMs);
    }
    requireRoom(node.address, room, needed);
  }
}

function knows({ view, serving }: Member, other: Member): boolean {
  return serving && view.primaries.some(({ id, failed }) => id === other.node.id && !failed);
}
