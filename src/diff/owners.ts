// What changed under each prefix, group and hash tag.
import { toAmount } from '../analysis/loads.ts';
import type { Measure } from '../analysis/result.ts';
import { compareNames, nameFields } from '../model/name.ts';
import type { HeavyHitter, Load } from '../profile/counts.ts';
import { addLoad, noLoad } from '../profile/counts.ts';
import { prefixRows } from '../profile/prefix-tree.ts';
import type { Profile } from '../profile/profile.ts';
import { loadOf, rowsOf, withoutTtl } from '../profile/usage.ts';
import type { Pair } from './pair.ts';
import { gainOf, MEASURES } from './pair.ts';
import type { Diff, Difference, GroupDifference, PrefixDifference, TagDifference } from './result.ts';

/** A prefix outgrows the rest if it gained this part of all the data, and grew this many times as much as the whole. */
const NOTABLE_GAIN = 0.001;
const FASTER_BY = 1.2;
/** A hash tag is listed if it changed by this many times what may have gone uncounted. */
const BEYOND_DOUBT = 4;

export function prefixDifferences(pair: Pair, totals: Diff['totals']): PrefixDifference[] {
  const { profiles, measure, difference } = pair;
  const knowsTtl = pair.bothKnow('expiry') && !profiles.some(({ sampledPrefixes }) => sampledPrefixes);
  const rows = prefixRows(profiles).flatMap((prefix) => {
    const loads = difference((_, side) => prefix.loads[side]);
    const lasting = knowsTtl
      ? difference((_, side) => prefix.usages[side].map(withoutTtl).reduce(addLoad, noLoad()))
      : null;
    const margin = [...prefix.missed, ...prefix.margins].reduce(addLoad, noLoad());
    const exceedsMargin = (row: Difference): boolean =>
      MEASURES.some((by) => Math.abs(gainOf(row, by)) > margin[by]);
    if (!exceedsMargin(loads) && !(lasting && exceedsMargin(lasting))) return [];
    return {
      ...nameFields('prefix', prefix),
      ...loads,
      withoutTtl: lasting,
      margin: toAmount(margin, pair.bothKnow('bytes')),
      outgrowing: outgrows(lasting ?? loads, margin[measure], totals, measure),
    };
  });
  return pair.ranked(rows);
}

function outgrows(part: Difference, margin: number, whole: Difference, measure: Measure): boolean {
  const gain = gainOf(part, measure) - margin;
  const growth = Math.max(1, whole.after[measure]! / whole.before[measure]!);
  return (
    gain > 0 &&
    gain >= NOTABLE_GAIN * whole.after[measure]! &&
    gain >= (FASTER_BY * growth - 1) * part.before[measure]!
  );
}

export function groupDifferences({ profiles, difference, ranked, bothKnow }: Pair): GroupDifference[] {
  const knowsTtl = bothKnow('expiry');
  const sides = profiles.map(
    ({ groups }) =>
      new Map(
        rowsOf(groups).map(([name, usage]) => [name, { all: loadOf(usage), lasting: withoutTtl(usage) }]),
      ),
  );
  const names = new Set(sides.flatMap((side) => [...side.keys()]));
  return ranked(
    [...names].map((name) => ({
      ...nameFields('name', { name, nameLength: name.length }),
      ...difference((_, side) => sides[side].get(name)?.all ?? noLoad()),
      withoutTtl: knowsTtl ? difference((_, side) => sides[side].get(name)?.lasting ?? noLoad()) : null,
    })),
  );
}

/** A profile keeps only its heaviest tags. One that it lacks may have any load up to a bound, and not just none. */
export function tagDifferences({ profiles, measure, difference, ranked }: Pair): TagDifference[] {
  const identity = ({ name, nameLength, slot }: HeavyHitter): string => `${slot} ${nameLength} ${name}`;
  const kept = profiles.map(
    ({ tags }) => new Map(tags.entries.toSorted(compareNames).map((tag) => [identity(tag), tag])),
  );
  const rows = [...new Map([...kept[0], ...kept[1]])].map(([id, tag]) => {
    const least = (side: number): Load => kept[side].get(id) ?? noLoad();
    const missed = ({ tags, slots }: Profile, side: number): Load => {
      const bound = kept[side].get(id)?.missed ?? tags.missed;
      const within = (by: Measure): number => Math.min(bound[by], slots[by][tag.slot] - least(side)[by]);
      return { keys: within('keys'), bytes: within('bytes') };
    };
    return {
      ...nameFields('tag', tag),
      slot: tag.slot,
      ...difference((_, side) => least(side)),
      missed: difference(missed),
    };
  });
  const isCertain = (row: TagDifference, by: Measure): boolean =>
    gainOf(row, by) > BEYOND_DOUBT * (row.missed.before[by] ?? 0) ||
    -gainOf(row, by) > BEYOND_DOUBT * (row.missed.after[by] ?? 0);
  const isExact = ({ missed }: TagDifference): boolean => missed.before.keys + missed.after.keys === 0;
  return ranked(rows.filter((row) => isCertain(row, measure) || (isExact(row) && isCertain(row, 'keys'))));
}
