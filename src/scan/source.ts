// One input, whatever its format, to a profile of its own.
import { isDeepStrictEqual } from 'node:util';
import type { Input } from '../formats/input.ts';
import type { FormatOptions } from '../formats/options.ts';
import { refuseTotalRow } from '../formats/total-row.ts';
import type { Counts } from '../profile/counts.ts';
import { addLoad, largerFirst, LEAST_RANKED_KEYS, noLoad, totalLoad } from '../profile/counts.ts';
import type { Warning } from '../model/errors.ts';
import { InputError } from '../model/errors.ts';
import { fingerprint, isTelling } from '../profile/fingerprint.ts';
import type { Profile, Scope, Source } from '../profile/profile.ts';
import { counted } from '../model/quantities.ts';
import type { Job } from './job.ts';
import type { Part } from './part.ts';
import { scanSnapshotFile } from '../formats/rdb/file.ts';
import { readStream } from './stream.ts';
import { unpackCounts } from '../kernel/tally/packed.ts';
import { SCOPE_FLAGS } from '../kernel/tally/scope.ts';
import { scanTextFile } from './text/file.ts';

export async function profileInput(
  input: Input,
  path: string,
  format: FormatOptions,
  job: Job,
): Promise<Profile> {
  const scope = job.settings.scope ?? {};
  if (input.layout.kind === 'profile') return openProfile(input, scope);

  const { counts, source, warnings } = await scanInput(input, path, format, job);
  refuseTotalRow(input, counts);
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

async function scanInput(input: Input, path: string, format: FormatOptions, job: Job): Promise<Part<Counts>> {
  const { layout, file } = input;
  const { pool, settings } = job;
  if (file && (layout.kind === 'table' || (layout.kind === 'list' && layout.style !== 'row'))) {
    return scanTextFile(file, layout, job);
  }
  if (file && layout.kind === 'snapshot') return scanSnapshotFile(file, job);
  const part = await (input.repeatable
    ? pool.run('readWholeFile', { path, format, settings })
    : pool.runHere((lane) => readStream(input, settings, lane)));
  return { ...part, counts: unpackCounts(part.counts) };
}

async function openProfile(input: Input, scope: Scope): Promise<Profile> {
  const { readProfile } = await import('../profile/index.ts');
  const profile = await readProfile(input);
  for (const setting of Object.keys(scope) as (keyof Scope)[]) {
    if (isDeepStrictEqual(scope[setting], profile.scope[setting])) continue;
    throw new InputError(
      'needs-scan',
      `${input.name} is a saved profile, and ${SCOPE_FLAGS[setting]} needs a scan of the keys. Give the dump itself, or make the profile again with that flag.`,
    );
  }
  return profile;
}

/** Different keys under the same hash tags fill the same slots, so then their names must agree too. */
function fingerprintOf({ head }: Input, { slots: { keys, bytes }, topKeys, tags }: Counts): string {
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
