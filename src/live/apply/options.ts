import type { StoredPlan } from '../../plan/result.ts';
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
  /** New shards to join first, one for each node that the plan adds: the primary's address, then its replicas'. */
  join?: readonly (readonly string[])[];
  /** Removes the drained shards from the cluster afterwards. */
  forget?: boolean;
  /** Gets the plan that undoes this one, before the first change. If it throws, nothing is changed. */
  onUndoPlan?: (plan: StoredPlan) => void | Promise<void>;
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
