// Makes a profile of what was read from one dump.
import type { ByteSource } from '../io/source.ts';
import type { Warning } from '../model/errors.ts';
import { type Counts, largerFirst, LEAST_RANKED_KEYS, totalLoad } from '../profile/counts.ts';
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
    ...(input.roughSizes && { roughBytes: totalLoad(counts).bytes }),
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
    warnings: [...input.warnings, ...further, ...roughSizeWarnings(input)],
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

function roughSizeWarnings({ name, roughSizes }: Input<Dialect>): Warning[] {
  if (!roughSizes) return [];
  const message = `${name}: its sizes are ${roughSizes}, so they are rough. Keys take more memory than that, and the RDB file tells how much.`;
  return [{ code: 'rough-sizes', message }];
}
