// The result of `analyze`, which is also its JSON output.
import type { Warning } from '../model/errors.ts';
import type { KeyType } from '../model/key-facts.ts';
import type { NameFields } from '../model/name.ts';
import type { Source } from '../profile/profile.ts';
import type { SlotRange } from '../model/slots.ts';
import type { Migration, Primary } from '../topology/topology.ts';
import type { NodeMemory } from './node-memory.ts';
import type { Filters } from '../profile/scope.ts';

/** What balance is judged by: bytes where the input has sizes, otherwise keys. */
export type Measure = 'bytes' | 'keys';

/** A load in a result. `bytes` is null where the input has no sizes. */
export interface Amount {
  keys: number;
  bytes: number | null;
}

/** Each array has one entry for each slot. */
export interface SlotAmounts {
  keys: number[];
  bytes: number[] | null;
}

export interface NodeLoad extends Primary, Amount {
  slotCount: number;
  /** Its load over the fair share; null if it owns no slots or is missing from the dump. */
  ratio: number | null;
  /** The limit that `collect` recorded, if it had one. */
  maxmemory: number | null;
}

/** The hash tag or the single key that holds most of a slot. */
export type SlotFiller = Amount &
  (({ kind: 'tag' } & NameFields<'tag'>) | ({ kind: 'key' } & NameFields<'key'>));

export interface HeavySlot extends Amount {
  slot: number;
  /** The id of the primary that holds most of it, which is its owner unless the keys are strays; null if none does. */
  owner: string | null;
  filler: SlotFiller | null;
}

/** The keys that one node holds in slots that it does not own. No client can reach them. */
export interface Strays extends Amount {
  /** The primary that holds them, in whose load they count; null if it is not in the topology. */
  id: string | null;
  /** The name of the input that they are in. */
  input: string;
  /** Heaviest first. */
  slots: (Amount & { slot: number; owner: string | null })[];
}

/**
 * `hot-tag` is a large hash tag, whatever its traffic. `unexplained` is more than chance gives, with no one tag
 * or key to blame.
 */
export type CauseKind = 'stray-keys' | 'slot-count' | 'hot-tag' | 'big-key' | 'chance' | 'unexplained';

export interface Cause {
  kind: CauseKind;
  /** The part of the node's excess, from 0 to 1. A node's causes add up to 1. */
  part: number;
  /** For large tags and keys: how many slots of the node they fill. */
  slots?: number;
}

export interface HeavyNode {
  id: string;
  ratio: number;
  /** Load above the fair share, in the measure. */
  excess: number;
  /** The excess that uniform hashing could give this node, large tags and keys aside. */
  chanceExcess: number;
  /** Largest part first. */
  causes: Cause[];
  /** Its heaviest slots. */
  slots: HeavySlot[];
}

export interface Balance {
  status: 'balanced' | 'skewed' | 'partial-dump';
  /** The primaries that share the load: those that own slots and are in the dump. */
  primaries: number;
  /** Their mean load, in the measure. */
  fairShare: number;
  heaviest: { id: string; ratio: number };
  /** Ids of the primaries that the dump seems to leave out. */
  missing: string[];
  /** The multiple of the fair share above which a primary is heavy. */
  heavyAbove: number;
  /** How many primaries are heavy. `heavyNodes` explains the heaviest of them. */
  heavyCount: number;
  heavyNodes: HeavyNode[];
  /** No reshard brings the heaviest primary below this multiple of the share, since slots cannot be split. */
  floorRatio: number;
  /** A slot that alone exceeds the fair share, so that no reshard can even out the load. */
  oversizedSlot: (HeavySlot & { ratio: number }) | null;
}

/** Over all slots, in the measure. */
export interface SlotDistribution {
  mean: number;
  median: number;
  p99: number;
  max: number;
  /** Slots without a key. */
  empty: number;
}

export type TopKey = NameFields<'key'> & {
  slot: number;
  owner: string | null;
  bytes: number | null;
  serializedBytes: number | null;
  elements: number | null;
  type: KeyType | null;
  database: number | null;
};

/** The true load is at least the one given and at most `missed` more. */
export type TopTag = NameFields<'tag'> & Amount & { slot: number; owner: string | null; missed: Amount };

/** What a prefix or a group is made of. Each is null where the input does not tell. */
export interface UsageDetails {
  withoutTtl: Amount | null;
  /** Idle for 7 days or more under an LRU policy, or with an LFU counter of 0. */
  cold: Amount | null;
  /** Heaviest first. */
  byType: (Amount & { type: KeyType })[] | null;
  /** The primaries that own any of its keys, in the order of the topology. Empty without one. */
  nodes: (Amount & { id: string })[] | null;
}

/**
 * The prefix is a glob that `--match` takes. Its figures are exact, except from a profile of version 1: there
 * the true load may be `missed` more, give or take `margin` (three sigma).
 */
export type TopPrefix = NameFields<'prefix'> & Amount & UsageDetails & { missed: Amount; margin: Amount };

export type PrefixBranch = TopPrefix & {
  /** Heaviest first. */
  children: PrefixBranch[];
  /** The light children that were left out. With them, the children add up to this prefix. */
  others: Amount & { prefixes: number };
};

export type GroupLoad = NameFields<'name'> & Amount & UsageDetails;

export type ExpiryClass = 'expired' | 'hour' | 'day' | 'week' | 'month' | 'later';

export interface ExpiryBreakdown {
  never: Amount;
  /** Time left when the dump was taken, or at `asOf`. */
  remaining: (Amount & { within: ExpiryClass })[];
  /** For dumps that have no time: by UTC day, month or year, whichever keeps the list short. */
  byDate: (Amount & { date: string })[];
}

/** The distribution as it would be if some hash tags were dropped from the keys. */
export interface WithoutTags {
  tags: NameFields<'tag'>[];
  slots: SlotAmounts;
  distribution: SlotDistribution;
  /** In the order of `Analysis.nodes`. */
  nodes: (Amount & { id: string; ratio: number | null })[];
}

/** Names by slot. The two records hold only the slots whose name is not UTF-8 or was cut. */
export interface NameColumn {
  names: (string | null)[];
  hex: Record<number, string>;
  length: Record<number, number>;
}

/** Columns with one entry for each slot. */
export interface SlotDetails {
  /** An index into `Analysis.nodes`, or -1. */
  owner: number[];
  /** All null without sizes. */
  largestKey: NameColumn;
  largestKeyBytes: number[] | null;
  /** The slot's heaviest known hash tag, or else that of its largest key. */
  tag: NameColumn;
}

export type AnalyzedInput = Pick<
  Source,
  'name' | 'format' | 'columns' | 'server' | 'takenAt' | 'moduleTypes'
> &
  Amount;

export interface Analysis {
  kind: 'analysis';
  measure: Measure;
  /** The length of the lists, if one was asked for. */
  top: number | null;
  totals: Amount & {
    /** The part of `bytes` that is only a rough estimate. */
    roughBytes: number | null;
    /** In slots that no primary owns. */
    uncovered: Amount;
    outsideDatabase0: Amount;
  };
  /** Null without a topology, and where no primary holds a key. */
  balance: Balance | null;
  /** In the order of the topology; empty without one. */
  nodes: NodeLoad[];
  uncovered: SlotRange[];
  migrating: Migration[];
  /** The fullest first. Empty unless the keys were read from a running cluster. */
  memory: NodeMemory[];
  /** With `--quick`, how many keys were measured. All but the key counts of slots and nodes are then estimates. */
  sampledKeys: number | null;
  /** The node with the most first. Only an input that is tied to a node can show any. */
  strays: Strays[];
  distribution: SlotDistribution;
  topSlots: HeavySlot[];
  topKeys: TopKey[];
  /** Collections with the most elements. */
  longestKeys: TopKey[];
  topTags: TopTag[];
  /** The heaviest ends of the tree's branches. No key is in two of them. */
  topPrefixes: TopPrefix[];
  /** The top prefixes, heaviest first, as far as there is room. Empty for a profile of version 1. */
  prefixTree: PrefixBranch[];
  /** All of them, heaviest first. Empty unless the scan was given patterns. */
  groups: GroupLoad[];
  /** No tag or prefix that the scan lost track of holds more than this. */
  untracked: { tag: Amount; prefix: Amount };
  /** Each breakdown is null where the input lacks the fact, and leaves out empty classes. */
  byType: (Amount & { type: KeyType })[] | null;
  /** Keys of `from` to `to` bytes, both included. */
  bySize: (Amount & { from: number; to: number })[] | null;
  byExpiry: ExpiryBreakdown | null;
  withoutTags: WithoutTags | null;
  /** Null if every key was counted. */
  filter:
    | (Omit<Filters, 'match'> & {
        /** One glob stands alone, and several in a list. */
        match?: string | string[];
        leftOut: Amount;
      })
    | null;
  inputs: AnalyzedInput[];
  warnings: Warning[];
  slots: SlotAmounts;
  /** Present with the option `slotDetails`. */
  slotDetails?: SlotDetails;
}
