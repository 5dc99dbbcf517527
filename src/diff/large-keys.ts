// What became of the largest keys. A profile ranks only a few keys, so one that it does not rank may still be in it.
// All that is known then is that the key is no larger than the last ranked one, nor than the largest in its slot.
import { nameFields } from '../model/name.ts';
import type { RankedKey } from '../profile/counts.ts';
import type { Profile } from '../profile/profile.ts';
import { nameIn } from '../profile/slot-names.ts';
import type { Pair } from './pair.ts';
import type { KeyDifference } from './result.ts';

/** A key of unknown size on one side is listed only if it has this many times as much as it can have had there. */
const CLEARLY_LARGER = 2;

/** What a profile tells of one key. If `keys` is null, `bytes` is only an upper bound. */
interface Sighting {
  keys: 0 | 1 | null;
  bytes: number;
}

export function keyDifferences({ profiles, measure, bothKnow }: Pair): KeyDifference[] {
  if (measure !== 'bytes') return [];
  const byDatabase = bothKnow('database');
  const identity = ({ name, nameLength, slot, database }: RankedKey): string =>
    `${byDatabase ? database : 0} ${slot} ${nameLength} ${name}`;
  const rankings = profiles.map(({ topKeys }) => Map.groupBy(topKeys, identity));
  const finders = profiles.map(unrankedFinder);
  const rows = [...new Map([...rankings[0], ...rankings[1]])].flatMap(([id, [key]]) => {
    const found = rankings.map((ranking) => ranking.get(id) ?? []);
    // Long names that were cut alike cannot be told apart.
    if (found.some(({ length }) => length > 1)) return [];
    const [before, after] = found.map(([ranked], side): Sighting =>
      ranked ? { keys: 1, bytes: ranked.bytes } : finders[side](key),
    );
    const status = statusOf(before, after);
    if (!status) return [];
    const amount = ({ keys, bytes }: Sighting): KeyDifference['before'] =>
      keys === null ? null : { keys, bytes };
    const row: KeyDifference = {
      ...nameFields('key', key),
      slot: key.slot,
      status,
      type: bothKnow('type') ? key.type : null,
      before: amount(before),
      after: amount(after),
      atMost: [before, after].find(({ keys }) => keys === null)?.bytes ?? null,
    };
    return { row, change: Math.abs(after.bytes - before.bytes) };
  });
  return rows.sort((a, b) => b.change - a.change).map(({ row }) => row);
}

function statusOf(before: Sighting, after: Sighting): KeyDifference['status'] | undefined {
  if (before.keys === null) return after.bytes > CLEARLY_LARGER * before.bytes ? 'newly-large' : undefined;
  if (after.keys === null) return before.bytes > CLEARLY_LARGER * after.bytes ? 'no-longer-large' : undefined;
  if (before.keys === 0) return 'new';
  if (after.keys === 0) return 'gone';
  return after.bytes === before.bytes ? undefined : after.bytes > before.bytes ? 'grown' : 'shrunk';
}

/** Makes a function that says what the profile tells of a key that is not in its ranking. */
function unrankedFinder({ topKeys, slots, outsideDatabase0 }: Profile): (key: RankedKey) => Sighting {
  const rankedIn = Map.groupBy(topKeys, ({ slot }) => slot);
  return ({ name, nameLength, slot, database }) => {
    if ((rankedIn.get(slot)?.length ?? 0) === slots.keys[slot]) return { keys: 0, bytes: 0 };
    const largest = nameIn(slots.largestKeys, slot);
    const isLargest =
      largest?.name === name &&
      largest.nameLength === name.length &&
      nameLength === name.length &&
      database === 0 &&
      outsideDatabase0.keys === 0;
    return isLargest
      ? { keys: 1, bytes: slots.largestBytes[slot] }
      : { keys: null, bytes: Math.min(slots.largestBytes[slot], topKeys.at(-1)?.bytes ?? Infinity) };
  };
}
