// What `apply` returns, which is also its JSON.
import type { Warning } from '../../model/errors.ts';
import type { SlotRange } from '../../model/slots.ts';

/** `legacy` is SETSLOT and MIGRATE. */
export type Method = 'atomic' | 'legacy';

export interface AppliedNode {
  /** The id in the plan: `new-1` for a node that has joined since. */
  name: string;
  id: string;
  address: string;
}

/** A move of the plan, with what was left of it when this run began. */
export interface AppliedMove {
  from: AppliedNode;
  to: AppliedNode;
  slots: SlotRange[];
  remaining: SlotRange[];
  /** On the source, in the remaining slots. */
  keys: number;
  /** What those keys are estimated to add to the target. */
  memory: number;
}

export interface TargetMemory extends AppliedNode {
  usedMemory: number;
  /** The most that it is estimated to use on the way. */
  peakMemory: number;
  /** Its `maxmemory`, or without one its machine's memory. */
  limit: number | null;
}

/** What a run did with the slots. */
export interface Moved {
  kind: 'apply';
  /** False for a dry run. */
  executed: boolean;
  method: Method;
  moves: AppliedMove[];
  /** The targets of the moves that remained. */
  targets: TargetMemory[];
  /** The sources that end without slots. */
  emptied: AppliedNode[];
  /** Nodes, replicas included, that confirmed the plan's final ownership; 0 while moves remain. */
  verifiedNodes: number;
  warnings: Warning[];
}

export interface Applied extends Moved {
  /** The shards that this run joined or, in a dry run, would join. */
  joined: (AppliedNode & { replicas: { id: string; address: string }[] })[];
  /** The nodes that it removed from the cluster, or would remove. */
  forgotten: { id: string; address: string }[];
}
