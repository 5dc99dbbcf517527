// Any number of inputs to one profile.
import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { InputList } from '../io/folder.ts';
import type { Input } from '../formats/input.ts';
import { openInput } from '../formats/open.ts';
import type { FormatOptions } from '../formats/options.ts';
import type { Warning } from '../model/errors.ts';
import { InputError } from '../model/errors.ts';
import { MAX_THREADS, MAX_TOP } from '../model/limits.ts';
import { ProfileSum } from '../profile/merge.ts';
import type { Profile, Scope } from '../profile/profile.ts';
import { inOrder } from './in-order.ts';
import { Pool, WORTH_THREADS_BYTES } from './pool.ts';
import { profileInput } from './source.ts';
import { scopeOf } from '../kernel/tally/scope.ts';

export interface ScanProgress {
  bytesRead: number;
  /** Unknown for pipes and compressed files. */
  totalBytes?: number;
}

export interface ScanOptions extends Scope, FormatOptions {
  /** By default, as many as there are cores, once the input is large enough to repay starting them. */
  threads?: number;
  /** Rank at least this many keys. */
  top?: number;
  /** Count every key's prefix, where a large input would have its small keys sampled. */
  exactPrefixes?: boolean;
  onProgress?: (progress: ScanProgress) => void;
}

const NAMED_SKIPS = 20;
const MEBIBYTE = 1 << 20;
/** Each input costs as much as scanning this, whatever its size. */
const BYTES_PER_INPUT = 8 * MEBIBYTE;
/** About how many bytes of text one of a compressed file stands for. */
const COMPRESSION_RATIO = 16;
/** Only to choose how many threads to use, which changes no result. */
const COMPRESSED_NAME = /\.(gz|zst|zstd)$/i;
/** Up to this size all prefixes are counted exactly; past it, or in a pipe, those of so many keys. */
const EXACT_PREFIX_BYTES = 32 * MEBIBYTE;
const EXACT_PREFIX_KEYS = 100_000;

export async function scanInputs(
  { names, skipped, wholeCluster }: InputList,
  options: ScanOptions,
): Promise<Profile> {
  const { top = 0, onProgress } = options;
  const sizes = names.map(sizeOnDisk);
  const bytesOnDisk = sizes.reduce((total, size) => total + size, 0);
  const threads = options.threads ?? defaultThreads(names, sizes);
  checkRange('threads', threads, 1, MAX_THREADS);
  checkRange('top', top, 0, MAX_TOP);
  const exactPrefixKeys = ({ file }: Input): number =>
    options.exactPrefixes || bytesOnDisk * (file ? 1 : COMPRESSION_RATIO) <= EXACT_PREFIX_BYTES
      ? Infinity
      : Math.ceil(EXACT_PREFIX_KEYS / names.length);
  const [scope, format] = [scopeOf(options), formatOptionsOf(options)];

  let totalBytes: number | undefined = Number.isFinite(bytesOnDisk) ? bytesOnDisk : undefined;
  // A range that was wrongly guessed is read twice.
  const tell = (read: number): void =>
    onProgress?.({ bytesRead: Math.min(read, totalBytes ?? Infinity), totalBytes });
  const pool = new Pool(threads, tell);
  const sum = new ProfileSum();
  const profiles = inOrder(names, threads + 1, async (path) => {
    const input = await openInput(path, format);
    if (!input.file) totalBytes = undefined;
    try {
      const profile = await profileInput(input, path, format, {
        pool,
        settings: {
          name: input.name,
          scope,
          top,
          exactPrefixKeys: exactPrefixKeys(input),
          inputs: names.length,
          largestBytes: sum.largestBytes,
        },
      });
      return { profile, savedAs: input.layout.kind === 'profile' ? input.name : undefined };
    } finally {
      await input.close();
    }
  });
  try {
    for await (const [{ profile, savedAs }] of profiles) sum.add(profile, savedAs);
  } finally {
    // The report need not wait for the workers to end.
    void pool.close();
  }
  const profile = sum.result();
  return {
    ...profile,
    wholeCluster: wholeCluster || profile.wholeCluster,
    warnings: [...skipWarnings(skipped), ...profile.warnings],
  };
}

/** One for each reason, however many files it applies to. */
function skipWarnings(skipped: InputList['skipped']): Warning[] {
  return [...new Set(skipped.map(({ reason }) => reason))].map((reason) => {
    const names = skipped.filter((file) => file.reason === reason).map(({ name }) => name);
    const more = names.length > NAMED_SKIPS ? ` and ${names.length - NAMED_SKIPS} more` : '';
    return {
      code: 'skipped',
      message: `Skipped ${names.slice(0, NAMED_SKIPS).join(', ')}${more} (${reason}).`,
    };
  });
}

function defaultThreads(names: string[], sizes: number[]): number {
  const work = names.reduce(
    (total, name, index) =>
      total + BYTES_PER_INPUT + sizes[index] * (COMPRESSED_NAME.test(name) ? COMPRESSION_RATIO : 1),
    0,
  );
  return work < WORTH_THREADS_BYTES ? 1 : Math.min(availableParallelism(), MAX_THREADS);
}

/** A pipe may bring any amount. */
function sizeOnDisk(name: string): number {
  const stats = name === '-' ? undefined : statSync(name, { throwIfNoEntry: false });
  return stats?.isFile() ? stats.size : Infinity;
}

function checkRange(option: string, value: number, least: number, most: number): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  throw new InputError('bad-option', `--${option} takes a whole number from ${least} to ${most}.`);
}

/** Only these go to other threads, since the rest of the options may not be cloneable. */
function formatOptionsOf(options: FormatOptions): FormatOptions {
  const { inputFormat, keyColumn, sizeColumn, header, escape, encoding, sizeUnits, decimalMark, delimiter } =
    options;
  return { inputFormat, keyColumn, sizeColumn, header, escape, encoding, sizeUnits, decimalMark, delimiter };
}
