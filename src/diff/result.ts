// The result of `diff`, which is also its JSON output.
import type {
  Amount,
  Analysis,
  AnalyzedInput,
  ExpiryClass,
  Measure,
  SlotAmounts,
} from '../analysis/result.ts';
import type { Warning } from '../model/errors.ts';
import type { KeyType } from '../model/key-facts.ts';
import type { NameFields } from '../model/name.ts';
import type { SlotRange } from '../model/slots.ts';

export interface Difference {
  before: Amount;
  after: Amount;
}

/** Null unless both inputs tell which keys expire. */
type WithoutTtl = { withoutTtl: Difference | null };

export type PrefixDifference = NameFields<'prefix'> &
  Difference &
  WithoutTtl & {
    /** The true change may be this much more or less. Zero, except with a profile of version 1. */
    margin: Amount;
    /** Its keys without a TTL (or all its keys, if that is unknown) grew much faster than the data as a whole. */
    outgrowing: boolean;
  };

export type GroupDifference = NameFields<'name'> & Difference & WithoutTtl;

/** On each side, the true load is at least the one given and at most `missed` more. */
export type TagDifference = NameFields<'tag'> & Difference & { slot: number; missed: Difference };

export interface NodeDifference extends Difference {
  id: string;
  address: string;
  slots: SlotRange[];
}

/**
 * A key that is among the largest of one input. The other input may hold it without ranking it: it is then
 * `newly-large` or `no-longer-large`, and its size there is unknown but for `atMost`.
 */
export type KeyDifference = NameFields<'key'> & {
  slot: number;
  status: 'new' | 'gone' | 'grown' | 'shrunk' | 'newly-large' | 'no-longer-large';
  type: KeyType | null;
  /** Null where unknown. */
  before: Amount | null;
  after: Amount | null;
  /** The most bytes that it can have on the side that is null. */
  atMost: number | null;
};

/** Each list is ranked by the size of the change, up or down. */
export interface Diff {
  kind: 'diff';
  /** Bytes if both inputs have sizes. Otherwise `bytes` is null throughout. */
  measure: Measure;
  /** The length of the lists, if one was asked for. */
  top: number | null;
  totals: Difference & WithoutTtl;
  /** Those that changed. No key is under two of them. */
  prefixes: PrefixDifference[];
  /** All of them. Empty unless both scans were given the same patterns. */
  groups: GroupDifference[];
  /** Those that are certain to have changed. */
  tags: TagDifference[];
  /** Both inputs are laid over the same topology. Empty without one. */
  nodes: NodeDifference[];
  /** By the time left to live. `sometime` stands for every TTL where an input does not say when it was taken. */
  expiry: (Difference & { within: ExpiryClass | 'sometime' | 'never' })[];
  types: (Difference & { type: KeyType })[];
  keys: KeyDifference[];
  filter: Omit<NonNullable<Analysis['filter']>, 'leftOut'> | null;
  inputs: { before: AnalyzedInput[]; after: AnalyzedInput[] };
  warnings: Warning[];
  /** What each slot gained. A loss is negative. */
  slotChanges: SlotAmounts;
}
