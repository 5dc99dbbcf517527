// What `impact` and `plan` return, which is also their JSON.
import type { AnalyzedInput, SlotFiller, Strays } from '../analysis/result.ts';
import type { Warning } from '../model/errors.ts';
import type { KeyType } from '../model/key-facts.ts';
import type { NameFields } from '../model/name.ts';
import type { SlotRange } from '../model/slots.ts';
import type { BusyName, TrafficReport } from '../traffic/result.ts';
import type { MigrationRates } from './rates.ts';

export const PLAN_MARKER = 'slotscope-plan';
export const PLAN_VERSION = 1;

export const METRICS = ['bytes', 'keys', 'cpu', 'network', 'commands'] as const;
/** What is balanced. The last three are totals over the traffic's window: `cpu` in microseconds and `network` in bytes. */
export type Metric = (typeof METRICS)[number];

/** Slots that go from one primary to another. No slot is in two moves. */
export interface Move {
  from: string;
  to: string;
  slots: SlotRange[];
  keys: number;
  /** Null, like `memory`, where the input has no sizes. */
  bytes: number | null;
  /** What the move is predicted to add to the target's `used_memory`. */
  memory: number | null;
}

export interface StoredNode {
  /** `new-1`, `new-2`, ... for a node that has yet to join; its address is the same. */
  id: string;
  address: string;
  /** Whether the node has yet to join. */
  added: boolean;
  /** What it owns before the first move. */
  slots: SlotRange[];
  maxmemory: number | null;
  replicas?: { id: string; address: string }[];
  /** Whether it is to leave the cluster once it is empty. */
  removed?: boolean;
}

/** The part of a plan or an impact that `apply` carries out. Every later release reads it. */
export interface StoredPlan {
  format: typeof PLAN_MARKER;
  version: typeof PLAN_VERSION;
  /** Every primary, those without slots included. */
  nodes: StoredNode[];
  /** In the order to carry them out, one at a time: memory may fit in no other. */
  moves: Move[];
}

export interface Amount {
  slots: number;
  keys: number;
  bytes: number | null;
}

export interface NodeState extends Amount {
  /** In the unit of `by`. */
  load: number;
  /** Predicted `used_memory`. */
  memory: number | null;
}

export interface NodeChange extends StoredNode {
  replicas: { id: string; address: string; failed: boolean }[];
  failed: boolean;
  removed: boolean;
  /** Its part of the total load, by weight, in the unit of `by`. */
  fairLoad: number;
  slotsAfter: SlotRange[];
  before: NodeState;
  /** The most of each figure at any time between the first move and the last. */
  peak: NodeState;
  after: NodeState;
  sent: Amount;
  received: Amount;
}

/** A key that moves and will hold up its source, or that legacy migration cannot move at all. */
export type BlockingKey = NameFields<'key'> & {
  problem: 'stalls' | 'too-large';
  slot: number;
  from: string;
  to: string;
  type: KeyType;
  bytes: number;
  serializedBytes: number | null;
  elements: number | null;
  stallSeconds: SecondsRange;
};

export type SecondsRange = [shortest: number, longest: number];

export interface ClientEffects {
  /** The share of all keys that answer MOVED until a client refreshes its slot map. */
  movedShare: number;
  /** During a legacy migration the open slot answers ASK, or TRYAGAIN to multi-key commands. */
  ask: { slots: number; busiestSlot: number; keys: number; seconds: SecondsRange } | null;
}

/** What a change of slot ownership moves, and what it does to each node. */
export interface Change extends StoredPlan {
  by: Metric;
  /** Where the load was measured and for how long, if it is traffic. */
  traffic: Pick<TrafficReport, 'source' | 'seconds'> | null;
  totals: { keys: number; bytes: number | null };
  nodes: NodeChange[];
  moved: Amount;
  /** The heaviest node's load over its fair load. Before the moves, the load is shared by the nodes that own slots then. */
  imbalance: { before: number; after: number };
  /** Nodes that the moves take past their `maxmemory`. */
  overLimit: string[];
  /** Unreachable keys. They count in every figure of the node that holds them, and never move. */
  strays: Strays[];
  /** Worst first. */
  blockingKeys: BlockingKey[];
  /** The `proto-max-bulk-len` that keys were compared with. */
  maxBulkBytes: number;
  /** Whether the servers can migrate atomically; null if their versions are not known. */
  hasAtomicMigration: boolean | null;
  duration: { legacy: SecondsRange; atomic: SecondsRange; rates: MigrationRates };
  clients: ClientEffects;
  /** The dumps that the figures come from. */
  inputs: Pick<AnalyzedInput, 'name' | 'takenAt'>[];
  warnings: Warning[];
}

export interface Impact extends Change {
  kind: 'impact';
  /** Where the moves came from. A pasted command is never repeated, since it may hold a password. */
  source: 'topology' | 'moves' | `${'redis-cli' | 'valkey-cli'} ${'rebalance' | 'reshard'}`;
}

/**
 * Loads are for a node of average weight, in the unit of `by`. A gap is the fraction by which the
 * plan exceeds a bound, or null where only the bound is 0. Unreachable keys are left out.
 */
export interface Bounds {
  /** No assignment of whole slots has a heaviest node lighter than `lowerBound`. */
  heaviest: { load: number; lowerBound: number; gap: number };
  /** The same among the nodes that no oversized or pinned slots weigh down; null if that is all of them. */
  others: { load: number; lowerBound: number; gap: number } | null;
  /** No plan that leaves the nodes this light, with oversized slots in the same places, moves less. */
  moved: { unit: 'bytes' | 'keys'; amount: number; lowerBound: number; gap: number | null };
}

/** A slot heavier than any node's share. */
export interface OversizedSlot {
  slot: number;
  /** Its owner afterwards. */
  node: string;
  load: number;
  /** The hash tag or key that holds at least half of it, unless the load is traffic. */
  filler: SlotFiller | null;
  /** If the load is traffic: the key or hash tag that is known to take most of it. */
  busiest: BusyName | null;
}

/** What `redis-cli --cluster rebalance` would make of the same request. */
export interface Comparison {
  moved: Amount;
  ranges: number;
  imbalance: number;
  overLimit: string[];
  /** In the order of the plan's `nodes`. */
  nodes: { id: string; peak: NodeState; after: NodeState }[];
}

export interface Plan extends Change {
  kind: 'plan';
  tolerance: number;
  /** Slot ranges in all of `moves`. */
  ranges: number;
  bounds: Bounds;
  /** What kept the heaviest node from coming within the tolerance of its bound, if anything did. */
  limitedBy: 'slot-sizes' | 'budget' | 'pinned-slots' | 'memory' | null;
  oversizedSlots: OversizedSlot[];
  /** What the same request would come to with a wider tolerance, if that moves far less. */
  widerTolerance: { tolerance: number; moved: Amount; imbalance: number } | null;
  /** For moves that serve traffic alone: the part that they take off the busiest node, and the part of the data moved. */
  gain: { relief: number; movedShare: number; worthwhile: boolean } | null;
  redisCli: Comparison;
}
