// Which slots of the plan have moved and which are open, as far as this run has seen.
import { counted, formatCount } from '../../model/quantities.ts';
import { slotsIn } from '../../model/slots.ts';
import type { StoredPlan } from '../../plan/result.ts';
import type { Journal } from './journal.ts';
import { nameSlots } from './journal.ts';
import type { ApplyOptions } from './options.ts';
import type { Step } from './steps.ts';
import { hasEnds } from './steps.ts';

export class Progress {
  readonly planned: ReadonlySet<number>;
  open: number[] = [];
  /** Whether slots have begun to move in this run, or were found moving. */
  underWay = false;
  readonly #moved = new Set<number>();
  readonly #journal: Journal;
  readonly #onProgress: ApplyOptions['onProgress'];
  #lastSignOfLife = performance.now();

  constructor(plan: StoredPlan, journal: Journal, onProgress: ApplyOptions['onProgress']) {
    this.planned = new Set(plan.moves.flatMap(({ slots }) => slotsIn(slots)));
    this.#journal = journal;
    this.#onProgress = onProgress;
  }

  /** For how long nothing has advanced. */
  get stalledMs(): number {
    return performance.now() - this.#lastSignOfLife;
  }

  alive(): void {
    this.#lastSignOfLife = performance.now();
  }

  announce(): void {
    this.#onProgress?.({ movedSlots: this.#moved.size, totalSlots: this.planned.size });
  }

  markMoved(slots: number[]): void {
    const before = this.#moved.size;
    for (const slot of slots) this.#moved.add(slot);
    this.open = this.open.filter((slot) => !this.#moved.has(slot));
    if (this.#moved.size === before || !this.underWay) return;
    this.alive();
    this.announce();
  }

  /** Takes in what a survey has found. */
  update(steps: Step[]): void {
    for (const { move, source, target, remaining } of steps) {
      if (!target) continue;
      const left = new Set(remaining);
      this.markMoved(slotsIn(move.slots).filter((slot) => !left.has(slot)));
      const returned = remaining.filter(
        (slot) => this.#moved.has(slot) && source?.owned.has(slot) && !target.owned.has(slot),
      );
      if (!source || returned.length === 0) continue;
      for (const slot of returned) this.#moved.delete(slot);
      this.#journal.report(
        'keys-lost',
        `The cluster has given ${nameSlots(returned)} back to ${source.node.address} after they had moved, as a failover during the handover can. The keys that had moved may be lost with that. Check them, and restore what is missing from a backup.`,
      );
    }
    // While an end of a move is missing, its slots that were open must be taken to be so still.
    const seen = new Set(steps.filter(hasEnds).flatMap(({ move }) => slotsIn(move.slots)));
    const unseen = this.open.filter((slot) => !seen.has(slot));
    this.open = [...new Set([...unseen, ...steps.flatMap(({ open }) => open)])];
    if (this.open.length > 0) this.underWay = true;
  }

  /** For the end of an error message. */
  describe(): string {
    const moved = `Moved so far: ${formatCount(this.#moved.size)} of ${counted(this.planned.size, 'slot')}.`;
    const open =
      this.open.length > 0
        ? ` Still open, with clients redirected between two nodes: ${nameSlots(this.open)}.`
        : '';
    return `${moved}${open} The same command resumes from here.`;
  }
}
