// Makes a profile of what was read from one dump.
import type { ByteSource } from '../io/source.ts';
import { InputError, type Warning } from '../model/errors.ts';
import { counted } from '../model/quantities.ts';
import {
  addLoad,
  type Counts,
  largerFirst,
  LEAST_RANKED_KEYS,
  noLoad,
  totalLoad,
} from '../profile/counts.ts';
import { fingerprint, isTelling } from '../profile/fingerprint.ts';
import type { Profile, Source } from '../profile/profile.ts';
import type { Scope } from '../profile/scope.ts';
import type { Dialect, Input, ReadResult } from './format.ts';

export function profileOf(
  input: Input<Dialect>,
  { counts: { sketch, ...counts }, source, moduleTypes, warnings }: ReadResult<Counts>,
  scope: Scope,
): Profile {
  // Both the head and the scan may show the same thing.
  const further = warnings.filter(
    (warning) => !input.warnings.some(({ message }) => message === warning.message),
  );
  const described: Source = {
    name: input.name,
    format: input.format,
    ...(input.columns && { columns: input.columns }),
    ...totalLoad(counts),
    ...source,
    ...(moduleTypes && moduleTypes.size > 0 && { moduleTypes: [...moduleTypes].sort() }),
    ...(sketch && { sketch }),
    fingerprint: source.fingerprint ?? fingerprintOf(input, counts),
  };
  return {
    ...counts,
    sources: [described],
    scope,
    wholeCluster: false,
    warnings: [...input.warnings, ...further, ...checkExpiries(described, counts, scope)],
  };
}

/** Different keys under the same hash tags fill the same slots, so then their names must agree too. */
function fingerprintOf({ head }: ByteSource, { slots: { keys, bytes }, topKeys, tags }: Counts): string {
  // No more than every scan ranks, so that `top` makes no difference.
  const ranked = topKeys.toSorted(largerFirst('bytes')).slice(0, LEAST_RANKED_KEYS);
  const largest = ranked.map(({ name }) => name).sort();
  const needsHead = largest.length === 0 && (tags.entries.length > 0 || !isTelling(keys));
  return fingerprint(keys, bytes, needsHead ? head : Buffer.from(largest.join('\n'), 'latin1'));
}

function checkExpiries({ name, facts, keys }: Source, { expiry }: Counts, scope: Scope): Warning[] {
  const understood = [expiry.never, ...expiry.remaining, ...expiry.byDay.values()].reduce(addLoad, noLoad());
  if (!facts.includes('expiry') || understood.keys === keys) return [];
  const problem = `${name}: the expiry of ${counted(keys - understood.keys, 'key')} is neither an ISO 8601 date nor an epoch time`;
  if (scope.expired)
    throw new InputError(
      'unreadable-expiry',
      `${problem}, so --expired cannot apply. Use the export as its tool wrote it.`,
    );
  return [{ code: 'unreadable-expiry', message: `${problem}, and is left out of the breakdown by expiry.` }];
}
