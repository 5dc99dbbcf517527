// Opens a saved profile.
import * as v from 'valibot';
import {
  addLoad,
  noLoad,
  totalLoad,
  type HeavyHitters,
  type Load,
  type RankedKey,
  type SlotCounts,
} from './counts.ts';
import { InputError } from '../model/errors.ts';
import { KEY_TYPES } from '../model/key-facts.ts';
import type { ByteString, Name } from '../model/name.ts';
import { knows, type Profile } from './profile.ts';
import { toSlotNames } from './slot-names.ts';
import { countSlots, SLOT_COUNT, slotsIn, sumOver, type SlotRange } from '../model/slots.ts';
import type { SavedName } from './format.ts';
import { FORMAT, LOAD_COLUMNS, SLOT_COLUMNS, TRAFFIC_COLUMNS, VERSION } from './format.ts';
import { savedProfile, type SavedProfile } from './schema.ts';
import { loadOf, rowsOf, toTable, type UsageTable } from './usage.ts';

const marker = v.object({
  format: v.literal(FORMAT),
  version: v.pipe(v.number(), v.integer(), v.minValue(1)),
});

/** Opens a saved profile, after checking its shape and that its figures agree. `name` is for error messages. */
export function decodeProfile(bytes: Uint8Array, name: string): Profile {
  const damaged = (cause: string): InputError =>
    new InputError(
      'bad-profile',
      `${name}: this profile is damaged: ${cause}. Copy it again, or make it anew with "slotscope profile".`,
    );

  const json = v.safeParse(v.pipe(v.string(), v.parseJson()), new TextDecoder().decode(bytes));
  if (!json.success) throw damaged('it is cut short, or is not one JSON document');
  if (!v.is(marker, json.output)) throw damaged('it lacks its format and version');
  if (json.output.version > VERSION) {
    throw new InputError(
      'newer-profile',
      `${name}: this profile has version ${json.output.version}, and this release reads up to version ${VERSION}. Upgrade slotscope.`,
    );
  }

  const current = json.output.version === 1 ? fromVersion1(json.output) : json.output;
  // Valibot's own messages quote the value, which may be a key name.
  const saved = v.safeParse(savedProfile, current, { abortEarly: true });
  if (!saved.success) throw damaged(`${v.getDotPath(saved.issues[0])} is missing or not valid`);
  const uneven = findUnevenColumn(saved.output);
  if (uneven) throw damaged(`${uneven} has the wrong number of entries`);

  const profile = toProfile(saved.output);
  const contradiction = findContradiction(profile, saved.output.slots.ranges);
  if (contradiction) throw damaged(contradiction);
  return profile;
}

/** Version 1 has sampled prefixes, no groups, and at most one glob to match. Nothing is checked yet. */
function fromVersion1({ prefixes, prefixSampling, scope, ...rest }: Record<string, unknown>): object {
  const noRows = { names: [], kinds: [], places: [] };
  const hasMatch = v.is(v.object({ match: v.string() }), scope);
  return {
    ...rest,
    scope: hasMatch ? { ...scope, match: [scope.match] } : scope,
    prefixes: { ...noRows, level: 0 },
    sampledPrefixes: { ...(prefixes as object), ...(prefixSampling as object) },
    groups: noRows,
  };
}

function findUnevenColumn(saved: SavedProfile): string | undefined {
  const { slots, traffic, withoutTags, topKeys, longestKeys, tags, prefixes, sampledPrefixes, groups } =
    saved;
  for (const [name, table] of Object.entries({
    slots,
    traffic,
    withoutTags,
    topKeys,
    longestKeys,
    tags,
    prefixes,
    sampledPrefixes,
    groups,
  })) {
    if (!table) continue;
    const rows = 'ranges' in table ? countSlots(table.ranges) : table.names.length;
    for (const [column, cells] of Object.entries(table)) {
      if (column !== 'ranges' && Array.isArray(cells) && cells.length !== rows) return `${name}.${column}`;
    }
  }
  return undefined;
}

function toProfile({ traffic, withoutTags, sampledPrefixes: sampled, ...saved }: SavedProfile): Profile {
  return {
    ...saved,
    byType: Object.fromEntries(
      KEY_TYPES.map((type) => [type, saved.byType[type] ?? noLoad()]),
    ) as Profile['byType'],
    expiry: { ...saved.expiry, byDay: new Map(saved.expiry.byDay) },
    topKeys: toRankedKeys(saved.topKeys),
    longestKeys: toRankedKeys(saved.longestKeys),
    tags: toHitters(saved.tags, saved.redacted),
    prefixes: { level: saved.prefixes.level, rows: toUsages(saved.prefixes) },
    ...(sampled && {
      sampledPrefixes: {
        ...toHitters(sampled, saved.redacted),
        oneIn: sampled.oneIn,
        largestBytes: sampled.largestBytes,
      },
    }),
    groups: toUsages(saved.groups),
    slots: { ...spread(saved.slots, SLOT_COLUMNS), largestKeys: toLargestKeys(saved.slots) },
    ...(withoutTags && { withoutTags: spread(withoutTags, LOAD_COLUMNS) }),
    ...(traffic && { traffic: spread(traffic, TRAFFIC_COLUMNS) }),
  };
}

/** From cells for the filled slots to arrays over all slots. */
function spread<Column extends string>(
  table: { ranges: SlotRange[] } & Partial<Record<NoInfer<Column>, number[]>>,
  columns: readonly Column[],
): Record<Column, Float64Array> {
  const slots = slotsIn(table.ranges);
  const arrays = columns.map((column) => {
    const perSlot = new Float64Array(SLOT_COUNT);
    table[column]?.forEach((cell, row) => (perSlot[slots[row]] = cell));
    return [column, perSlot];
  });
  return Object.fromEntries(arrays) as Record<Column, Float64Array>;
}

function toLargestKeys({ ranges, largestKeys = [] }: SavedProfile['slots']): SlotCounts['largestKeys'] {
  const slots = slotsIn(ranges);
  const perSlot = Array<Name | undefined>(SLOT_COUNT).fill(undefined);
  largestKeys.forEach((name, row) => (perSlot[slots[row]] = name === null ? undefined : toName(name)));
  return toSlotNames(perSlot);
}

function toRankedKeys(table: SavedProfile['topKeys']): RankedKey[] {
  return table.names.map(toName).map(({ name, nameLength }, row) => ({
    name,
    nameLength,
    slot: table.slot?.[row] ?? 0,
    bytes: table.bytes?.[row] ?? 0,
    serializedBytes: table.serializedBytes?.[row] ?? 0,
    elements: table.elements?.[row] ?? 0,
    type: table.type[row],
    database: table.database?.[row] ?? 0,
  }));
}

function toHitters(table: SavedProfile['tags'], redacted = false): HeavyHitters {
  const entries = table.names.map(toName).map(({ name, nameLength }, row) => ({
    name,
    nameLength,
    slot: table.slot?.[row] ?? 0,
    keys: table.keys?.[row] ?? 0,
    bytes: table.bytes?.[row] ?? 0,
    missed: { keys: table.missedKeys?.[row] ?? 0, bytes: table.missedBytes?.[row] ?? 0 },
  }));
  // Rows are saved in the order of their true names, by which a redacted profile still breaks ties.
  return {
    entries: redacted ? entries.map((entry, rank) => ({ ...entry, rank })) : entries,
    missed: table.missed,
  };
}

function toUsages({ names, kinds, places }: SavedProfile['groups']): UsageTable {
  return toTable(
    names.values().map((name, row) => [name, { kinds: kinds[row], places: places[row] ?? undefined }]),
  );
}

function toName(saved: SavedName): Name {
  const [name, nameLength] = typeof saved === 'string' ? [saved, saved.length] : saved;
  return { name: name as ByteString, nameLength };
}

/** Every scan keeps these figures in step, so a changed or lost number shows. `filled` holds every slot that has any figure. */
function findContradiction(profile: Profile, filled: SlotRange[]): string | undefined {
  const { slots, sources, withoutTags } = profile;
  const total = { keys: sumOver(slots.keys, filled), bytes: sumOver(slots.bytes, filled) };
  const measures: (keyof Load)[] = knows(profile, 'bytes') ? ['keys', 'bytes'] : ['keys'];
  for (const measure of measures) {
    const stated = sources.reduce((sum, source) => sum + source[measure], 0);
    if (differ(stated, total[measure]))
      return `its slots hold ${total[measure]} ${measure} but its sources ${stated}`;
    if (withoutTags && differ(sumOver(withoutTags[measure]), total[measure])) {
      return `the ${measure} without hash tags do not add up to the total`;
    }
  }

  const scanned = totalLoad(profile);
  if (!addsUp(profile.prefixes.rows, profile.sampledPrefixes ? undefined : scanned))
    return 'its prefixes do not add up';
  if (!addsUp(profile.groups, profile.scope.groups ? scanned : noLoad())) return 'its groups do not add up';

  const oddSlot = slotsIn(filled).find(
    (slot) =>
      slots.keys[slot] === 0 ||
      slots.expiringKeys[slot] > slots.keys[slot] ||
      slots.largestBytes[slot] > slots.bytes[slot],
  );
  if (oddSlot !== undefined) return `the figures of slot ${oddSlot} contradict each other`;

  const oddStray = profile.sources
    .flatMap(({ node }) => node?.strays ?? [])
    .find(({ slot, keys }) => keys > slots.keys[slot]);
  if (oddStray) return `the stray keys of slot ${oddStray.slot} are more than all its keys`;

  const oddKey = [...profile.topKeys, ...profile.longestKeys].find(
    ({ slot, bytes }) => slots.keys[slot] === 0 || bytes > slots.largestBytes[slot],
  );
  return oddKey && `a listed key does not fit the figures of slot ${oddKey.slot}`;
}

/** Whether each row has the same load by place as by kind, and all together have the total. */
function addsUp(table: UsageTable, total?: Load): boolean {
  const equal = (a: Load, b: Load): boolean => !differ(a.keys, b.keys) && !differ(a.bytes, b.bytes);
  const sum = noLoad();
  for (const [, usage] of rowsOf(table)) {
    const load = loadOf(usage);
    if (usage.places && !equal(load, loadOf({ kinds: usage.places }))) return false;
    addLoad(sum, load);
  }
  return !total || equal(sum, total);
}

/** Sums of estimates, and sums past 2^53, depend a little on their order. */
function differ(a: number, b: number): boolean {
  return Math.abs(a - b) > Math.max(a, b) * 1e-12;
}
