// The shape and ranges of a saved profile.
import * as v from 'valibot';
import { EXPIRY_HORIZONS, SIZE_CLASSES, type Load } from './counts.ts';
import { FACTS, KEY_TYPES } from '../model/key-facts.ts';
import type { Profile, Source } from './profile.ts';
import type { Scope } from './scope.ts';
import type { ServerState } from './server-state.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import {
  HASH_BYTES,
  HITTER_COLUMNS,
  KEY_COLUMNS,
  LOAD_COLUMNS,
  SLOT_COLUMNS,
  TRAFFIC_COLUMNS,
  type SavedName,
} from './format.ts';
import { KeyKind, Segment, SegmentForm } from '../model/encodings.ts';
import { SKETCH_SIZE } from '../model/limits.ts';
import type { ByteString } from '../model/name.ts';
import { LAST_LEVEL, splitPattern, stemLength } from './prefixes.ts';
import type { Sketch } from './sketch.ts';
import { CELL_LENGTH, type Cells, toCells } from './cells.ts';

const MOST_SEGMENTS = 256;
const LAST_DAY = 100_000_000;
const LAST_INSTANT = LAST_DAY * 86_400_000;

const isAmount = (value: unknown): boolean => typeof value === 'number' && value >= 0 && value < 2 ** 80;
const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && isAmount(value);
const isSlot = (value: unknown): boolean => isCount(value) && Number(value) < SLOT_COUNT;
const isBytes = (value: unknown): value is string =>
  typeof value === 'string' && !/[\u0100-\uffff]/.test(value);
const isName = (value: unknown): boolean =>
  Array.isArray(value)
    ? isBytes(value[0]) && isCount(value[1]) && value[1] > value[0].length
    : isBytes(value);

/** Checks the cells in a plain loop: a schema for each would take most of the time to open a profile. */
function column<Cell>(isCell: (value: unknown) => boolean): v.GenericSchema<Cell[]> {
  return v.custom<Cell[]>((cells) => Array.isArray(cells) && cells.every(isCell));
}

function numberColumns<Name extends string>(
  names: readonly Name[],
): Record<Name, v.OptionalSchema<v.GenericSchema<number[]>, undefined>> {
  const rules: Record<string, typeof isAmount | undefined> = {
    slot: isSlot,
    keys: isCount,
    database: isCount,
  };
  const entries = names.map((name) => [name, v.optional(column<number>(rules[name] ?? isAmount))]);
  return Object.fromEntries(entries) as ReturnType<typeof numberColumns<Name>>;
}

const amount = v.custom<number>(isAmount);
const count = v.custom<number>(isCount);
const slot = v.custom<number>(isSlot);
const instant = v.pipe(v.number(), v.minValue(-LAST_INSTANT), v.maxValue(LAST_INSTANT));
const load = v.pipe(
  v.strictTuple([amount, amount]),
  v.transform(([keys, bytes]): Load => ({ keys, bytes })),
);
const ranges = v.pipe(
  v.array(v.strictTuple([slot, slot])),
  v.check((all) => all.every(([from, to], index) => from <= to && from > (all[index - 1]?.[1] ?? -1))),
);
const names = column<SavedName>(isName);
const keyTable = v.object({ names, type: v.array(v.picklist(KEY_TYPES)), ...numberColumns(KEY_COLUMNS) });
const hitterTable = v.object({
  missed: load,
  names,
  ...numberColumns(HITTER_COLUMNS),
});

/** Saved with the distance between ids in place of each id. */
function cells(idCount: number): v.GenericSchema<number[], Cells> {
  const isStep = (number: number, at: number): boolean => isCount(number) && (number > 0 || at === 0);
  const isNumber = (number: number, at: number): boolean =>
    at % CELL_LENGTH === 0
      ? isStep(number, at)
      : at % CELL_LENGTH === 1
        ? isCount(number) && number > 0
        : isAmount(number);
  return v.pipe(
    v.custom<number[]>(
      (list) => Array.isArray(list) && list.length % CELL_LENGTH === 0 && list.every(isNumber),
    ),
    v.check((list) => list.length > 0),
    v.check((list) => list.reduce((id, step, at) => (at % CELL_LENGTH === 0 ? id + step : id), 0) < idCount),
    v.transform(toCells),
  );
}

const usageColumns = {
  kinds: v.array(cells(2 * KeyKind.Cold)),
  places: v.array(v.nullable(cells(SLOT_COUNT))),
};

/** Each segment but the last says that another follows. */
const isPattern = (value: unknown): boolean =>
  isBytes(value) &&
  value !== '' &&
  splitPattern(value).every(
    (segment, position, all) =>
      segment.charCodeAt(0) < Segment.NO_STEM &&
      stemLength(segment) >= 0 &&
      stemLength(segment) <= Segment.LONGEST_STEM &&
      position <= MOST_SEGMENTS &&
      (position === all.length - 1 || segment.charCodeAt(0) & SegmentForm.Continues),
  );

const sketch = v.pipe(
  v.string(),
  v.base64(),
  v.transform((text) => Buffer.from(text, 'base64')),
  v.check(({ length }) => length % HASH_BYTES === 0 && length <= SKETCH_SIZE * HASH_BYTES),
  v.transform((bytes): Sketch =>
    new Float64Array(bytes.length / HASH_BYTES).map((_, index) =>
      bytes.readUIntBE(index * HASH_BYTES, HASH_BYTES),
    ),
  ),
  v.check((hashes) => hashes.every((hash, index) => index === 0 || hash > hashes[index - 1])),
);

const serverState = v.object({
  id: v.string(),
  maxmemory: v.optional(amount),
  usedMemory: v.optional(amount),
  policy: v.optional(v.string()),
  evictedKeys: v.optional(amount),
  oomErrors: v.optional(amount),
  uptimeSeconds: v.optional(amount),
  other: v.optional(
    v.object({ clients: amount, replication: amount, scripts: amount, clusterLinks: amount }),
  ),
  notCounted: v.optional(amount),
  fragmentation: v.optional(amount),
} satisfies Record<keyof ServerState, unknown>);

const straySlot = v.object({
  slot,
  keys: count,
  bytes: amount,
  serializedBytes: amount,
  expiringKeys: count,
  largestBytes: amount,
});

const source = v.object({
  name: v.string(),
  format: v.string(),
  columns: v.optional(v.record(v.picklist(['key', ...FACTS]), v.string())),
  facts: v.array(v.picklist(FACTS)),
  keys: count,
  bytes: amount,
  moduleTypes: v.optional(v.array(v.string())),
  roughBytes: v.optional(amount),
  slackBytes: v.optional(v.pipe(v.number(), v.finite())),
  usedMemory: v.optional(amount),
  fingerprint: v.optional(v.string()),
  sketch: v.optional(sketch),
  server: v.optional(v.object({ family: v.picklist(['redis', 'valkey']), version: v.string() })),
  replicationId: v.optional(v.string()),
  replicationOffset: v.optional(amount),
  takenAt: v.optional(instant),
  clusterMode: v.optional(v.boolean()),
  node: v.optional(
    v.object({ ...serverState.entries, slots: v.optional(ranges), strays: v.optional(v.array(straySlot)) }),
  ),
  sampledKeys: v.optional(count),
} satisfies Record<keyof Source, unknown>);

// Strict, since a filter from a later release would make part of the keys pass for all of them.
const scope = v.strictObject({
  match: v.optional(v.array(v.string())),
  exclude: v.optional(v.array(v.string())),
  slots: v.optional(ranges),
  minSize: v.optional(amount),
  withoutTtl: v.optional(v.literal(true)),
  idle: v.optional(amount),
  groups: v.optional(v.array(v.string())),
  databases: v.optional(v.array(count)),
  types: v.optional(v.array(v.picklist(KEY_TYPES))),
  expired: v.optional(v.picklist(['only', 'exclude'])),
  asOf: v.optional(instant),
  dropTags: v.optional(v.array(v.string())),
  prefixDelimiter: v.optional(v.string()),
  prefixDepth: v.optional(count),
} satisfies Record<keyof Scope, unknown>);

export const savedProfile = v.object({
  sources: v.pipe(v.array(source), v.nonEmpty()),
  scope,
  wholeCluster: v.boolean(),
  redacted: v.optional(v.literal(true)),
  warnings: v.array(v.object({ code: v.string(), message: v.string() })),
  byType: v.record(v.picklist(KEY_TYPES), load),
  bySize: v.pipe(v.array(load), v.length(SIZE_CLASSES)),
  expiry: v.object({
    never: load,
    remaining: v.pipe(v.array(load), v.length(EXPIRY_HORIZONS.length + 1)),
    byDay: v.array(
      v.strictTuple([v.pipe(v.number(), v.integer(), v.minValue(-LAST_DAY), v.maxValue(LAST_DAY)), load]),
    ),
  }),
  outsideDatabase0: load,
  filteredOut: load,
  topKeys: keyTable,
  longestKeys: keyTable,
  tags: hitterTable,
  slotSets: v.optional(v.array(v.pipe(ranges, v.nonEmpty()))),
  prefixes: v.object({
    level: v.pipe(count, v.maxValue(LAST_LEVEL)),
    names: column<ByteString>(isPattern),
    ...usageColumns,
  }),
  sampledPrefixes: v.optional(
    v.object({ ...hitterTable.entries, oneIn: v.pipe(count, v.minValue(1)), largestBytes: amount }),
  ),
  groups: v.object({ names: column<ByteString>(isBytes), ...usageColumns }),
  withoutTags: v.optional(v.object({ ranges, ...numberColumns(LOAD_COLUMNS) })),
  traffic: v.optional(v.object({ ranges, ...numberColumns(TRAFFIC_COLUMNS) })),
  slots: v.object({
    ranges,
    ...numberColumns(SLOT_COLUMNS),
    largestKeys: v.optional(column<SavedName | null>((cell) => cell === null || isName(cell))),
  }),
} satisfies Record<Exclude<keyof Profile, 'skipped'>, unknown>);

export type SavedProfile = v.InferOutput<typeof savedProfile>;
