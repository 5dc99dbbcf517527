// From the patterns that a profile keeps to the prefixes that a person would draw.
//
// A profile keeps more values of a segment apart than anyone wants to read (prefixes.ts). With all the figures at
// hand, this file decides which are ids and which are names. Several profiles are folded alike, to be compared.
import { isUtf8 } from 'node:buffer';
import { Segment, SegmentForm } from '../model/encodings.ts';
import type { ByteString, Name } from '../model/name.ts';
import { toBytes } from '../model/name.ts';
import type { Load, SampledPrefixes } from './counts.ts';
import { addLoad, noLoad, totalLoad } from './counts.ts';
import { foldAlike, FOLDED, NO_STEM, splitPattern, stemLength } from './prefixes.ts';
import type { Profile } from './profile.ts';
import { DEFAULT_DELIMITER, SAMPLED_DEPTH } from './scope.ts';
import type { Usage } from './usage.ts';
import { loadOf, rowsOf } from './usage.ts';

type PrefixSource = Pick<Profile, 'prefixes' | 'sampledPrefixes' | 'scope'> &
  Partial<Pick<Profile, 'byType'>>;

/** The name is a glob. Each list but `children` has an entry for each profile. */
export interface Prefix extends Name {
  loads: Load[];
  /** These add up to the load, except in a profile with sampled prefixes. */
  usages: Usage[][];
  /** Only with sampled prefixes are these not zero. The true load may be `missed` more, give or take the margin. */
  missed: Load[];
  margins: Load[];
  /** They hold all its keys between them. There are none, or at least two. */
  children: Prefix[];
}

/** A segment with more values than this is an id. */
const MANY_VALUES = 100;
/** Real prefixes can be many too, so in the first segment it takes this many unless their keys go on alike. */
const MANY_FIRST_VALUES = 1000;
/** Among ids, a value with this many keys is a name if those keys do not go on as the others do. */
const KEYS_OF_A_NAME = 100;
/** A next segment is usual if it follows this many of the values. */
const USUAL_AFTER = 10;
const FEW_HEX_WORDS = 4;

/** A pattern of one profile. */
interface Row {
  segments: string[];
  profile: number;
  load: Load;
  usage?: Usage;
  /** Only on a row from a sample. */
  missed?: Load;
}

/** A value of a segment, with the rows that have it. */
interface Value {
  text: string;
  stem: string;
  /** It stands for many that the profile did not keep apart: all with its stem, or all of its form. */
  folded: boolean;
  rows: Row[];
  /** In the profile that has most. */
  keys: number;
}

/** The top prefixes, in the order of the true names. The profiles must have the same delimiter and depth. */
export function prefixTree(profiles: readonly PrefixSource[]): Prefix[] {
  const { prefixDelimiter: delimiter = DEFAULT_DELIMITER } = profiles[0].scope;
  const counted = profiles.flatMap((profile, index) => patternsOf(profile, index, delimiter));
  for (const { sampledPrefixes, scope } of profiles) {
    if (sampledPrefixes)
      for (const row of counted) row.pattern = asSampled(row.pattern, scope.prefixDepth ?? SAMPLED_DEPTH);
  }
  foldAlike(counted, Math.max(...profiles.map(({ prefixes }) => prefixes.level)));
  const rows = counted.map(({ pattern, ...row }) => ({ ...row, segments: splitPattern(pattern) }));

  const unlisted = profiles.map((profile, index) =>
    unlistedLoad(
      profile,
      counted.filter((row) => row.profile === index),
    ),
  );
  const branches = (under: Row[], position: number, path: string): Prefix[] =>
    [false, true].flatMap((goesOn) => {
      const alike = under.filter(({ segments }) => continues(segments[position]) === goesOn);
      return foldSegment(alike, position).map((value) => {
        const start = path + escapeGlob(value.text + (goesOn ? delimiter : ''));
        const children =
          value.rows[0].segments.length > position + 1 ? branches(value.rows, position + 1, start) : [];
        return children.length === 1
          ? children[0]
          : toPrefix(goesOn ? `${start}*` : start, value.rows, children, profiles, unlisted);
      });
    });
  return branches(rows, 0, '');
}

/** The ends of the tree's branches. Each key is under exactly one. */
export function prefixRows(profiles: readonly Profile[]): Prefix[] {
  return leavesOf(prefixTree(profiles));
}

export function leavesOf(prefixes: readonly Prefix[]): Prefix[] {
  return prefixes.flatMap((prefix) => (prefix.children.length > 0 ? leavesOf(prefix.children) : [prefix]));
}

function patternsOf(
  { prefixes, sampledPrefixes }: PrefixSource,
  profile: number,
  delimiter: string,
): (Omit<Row, 'segments'> & { pattern: ByteString })[] {
  const exact = [...rowsOf(prefixes.rows)].map(([pattern, usage]) => ({
    pattern,
    profile,
    load: loadOf(usage),
    usage,
  }));
  const sampled = (sampledPrefixes?.entries ?? []).map(({ name, keys, bytes, missed }) => ({
    pattern: sampledPattern(name, delimiter),
    profile,
    load: { keys, bytes },
    missed,
  }));
  return [...exact, ...sampled];
}

/** A sampled prefix is plain text. It gets no stems, and so folds with others only as a whole. */
function sampledPattern(name: string, delimiter: string): ByteString {
  const segments = name.split(delimiter).map((text, position, all) => {
    const form = position < all.length - 1 ? SegmentForm.Continues : 0;
    return String.fromCharCode(form) + NO_STEM + (/[^ -~\x80-\xff]/.test(text) ? '*' : text);
  });
  return segments.join('') as ByteString;
}

/** A sampled prefix ends at its depth, and does not say whether its keys go on. */
function asSampled(pattern: ByteString, depth: number): ByteString {
  const segments = splitPattern(pattern);
  const last = segments[depth - 1];
  if (last === undefined) return pattern;
  const form = String.fromCharCode(last.charCodeAt(0) & ~SegmentForm.Continues);
  return (segments.slice(0, depth - 1).join('') + form + last.slice(1)) as ByteString;
}

function continues(segment: string): boolean {
  return (segment.charCodeAt(0) & SegmentForm.Continues) !== 0;
}

function textOf(segment = ''): string {
  const idText = segment.charCodeAt(0) & SegmentForm.ClosesTag ? '*}' : '*';
  return segment.slice(Segment.Text).replace(FOLDED, idText);
}

/** The values that are shown for a segment. The rows are alike before it, and all end there or all go on. */
function foldSegment(rows: Row[], position: number): Value[] {
  const values = [...Map.groupBy(rows, ({ segments }) => textOf(segments[position]))].map(([text, same]) => ({
    text,
    stem: text.slice(0, stemLength(same[0].segments[position])),
    folded: same.some(({ segments }) => segments[position].endsWith(FOLDED)),
    rows: same,
    keys: mostKeys(same),
  }));
  if (values.length <= 1 && !values[0]?.text.includes('*')) return values;
  // `user_ann` and `user_bob` become `user_*`. Only if there are still too many values do they become `*`.
  const byStem = [...Map.groupBy(values, ({ stem }) => stem)].flatMap(([stem, family]) =>
    stem === '' ? family : foldIds(family, stem, position).map((value) => ({ ...value, folded: false })),
  );
  return foldIds(byStem, '', position);
}

/** Puts those of the values that are ids together, under the stem and a `*`. */
function foldIds(values: Value[], stem: string, position: number): Value[] {
  const isFirst = position === 0 && stem === '';
  const idOf = ({ text }: Value): string =>
    `${stem || (text.startsWith('{') ? '{' : '')}*${text.endsWith('}') ? '}' : ''}`;
  const hasId = ({ text }: Value): boolean => text.includes('*');
  // Such as `*/*==`, which is what is left of base64.
  const isOnlyIds = (value: Value): boolean =>
    hasId(value) && !/[a-z\x80-\xff]/i.test(value.text.slice(stem.length));

  let isId: (value: Value) => boolean;
  const anyFolded = values.some(({ folded }) => folded);
  if (anyFolded || values.length > MANY_VALUES) {
    const goesOnAsUsual = usualContinuation(values, position, isFirst);
    const leastKeys =
      isFirst && !anyFolded && values.length <= MANY_FIRST_VALUES && continues(values[0].rows[0].segments[0])
        ? 0
        : KEYS_OF_A_NAME;
    isId = (value) =>
      value.folded ||
      isOnlyIds(value) ||
      (hasId(value) && !isFirst) ||
      value.keys < leastKeys ||
      goesOnAsUsual(value);
  } else {
    // A lone key beside ids is taken for one that did not look like an id. The ids' glob matches it in any case.
    const ids = new Set(values.filter(isOnlyIds).map(idOf));
    const isLone = (value: Value): boolean =>
      value.keys === 1 && (hasId(value) || !continues(value.rows[0].segments[position]));
    const shortHex = shortHexIds(values);
    isId = (value) =>
      isOnlyIds(value) || (ids.has(idOf(value)) && (shortHex.has(value) || (!isFirst && isLone(value))));
  }
  return [...Map.groupBy(values, (value) => (isId(value) ? idOf(value) : value.text))].map(([text, same]) => {
    const rows = same.flatMap((value) => value.rows);
    return { ...same[0], text, rows, keys: mostKeys(rows) };
  });
}

/** Some short hex ids have no digit. So do a few words, such as `feed`, but not many of one length. */
function shortHexIds(values: Value[]): Set<Value> {
  const hex = values.filter(({ text }) => /^(?:[a-f]{2,}|[A-F]{2,})$/.test(text));
  const byLength = Map.groupBy(hex, ({ text }) => text.length);
  return new Set([...byLength.values()].filter(({ length }) => length > FEW_HEX_WORDS).flat());
}

/**
 * Makes a test of whether most of a value's keys go on with a segment that follows many of the other values too,
 * as `orders` follows every tenant. A plain `*` follows most real prefixes, so in the first segment it tells nothing.
 */
function usualContinuation(values: Value[], position: number, isFirst: boolean): (value: Value) => boolean {
  const nextOf = ({ segments }: Row): string => textOf(segments[position + 1]);
  const follows = new Map<string, number>();
  for (const { rows, folded } of values) {
    for (const next of new Set(rows.map(nextOf)))
      follows.set(next, (follows.get(next) ?? 0) + (folded ? USUAL_AFTER : 1));
  }
  follows.delete('');
  if (isFirst) follows.delete('*');
  return ({ rows, keys }) =>
    2 * mostKeys(rows.filter((row) => (follows.get(nextOf(row)) ?? 0) >= USUAL_AFTER)) > keys;
}

function mostKeys(rows: Row[]): number {
  const keys: number[] = [];
  for (const { profile, load } of rows) keys[profile] = (keys[profile] ?? 0) + load.keys;
  return keys.reduce((most, count) => Math.max(most, count), 0);
}

/** Bytes that are not UTF-8 cannot be typed, so `?` stands for them. */
function escapeGlob(text: string): string {
  const escaped = text.replace(/[?[\]\\]/g, '\\$&');
  return /[\x80-\xff]/.test(text) && !isUtf8(toBytes(text as ByteString))
    ? escaped.replace(/[\x80-\xff]/g, '?')
    : escaped;
}

/** The most that a profile with sampled prefixes holds beyond its rows, because it met more names than it could keep. */
function unlistedLoad({ sampledPrefixes, byType }: PrefixSource, rows: { load: Load }[]): Load {
  if (!sampledPrefixes?.missed.keys || !byType) return noLoad();
  const total = totalLoad({ byType });
  const most = addLoad(samplingMargin(total, sampledPrefixes), total);
  const listed = rows.map(({ load }) => load).reduce(addLoad, noLoad());
  return { keys: Math.max(0, most.keys - listed.keys), bytes: Math.max(0, most.bytes - listed.bytes) };
}

function toPrefix(
  name: string,
  rows: Row[],
  children: Prefix[],
  profiles: readonly PrefixSource[],
  unlisted: Load[],
): Prefix {
  const prefix: Prefix = {
    name: name as ByteString,
    nameLength: name.length,
    loads: [],
    usages: [],
    missed: [],
    margins: [],
    children,
  };
  profiles.forEach(({ sampledPrefixes }, index) => {
    const own = rows.filter(({ profile }) => profile === index);
    const sampled = own.filter(({ missed }) => missed);
    prefix.loads.push(own.map(({ load }) => load).reduce(addLoad, noLoad()));
    prefix.usages.push(own.flatMap(({ usage }) => usage ?? []));
    const untracked = sampled.length === 1 ? noLoad() : { ...(sampledPrefixes?.missed ?? noLoad()) };
    // A star stands for any number of names, so all that were not kept may be under it.
    prefix.missed.push(
      name.includes('*') ? unlisted[index] : sampled.map(({ missed }) => missed!).reduce(addLoad, untracked),
    );
    const load = sampled.map((row) => row.load).reduce(addLoad, noLoad());
    prefix.margins.push(sampledPrefixes ? samplingMargin(load, sampledPrefixes) : noLoad());
  });
  return prefix;
}

/** Three standard deviations at most: a sampled key of size s adds (oneIn - 1) s² to the variance. */
export function samplingMargin({ keys, bytes }: Load, { oneIn, largestBytes }: SampledPrefixes): Load {
  return {
    keys: Math.ceil(3 * Math.sqrt((oneIn - 1) * keys)),
    bytes: Math.ceil(3 * Math.sqrt((oneIn - 1) * largestBytes * bytes)),
  };
}
