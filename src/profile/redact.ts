// Pseudonyms for key names, hash tags and prefixes, so that a report can leave the team.
// They are numbers in order of weight: a hash of a name could be reversed by guessing.
import type { HeavyHitters } from './counts.ts';
import { hashTag } from '../model/key-slot.ts';
import type { ByteString, Name } from '../model/name.ts';
import { compareNames, toBytes, toByteString } from '../model/name.ts';
import type { Profile, Scope } from './profile.ts';
import type { SlotNames } from './slot-names.ts';
import { listSlotNames, toSlotNames } from './slot-names.ts';

type Numbering = (identity: string) => string;

function numbering(word: string): Numbering {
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

function renameHitters(hitters: HeavyHitters, pseudonymOf: Numbering): HeavyHitters {
  const entries = hitters.entries
    .toSorted(compareNames)
    .map((entry, rank) => ({ ...entry, rank }))
    .sort((a, b) => b.bytes - a.bytes || b.keys - a.keys)
    .map((entry) => renamed(entry, pseudonymOf(identityOf(entry))));
  return { ...hitters, entries };
}

/** Makes a function that hides the names in profiles, giving a name the same pseudonym in all of them. */
export function createRedactor(): (profile: Profile) => Profile {
  const [keyNumber, tagNumber, prefixNumber, patternNumber] = ['key', 'tag', 'prefix', 'pattern'].map(
    numbering,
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
    ...(scope.match !== undefined && { match: patternNumber(scope.match) }),
    ...(scope.dropTags && { dropTags: scope.dropTags.map(tagPseudonym) }),
  });

  // The order of these lines is the order of the numbers.
  return (profile) => ({
    ...profile,
    redacted: true,
    tags: renameHitters(profile.tags, tagNumber),
    prefixes: renameHitters(profile.prefixes, prefixNumber),
    topKeys: profile.topKeys.map((key) => renameKey(key, key.slot)),
    longestKeys: profile.longestKeys.map((key) => renameKey(key, key.slot)),
    slots: { ...profile.slots, largestKeys: renameLargest(profile) },
    scope: renameScope(profile.scope),
  });
}

/** A copy with `key-3{tag-1}`, `tag-1` and `prefix-2` in place of every name. Figures stay as they are. */
export function redactProfile(profile: Profile): Profile {
  return createRedactor()(profile);
}
