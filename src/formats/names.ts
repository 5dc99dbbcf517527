// What columns and JSON fields are called.
import type { Fact } from '../model/key-facts.ts';

export type Role = 'key' | Fact;

export interface Meaning {
  role: Role;
  /** Among columns of one role, the lowest is used. */
  rank: number;
  /** The unit in the name of a size column that is not in bytes. */
  unit?: string;
}

const SIZE_UNIT = '(?:in)?(?<unit>[kmgt]i?b|(?:kilo|mega|giga)bytes)';
const MEMORY = '(?:memory|mem|memoryusage|memusage|usedmemory|memoryused|memorysize|estimatedsize)';
const SIZE = '(?:size|keysize|totalsize)';
const SERIALIZED =
  '(?:serializ|serialis)ed(?:length|size)?(?:in)?(?:bytes)?|(?:dump|rdb)(?:size|bytes|length)';

/** In order of preference, and as `plainName` spells them. */
const NAMES: [Role, string][] = [
  ['key', 'key|keyname|rediskey|valkeykey'],
  ['key', 'cachekey'],
  ['bytes', `(?:${MEMORY}|${SIZE}|used|total)(?:in)?(?:bytes?|b)|bytes|bytesize`],
  ['bytes', MEMORY],
  ['bytes', SIZE],
  ['bytes', `(?:${MEMORY}|${SIZE})${SIZE_UNIT}`],
  ['bytes', `(?:${MEMORY}|${SIZE})(?:readable|human)|(?:readable|human)size`],
  ['serializedBytes', SERIALIZED],
  ['type', 'type|keytype|datatype|redistype'],
  ['elements', 'numelements|elementcount|elements|itemcount|numitems|items|cardinality|members|membercount'],
  ['expiry', 'expiry|expiration|expires?|expires?at|p?expire(?:time|date)|expir(?:y|ation)(?:time|date)'],
  ['expiry', '(?:ttl|timetolive)(?:in)?(?:ms|millis|milliseconds)|pttl'],
  ['expiry', '(?:ttl|timetolive)(?:in)?(?:s|secs?|seconds)?'],
  ['database', 'database|db|dbindex|dbid|dbnum|dbnumber'],
];

/** Huawei's big-key records give bytes or an element count under one name, as their `unit` says. */
export const BYTE_UNIT = /^(b|bytes?)$/i;

/** Case, spaces and punctuation do not tell names apart. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/[\s_()[\]-]/g, '');
}

const patterns: RegExp[] = [];

export function meaningOf(name: string): Meaning | undefined {
  const plain = plainName(name);
  for (const [rank, [role, pattern]] of NAMES.entries()) {
    const match = (patterns[rank] ??= new RegExp(`^(?:${pattern})$`)).exec(plain);
    if (match) return { role, rank, unit: match.groups?.unit };
  }
  return undefined;
}

/** Measures that stand in for memory where a dump has none, the better first. */
const ROUGH_SIZES: [RegExp, string][] = [
  [new RegExp(`^(?:${SERIALIZED})$`), 'serialized sizes'],
  [/^(?:val(?:ue)?(?:size|length|len|bytes)(?:(?:in)?bytes)?|strlen)$/, 'the lengths of the values'],
];

export function roughSizeKind(name: string): string | undefined {
  return ROUGH_SIZES.find(([pattern]) => pattern.test(plainName(name)))?.[1];
}

export function findRoughSize(names: string[]): string | undefined {
  return ROUGH_SIZES.flatMap(([pattern]) => names.filter((name) => pattern.test(plainName(name))))[0];
}

/** The position of a column that the user named: spelled exactly, or else but for case and spaces. */
export function findName(names: string[], wanted: string): number {
  return names.includes(wanted) ? names.indexOf(wanted) : names.map(plainName).indexOf(plainName(wanted));
}
