// The result of `traffic`, which is also its JSON output and what `plan --traffic` reads.
import type { Warning } from '../model/errors.ts';
import type { NameFields } from '../model/name.ts';
import type { SlotRange } from '../model/slots.ts';

export const TRAFFIC_FORMAT = 'slotscope-traffic';
export const TRAFFIC_VERSION = 1;

/** Totals over the report's `seconds`. Each is null where the source does not tell it. */
export interface Activity {
  commands: number | null;
  reads: number | null;
  writes: number | null;
  cpuMicroseconds: number | null;
  /** From a cluster, requests and replies. From a log, the arguments of requests. */
  bytes: number | null;
}

/** The figures that are kept for each slot, by which traffic can be ranked and planned. */
export type TrafficFigure = 'commands' | 'cpuMicroseconds' | 'bytes';

export interface NodeTraffic extends Activity {
  id: string;
  address: string;
  slots: SlotRange[];
  /** Its traffic over the fair share; null if it owns no slots or there is no traffic. */
  ratio: number | null;
  /** The part of one core that its main thread used, for commands and all else. Null from a log. */
  cpuUse: number | null;
  /** Those that answered, from a cluster. Their writes come from the primary. */
  replicas: (Activity & { id: string; address: string; cpuUse: number | null })[];
}

/** The key, or else the hash tag, that is known to take most of a slot's traffic. */
export type BusyName = { shareOfSlot: number } & (
  | ({ kind: 'key' } & NameFields<'key'>)
  | ({ kind: 'tag' } & NameFields<'tag'>)
);

export interface HotSlot extends Activity {
  slot: number;
  /** A primary's id; null without a topology and for an uncovered slot. */
  owner: string | null;
  /** Of all slots' traffic. */
  share: number;
  busiest: BusyName | null;
}

/** How a key is known to be busy. */
export type Evidence = 'log' | 'hotkeys' | 'lfu' | 'idle-time';

export interface HotKey extends Activity, NameFields<'key'> {
  slot: number;
  owner: string | null;
  /** An estimate, except from a log. Null where the key is known only to be in use. */
  shareOfSlot: number | null;
  evidence: Evidence;
  /** From a log with very many keys: at most this many more commands went uncounted. */
  missedCommands?: number;
}

/** A command counts once for each key that it has under the prefix. */
export type PrefixTraffic = Activity & NameFields<'prefix'>;

export interface CommandTraffic extends Activity {
  /** In lower case, with a subcommand after `|`. */
  command: string;
}

export type ExampleKey = NameFields<'key'> & { slot: number };

export interface FailingGroup {
  /** `multi` for a transaction. */
  command: string;
  /** Empty where there were too many to keep apart. */
  patterns: NameFields<'pattern'>[];
  commands: number;
  /** The first of them, with a key for each pattern. */
  example: { log: string; line: number; keys: ExampleKey[] } | null;
  /** Where the keys share an id: an example's keys with that id as their hash tag, and how many commands it cures. */
  cure: { keys: ExampleKey[]; commands: number } | null;
}

/** A transaction or a script counts once. `commands` is null from a cluster, and counts groups that are not listed. */
export interface Failures {
  commands: number | null;
  groups: FailingGroup[];
}

export interface TrafficVerdict {
  /**
   * `spread`: one primary is busier than the rest, but over many slots. The `hot-` kinds: some primary stays busy
   * wherever `slot` goes. `unknown`: there are no figures for slots, or no primaries to compare.
   */
  kind: 'idle' | 'even' | 'spread' | 'hot-key' | 'hot-tag' | 'hot-slot' | 'unknown';
  /** Whether moving slots would take a tenth or more off the busiest primary. Null where that cannot be told. */
  movingHelps: boolean | null;
  /** The id of the busiest primary, and its ratio now and with the slots best placed. */
  node: string | null;
  ratio: number | null;
  bestRatio: number | null;
  /** The busiest slot. */
  slot: HotSlot | null;
}

export interface TrafficReport {
  kind: 'traffic';
  format: typeof TRAFFIC_FORMAT;
  version: typeof TRAFFIC_VERSION;
  source: 'cluster' | 'log';
  /** The length of the window, or of the logs. Null if all their commands have one time. */
  seconds: number | null;
  /** What nodes and slots are ranked by. */
  measure: 'commands' | 'cpuMicroseconds';
  redacted: boolean;
  verdict: TrafficVerdict;
  totals: Activity;
  nodes: NodeTraffic[];
  hotSlots: HotSlot[];
  hotKeys: HotKey[];
  prefixes: PrefixTraffic[];
  commands: CommandTraffic[];
  /** Those whose keys are not known, such as a module's. From a log, they count in no slot. */
  unknownCommands: CommandTraffic[];
  /** What would get CROSSSLOT. */
  crossSlot: Failures;
  /** Scripts that touch keys which they were not given. */
  undeclaredKeys: Failures;
  /** Commands with keys outside database 0. */
  otherDatabases: { database: number; commands: number }[];
  /** Commands that a cluster runs on one node only, or refuses. */
  limitedCommands: { command: string; commands: number; limit: 'one-node' | 'refused' | 'same-slot' }[];
  logs: { name: string; commands: number; seconds: number }[];
  /** Each has an entry for every slot. */
  slots: Record<TrafficFigure | 'writes', number[] | null>;
  warnings: Warning[];
}
