// The largest keys, hash tags and prefixes.
import type { HeavyHitter, HeavyHitters, Load, PrefixSampling, RankedKey } from '../profile/counts.ts';
import type { Fact } from '../model/key-facts.ts';
import { nameFields } from '../model/name.ts';
import { knows } from '../profile/profile.ts';
import type { TopKey, TopPrefix, TopTag } from './result.ts';
import { heavierFirst } from './slot-filler.ts';
import type { Study } from './study.ts';

/** A ranking by a fact that some input lacks would mislead, so it is left empty. */
export function topKeys({ profile, top, ownerOf }: Study, ranked: readonly RankedKey[], by: Fact): TopKey[] {
  if (!knows(profile, by)) return [];
  const facts = (['bytes', 'serializedBytes', 'elements', 'type', 'database'] as const).filter((fact) =>
    knows(profile, fact),
  );
  return ranked.slice(0, top).map((key) => ({
    ...nameFields('key', key),
    slot: key.slot,
    owner: ownerOf(key.slot),
    bytes: null,
    serializedBytes: null,
    elements: null,
    type: null,
    database: null,
    ...Object.fromEntries(facts.map((fact) => [fact, key[fact]])),
  }));
}

export function topTags(study: Study): TopTag[] {
  return heaviest(study, study.profile.tags).map((tag) => ({
    ...nameFields('tag', tag),
    slot: tag.slot,
    owner: study.ownerOf(tag.slot),
    ...study.amount(tag),
    missed: study.amount(tag.missed),
  }));
}

export function topPrefixes(study: Study): TopPrefix[] {
  return heaviest(study, study.profile.prefixes).map((prefix) => ({
    ...nameFields('prefix', prefix),
    ...study.amount(prefix),
    missed: study.amount(prefix.missed),
    margin: study.amount(samplingMargin(prefix, study.profile.prefixSampling)),
  }));
}

function heaviest({ measure, top }: Study, { entries }: HeavyHitters): HeavyHitter[] {
  return entries.toSorted(heavierFirst(measure)).slice(0, top);
}

/** Three standard deviations at most: a sampled key of size s adds (oneIn - 1) s² to the variance. */
export function samplingMargin({ keys, bytes }: Load, { oneIn, largestBytes }: PrefixSampling): Load {
  return {
    keys: Math.ceil(3 * Math.sqrt((oneIn - 1) * keys)),
    bytes: Math.ceil(3 * Math.sqrt((oneIn - 1) * largestBytes * bytes)),
  };
}
