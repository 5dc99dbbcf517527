import type { HeavyHitters, Load, RankedKey } from './counts.ts';
import { compareNames, type Name } from '../model/name.ts';
import { type Profile, requireComplete } from './profile.ts';
import { nameIn, noSlotNames } from './slot-names.ts';
import { SLOT_COUNT, toRanges } from '../model/slots.ts';
import type { SavedName } from './format.ts';
import {
  FORMAT,
  HASH_BYTES,
  HITTER_COLUMNS,
  KEY_COLUMNS,
  LOAD_COLUMNS,
  SLOT_COLUMNS,
  TRAFFIC_COLUMNS,
  VERSION,
} from './format.ts';
import { writeFileAtomically } from '../io/write.ts';
import type { Sketch } from './sketch.ts';
import { type Cells, listCells } from './cells.ts';
import { rowsOf, type UsageTable } from './usage.ts';

/** ASCII JSON, a member to a line. Equal profiles give equal text. */
export function encodeProfile(profile: Profile): string {
  requireComplete(profile, 'saved');
  const { expiry, traffic, withoutTags, sampledPrefixes: sampled } = profile;
  const days = [...expiry.byDay].sort(([a], [b]) => a - b);
  const saved = {
    sources: profile.sources.map((source) =>
      sortMembers({ ...source, sketch: source.sketch && sketchText(source.sketch) }),
    ),
    scope: sortMembers(profile.scope),
    wholeCluster: profile.wholeCluster,
    redacted: profile.redacted,
    warnings: profile.warnings.map(sortMembers),
    byType: sortMembers(
      Object.fromEntries(Object.entries(profile.byType).map(([type, load]) => [type, savedLoad(load)])),
    ),
    bySize: profile.bySize.map(savedLoad),
    expiry: {
      never: savedLoad(expiry.never),
      remaining: expiry.remaining.map(savedLoad),
      byDay: days.map(([day, load]) => [day, savedLoad(load)]),
    },
    outsideDatabase0: savedLoad(profile.outsideDatabase0),
    filteredOut: savedLoad(profile.filteredOut),
    topKeys: keyTable(profile.topKeys),
    longestKeys: keyTable(profile.longestKeys),
    tags: hitterTable(profile.tags),
    slotSets: profile.slotSets,
    prefixes: { level: profile.prefixes.level, ...usageTable(profile.prefixes.rows) },
    sampledPrefixes: sampled && {
      oneIn: sampled.oneIn,
      largestBytes: sampled.largestBytes,
      ...hitterTable(sampled),
    },
    groups: usageTable(profile.groups),
    withoutTags: withoutTags && slotTable(withoutTags, LOAD_COLUMNS),
    traffic: traffic && slotTable(traffic, TRAFFIC_COLUMNS),
    slots: slotTable(profile.slots, SLOT_COLUMNS, profile.slots.largestKeys),
  } satisfies Record<Exclude<keyof Profile, 'skipped'>, unknown>;

  const members = Object.entries(saved)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `"${name}":${JSON.stringify(value)}`);
  const json = `{"format":"${FORMAT}","version":${VERSION},\n${members.join(',\n')}}\n`;
  // No change of encoding on the way between machines can then alter a key.
  return json.replace(/[^\n -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function slotTable<Column extends string>(
  perSlot: Record<NoInfer<Column>, Float64Array>,
  names: readonly Column[],
  largestKeys = noSlotNames(),
): object {
  const filled = [...Array(SLOT_COUNT).keys()].filter((slot) =>
    names.some((name) => perSlot[name][slot] !== 0),
  );
  const largest = filled.map((slot) => nameIn(largestKeys, slot));
  return {
    ranges: toRanges(filled),
    ...columns(names, (name) => filled.map((slot) => perSlot[name][slot])),
    largestKeys: largest.some(Boolean) ? largest.map((key) => (key ? savedName(key) : null)) : undefined,
  };
}

function keyTable(keys: RankedKey[]): object {
  return {
    names: keys.map(savedName),
    type: keys.map(({ type }) => type),
    ...columns(KEY_COLUMNS, (name) => keys.map((key) => key[name])),
  };
}

function hitterTable({ entries, missed }: HeavyHitters): object {
  const rows = entries
    .toSorted((a, b) => compareNames(a, b) || a.slot - b.slot)
    .map((entry) => ({ ...entry, missedKeys: entry.missed.keys, missedBytes: entry.missed.bytes }));
  return {
    missed: savedLoad(missed),
    names: rows.map(savedName),
    ...columns(HITTER_COLUMNS, (name) => rows.map((row) => row[name])),
  };
}

function usageTable(table: UsageTable): object {
  // Each list is made only as it is written.
  const listed = (cells?: Cells): object | null => (cells ? { toJSON: () => listCells(cells) } : null);
  const rows = [...rowsOf(table)];
  return {
    names: rows.map(([name]) => name),
    kinds: rows.map(([, { kinds }]) => listed(kinds)),
    places: rows.map(([, { places }]) => listed(places)),
  };
}

function sketchText(sketch: Sketch): string {
  const bytes = Buffer.alloc(sketch.length * HASH_BYTES);
  sketch.forEach((hash, index) => bytes.writeUIntBE(hash, index * HASH_BYTES, HASH_BYTES));
  return bytes.toString('base64');
}

/** A column of zeros is left out. */
function columns<Column extends string>(
  names: readonly Column[],
  values: (name: Column) => number[],
): object {
  const all = names.map((name) => [name, values(name)] as const);
  return Object.fromEntries(all.filter(([, column]) => column.some((value) => value !== 0)));
}

function savedName({ name, nameLength }: Name): SavedName {
  return nameLength > name.length ? [name, nameLength] : name;
}

function savedLoad({ keys, bytes }: Load): [number, number] {
  return [keys, bytes];
}

function sortMembers(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const members = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(members.map(([name, member]) => [name, sortMembers(member)]));
}

/** Saves a profile, whole or not at all. `scan` and `load` take the file as an input. */
export function saveProfile(profile: Profile, path: string): void {
  writeFileAtomically(path, encodeProfile(profile));
}
