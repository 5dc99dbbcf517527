// The `diff` command, as a function of two profiles. comparable.ts decides what can be compared, owners.ts compares
// prefixes, groups and hash tags, and large-keys.ts single keys. The rest is plain subtraction, and is here.
import { analyzedInput } from '../analysis/analyze.ts';
import { EXPIRY_CLASSES } from '../analysis/contents.ts';
import { loadOver } from '../analysis/loads.ts';
import type { Measure } from '../analysis/result.ts';
import { KEY_TYPES } from '../model/key-facts.ts';
import { addLoad, noLoad } from '../profile/counts.ts';
import type { Profile } from '../profile/profile.ts';
import { filtersOf, isFiltered } from '../profile/scope.ts';
import type { Topology } from '../topology/topology.ts';
import { checkComparable } from './comparable.ts';
import { keyDifferences } from './large-keys.ts';
import { groupDifferences, prefixDifferences, tagDifferences } from './owners.ts';
import type { Pair } from './pair.ts';
import { createPair } from './pair.ts';
import type { Diff, Difference } from './result.ts';
import { loadsOnPrimaries } from '../analysis/strays.ts';

export interface DiffOptions {
  /** The length of the lists of prefixes, hash tags and keys. By default they hold every known change. */
  top?: number;
  /** Whether one redactor hid the names of both profiles. Names in redacted profiles are compared only then. */
  samePseudonyms?: boolean;
}

/** Says what grew and what shrank between two profiles of the same data. */
export function diff(older: Profile, newer: Profile, topology?: Topology, options: DiffOptions = {}): Diff {
  const { top, samePseudonyms = false } = options;
  const pair = createPair(older, newer);
  const { measure, difference, ranked, bothKnow } = pair;
  const comparable = checkComparable(pair, topology, samePseudonyms);
  const totals = {
    ...difference(({ slots }) => loadOver(slots)),
    withoutTtl: bothKnow('expiry') ? difference(({ expiry }) => expiry.never) : null,
  };
  const held = new Map(
    [older, newer].map((profile) => [profile, topology && loadsOnPrimaries(profile, topology)]),
  );
  const nodes = (topology?.primaries ?? []).map(({ id, address, slots }, index) => ({
    id,
    address,
    ...difference((profile) => held.get(profile)![index]),
    slots,
  }));
  const types = KEY_TYPES.map((type) => ({ type, ...difference(({ byType }) => byType[type]) }));
  const slotChanges = (by: Measure): number[] =>
    Array.from(newer.slots[by], (load, slot) => load - older.slots[by][slot]);
  return {
    kind: 'diff',
    measure,
    top: top ?? null,
    totals,
    prefixes: comparable.prefixes ? prefixDifferences(pair, totals).slice(0, top) : [],
    groups: comparable.groups ? groupDifferences(pair) : [],
    tags: comparable.names ? tagDifferences(pair).slice(0, top) : [],
    nodes: ranked(nodes),
    expiry: bothKnow('expiry') ? ranked(expiryDifferences(pair).filter(hasKeys)) : [],
    types: bothKnow('type') ? ranked(types.filter(hasKeys)) : [],
    keys: comparable.names ? keyDifferences(pair).slice(0, top) : [],
    filter: isFiltered(newer.scope) ? filtersOf(newer.scope) : null,
    inputs: { before: older.sources.map(analyzedInput), after: newer.sources.map(analyzedInput) },
    warnings: comparable.warnings,
    slotChanges: { keys: slotChanges('keys'), bytes: bothKnow('bytes') ? slotChanges('bytes') : null },
  };
}

function hasKeys({ before, after }: Difference): boolean {
  return before.keys + after.keys > 0;
}

function expiryDifferences({ profiles, difference }: Pair): Diff['expiry'] {
  const never = { within: 'never' as const, ...difference(({ expiry }) => expiry.never) };
  if (profiles.some(({ expiry }) => expiry.byDay.size > 0)) {
    const expiring = difference(({ expiry }) =>
      [...expiry.remaining, ...expiry.byDay.values()].reduce(addLoad, noLoad()),
    );
    return [never, { within: 'sometime', ...expiring }];
  }
  return [
    never,
    ...EXPIRY_CLASSES.map((within, index) => ({
      within,
      ...difference(({ expiry }) => expiry.remaining[index]),
    })),
  ];
}
