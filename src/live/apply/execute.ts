// Carries out the steps that remain, one at a time and in the plan's order.
import { ClusterError } from '../../model/errors.ts';
import { counted, formatCount } from '../../model/quantities.ts';
import { countSlots } from '../../model/slots.ts';
import { pollUntil } from '../poll.ts';
import { awaitAgreement } from './agreement.ts';
import { awaitTask, groupIntoTasks, moveAtomically } from './atomic.ts';
import { moveSlot } from './legacy.ts';
import { readRoom, requireRoom, total, weigh } from './memory.ts';
import type { Position } from './preflight.ts';
import type { Owners, Step } from './remaining.ts';
import type { Method } from './result.ts';
import type { Member } from './survey.ts';
import type { Transfer } from './transfer.ts';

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
  readonly #owners: Owners;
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
    this.#owners = [...position.finalOwners];
    for (const { from, remaining } of steps) for (const slot of remaining) this.#owners[slot] = from.id;
    this.#openSlots = new Set(steps.flatMap(({ open }) => open));
  }

  async run(): Promise<void> {
    const { steps } = this.#position;
    // Open slots come first: they slow clients down, and no atomic task starts while there is one.
    for (const step of steps) await this.#carryOut({ ...step, remaining: step.open }, 'legacy');
    for (const step of steps) {
      const remaining = step.remaining.filter((slot) => this.#owners[slot] !== step.to.id);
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
      await (method === 'atomic' ? moveAtomically(transfer, slots) : this.#moveSlot(transfer, slots[0]));
      for (const slot of slots) this.#owners[slot] = step.to.id;
      this.#progress.movedSlots += slots.length;
    }
    this.#senders.add(step.from.id);
    this.#settings.onProgress?.({ ...this.#progress });
  }

  async #moveSlot(transfer: Transfer, slot: number): Promise<void> {
    this.#openSlots.add(slot);
    await moveSlot(transfer, slot);
    this.#openSlots.delete(slot);
  }

  async #prepare({ from, to }: Step): Promise<Transfer> {
    const members = await awaitAgreement(this.#settings.cluster, this.#owners, this.#openSlots);
    return { ...this.#settings, source: members.get(from.id)!, target: members.get(to.id)! };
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
