import type { ConnectOptions } from '../endpoint.ts';
import type { Incident } from './journal.ts';
import type { Method } from './result.ts';

export interface ApplyProgress {
  /** Slots of the plan that are on their targets, those of earlier runs included. */
  movedSlots: number;
  totalSlots: number;
}

export interface ApplyOptions extends ConnectOptions {
  /** Without this, nothing is changed. */
  execute?: boolean;
  /** By default `atomic` where it can work. */
  method?: Method;
  /** The node that each `new-N` stands for, by id, id prefix or address. Needed only if that is ambiguous. */
  nodes?: Record<string, string>;
  /** Lets the source's keys overwrite those that a target already holds. */
  replace?: boolean;
  /** Lets keys that have a replica move to a target that has none in sync. */
  allowUnreplicated?: boolean;
  /** Stops the run once the open slots, or the atomic task, are done. */
  signal?: AbortSignal;
  onProgress?: (progress: ApplyProgress) => void;
  /** Hears at once of harm to keys. The run ends with the same message as its error. */
  onIncident?: (incident: Incident) => void;
}
