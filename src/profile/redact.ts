// Pseudonyms for key names, hash tags, prefixes and groups, so that a report can leave the team.
// They are numbers in order of weight: a hash of a name could be reversed by guessing.
import type { HeavyHitters, SampledPrefixes } from './counts.ts';
import { hideQuoted } from '../model/errors.ts';
import { hashTag } from '../model/key-slot.ts';
import type { ByteString, Name } from '../model/name.ts';
import { compareNames, toBytes, toByteString } from '../model/name.ts';
import type { Profile } from './profile.ts';
import type { Scope } from './scope.ts';
import type { SlotNames } from './slot-names.ts';
import { listSlotNames, toSlotNames } from './slot-names.ts';
import { Segment } from '../model/encodings.ts';
import { OTHER_GROUP } from './groups.ts';
import { FOLDED, splitPattern, stemLength } from './prefixes.ts';
import { DEFAULT_DELIMITER } from './scope.ts';
import { loadOf, rowsOf, toTable, type UsageTable } from './usage.ts';

type Numbering = (identity: string) => string;

export function numbering(word: string): Numbering {
  const numbers = new Map<string, number>();
  return (identity) => {
    if (!numbers.has(identity)) numbers.set(identity, numbers.size + 1);
    return `${word}-${numbers.get(identity)}`;
  };
}

function identityOf({ name, nameLength }: Name): string {
  return `${nameLength} ${name}`;
}

function renamed<Named extends Name>(named: Named, pseudonym: string): Named {
  return { ...named, name: pseudonym as ByteString, nameLength: pseudonym.length };
}

function renameHitters<Hitters extends HeavyHitters>(
  hitters: Hitters,
  pseudonymOf: (name: Name) => string,
): Hitters {
  const entries = hitters.entries
    .toSorted(compareNames)
    .map((entry, rank) => ({ ...entry, rank }))
    .sort((a, b) => b.bytes - a.bytes || b.keys - a.keys)
    .map((entry) => renamed(entry, pseudonymOf(entry)));
  return { ...hitters, entries };
}

/** Numbers the heaviest first, and keeps the rows in the order of their true names. */
function renameRows(table: UsageTable, pseudonymOf: (name: ByteString) => string): UsageTable {
  const rows = [...rowsOf(table)].map(([name, usage]) => ({ name, usage, ...loadOf(usage) }));
  for (const row of rows.toSorted((a, b) => b.bytes - a.bytes || b.keys - a.keys))
    row.name = pseudonymOf(row.name) as ByteString;
  return toTable(rows.map(({ name, usage }) => [name, usage]));
}

/** Makes a function that hides the names in profiles, giving a name the same pseudonym in all of them. */
export function createRedactor(): (profile: Profile) => Profile {
  const [keyNumber, tagNumber, prefixNumber, groupNumber, patternNumber] = [
    'key',
    'tag',
    'prefix',
    'group',
    'pattern',
  ].map(numbering);

  // A prefix is renamed segment by segment, and keeps its stars and braces, so that its tree folds as the true one.
  const renameText = (text: string): string => {
    if (text === FOLDED || /^[{*}]*$/.test(text)) return text;
    const [start, end] = [text.startsWith('{') ? '{' : '', text.endsWith('}') ? '}' : ''];
    const number = prefixNumber(text);
    // Only punctuation between ids, which takes a pseudonym without letters.
    if (text.includes('*') && !/[a-z\x80-\xff]/i.test(text))
      return `${start}*${number.slice('prefix'.length)}${end}`;
    return `${start}${number}${text.includes('*') ? '*' : ''}${end}`;
  };
  const stemNumber = numbering('stem');
  const renameSegment = (segment: string): string => {
    const textStart = Segment.Text + stemLength(segment);
    const stem = segment.slice(Segment.Text, textStart);
    const hidden = stem === '' || stem === '{' ? stem : `${stemNumber(stem)}_`;
    return (
      segment[0] +
      String.fromCharCode(Segment.NO_STEM + hidden.length) +
      hidden +
      renameText(segment.slice(textStart))
    );
  };
  const renameSampled = ({
    sampledPrefixes,
    scope: { prefixDelimiter = DEFAULT_DELIMITER },
  }: Profile): SampledPrefixes =>
    renameHitters(sampledPrefixes!, ({ name }) =>
      name.split(prefixDelimiter).map(renameText).join(prefixDelimiter),
    );

  const tagPseudonym = (tag: Uint8Array | string): string => {
    const name = toByteString(tag);
    return tagNumber(identityOf({ name, nameLength: name.length }));
  };
  const renameKey = <Key extends Name>(key: Key, slot: number): Key => {
    const tag = hashTag(toBytes(key.name));
    return renamed(key, keyNumber(`${slot} ${identityOf(key)}`) + (tag ? `{${tagPseudonym(tag)}}` : ''));
  };
  const renameLargest = ({ slots: { largestKeys, largestBytes }, topKeys }: Profile): SlotNames => {
    // A slot's largest key is its first among the top keys, where more of a long name is kept.
    const ranked = new Map(topKeys.toReversed().map((key) => [key.slot, key]));
    const hidden = listSlotNames(largestKeys);
    for (const slot of [...hidden.keys()].sort((a, b) => largestBytes[b] - largestBytes[a])) {
      const key = ranked.get(slot) ?? hidden[slot];
      hidden[slot] &&= key && renameKey({ name: key.name, nameLength: key.nameLength }, slot);
    }
    return toSlotNames(hidden);
  };
  const renameScope = (scope: Scope): Scope => ({
    ...scope,
    ...(scope.match && { match: scope.match.map(patternNumber) }),
    ...(scope.exclude && { exclude: scope.exclude.map(patternNumber) }),
    ...(scope.groups && { groups: scope.groups.map(patternNumber) }),
    ...(scope.dropTags && { dropTags: scope.dropTags.map(tagPseudonym) }),
  });

  // The order of these lines is the order of the numbers.
  return (profile) => ({
    ...profile,
    redacted: true,
    warnings: profile.warnings.map(({ code, message }) => ({ code, message: hideQuoted(message) })),
    tags: renameHitters(profile.tags, (tag) => tagNumber(identityOf(tag))),
    prefixes: {
      ...profile.prefixes,
      rows: renameRows(profile.prefixes.rows, (pattern) => splitPattern(pattern).map(renameSegment).join('')),
    },
    ...(profile.sampledPrefixes && { sampledPrefixes: renameSampled(profile) }),
    groups: renameRows(profile.groups, (name) => (name === OTHER_GROUP ? name : groupNumber(name))),
    // A name that is guessed could be confirmed by its hash.
    sources: profile.sources.map((source) => ({ ...source, sketch: undefined })),
    topKeys: profile.topKeys.map((key) => renameKey(key, key.slot)),
    longestKeys: profile.longestKeys.map((key) => renameKey(key, key.slot)),
    slots: { ...profile.slots, largestKeys: renameLargest(profile) },
    scope: renameScope(profile.scope),
  });
}

/** A copy with `key-3{tag-1}`, `tag-1`, `prefix-2:*` and `group-4` in place of every name. Figures stay as they are. */
export function redactProfile(profile: Profile): Profile {
  return createRedactor()(profile);
}
