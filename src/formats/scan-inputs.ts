// Reads any number of inputs, of any formats, into one profile.
import { availableParallelism } from 'node:os';
import { sizeOnDisk } from '../io/paths.ts';
import type { TallySettings } from '../kernel/tally/index.ts';
import type { KeySink } from '../kernel/tally/sink.ts';
import { unpackCounts } from '../kernel/tally/packed.ts';
import { scopeOf } from '../profile/scope.ts';
import { InputError, type Warning } from '../model/errors.ts';
import { MAX_THREADS, MAX_TOP } from '../model/limits.ts';
import { type Counts, releaseCounts } from '../profile/counts.ts';
import { type MergeOptions, ProfileSum } from '../profile/merge.ts';
import type { OptionalCount, Profile } from '../profile/profile.ts';
import { keepHeapSmall } from '../scan/heap.ts';
import { inOrder, Pool, WORTH_THREADS_BYTES } from '../scan/pool.ts';
import type { Task, Thread } from '../scan/task.ts';
import { profileOf } from './dump-profile.ts';
import type { InputList } from './folder/index.ts';
import type { DumpFormat, ReadResult } from './format.ts';
import { type AnyDialect, type AnyInput, FORMATS, openInput } from './index.ts';
import type { FormatOptions } from './options.ts';
import type { ScopeOptions } from '../profile/scope.ts';
import type { SlotRange } from '../model/slots.ts';
import { tieToNode } from '../profile/strays.ts';

export interface ScanProgress {
  bytesRead: number;
  /** Unknown for pipes and compressed files. */
  totalBytes?: number;
}

export interface ScanOptions extends ScopeOptions, FormatOptions, MergeOptions {
  /** By default, as many as the input is large enough to repay starting, up to 8 and the number of cores. */
  threads?: number;
  /** Rank at least this many keys. */
  top?: number;
  /** What need not be counted, which saves time. The profile can then be neither saved nor merged. */
  skip?: OptionalCount[];
  onProgress?: (progress: ScanProgress) => void;
}

const NEEDLESS_FOR_SINK: OptionalCount[] = ['prefixes', 'tags', 'largestKeys', 'sketch'];
const NAMED_SKIPS = 20;
const MEBIBYTE = 1 << 20;
/** Each input costs as much as scanning this, whatever its size. */
const BYTES_PER_INPUT = 8 * MEBIBYTE;
/** This many read faster than disks deliver, and each further one would take its 20 MB. */
const MOST_DEFAULT_THREADS = 8;
/** About how many bytes of text one of a compressed file stands for. */
const COMPRESSION_RATIO = 16;
/** Only to choose how many threads to use, which changes no result. */
const COMPRESSED_NAME = /\.(gz|zst|zstd)$/i;

/**
 * Prefixes and groups are counted for each of the `slotSets` if there are any, and otherwise for each slot.
 * A `sink` is given the keys in the order of the inputs, and then only what checks them is counted.
 */
export async function scanInputs(
  list: InputList,
  options: ScanOptions,
  slotSets?: SlotRange[][],
  sink?: KeySink,
): Promise<Profile> {
  const { names, skipped, wholeCluster } = list;
  const { top = 0, onProgress } = options;
  const sizes = names.map(sizeOnDisk);
  const bytesOnDisk = sizes.reduce((total, size) => total + size, 0);
  const threads = options.threads ?? defaultThreads(names, sizes);
  checkRange('threads', threads, 1, MAX_THREADS);
  checkRange('top', top, 0, MAX_TOP);
  // It takes these to notice that two inputs hold the same keys.
  const skip = (sink ? NEEDLESS_FOR_SINK : (options.skip ?? [])).filter(
    (count) => names.length === 1 || (count !== 'tags' && count !== 'sketch'),
  );
  const [scope, formatOptions] = [scopeOf(options), formatOptionsOf(options)];

  let totalBytes: number | undefined = Number.isFinite(bytesOnDisk) ? bytesOnDisk : undefined;
  // A range that was wrongly guessed is read twice.
  const tell = (read: number): void =>
    onProgress?.({ bytesRead: Math.min(read, totalBytes ?? Infinity), totalBytes });
  using _heap = keepHeapSmall(names.length);
  const pool = new Pool(threads, tell);
  const sum = new ProfileSum(options);
  const opened = new AbortController();
  const profiles = inOrder(names, sink ? 1 : threads + 1, async (path) => {
    await using input = await openInput(path, formatOptions, opened.signal);
    if (!input.file) totalBytes = undefined;
    const format = FORMATS[input.dialect.kind];
    if (sink?.records && input.dialect.kind !== 'rdb') throw noValuesIn(input);
    if (sink && 'readProfile' in format) throw noKeysIn(input.name);
    if ('readProfile' in format)
      return { profile: withOrigin(await format.readProfile(input, scope), path, list), savedAs: input.name };
    const settings: TallySettings = {
      name: input.name,
      scope,
      top,
      skip,
      slotSets,
      inputs: names.length,
      largestBytes: sum.largestBytes,
      sink,
    };
    const result = await readDump(input, { path, formatOptions, settings }, pool);
    format.checkCounts?.(input.name, result.counts);
    return { profile: withOrigin({ ...profileOf(input, result, scope), slotSets }, path, list) };
  });
  try {
    for await (const [{ profile, savedAs }, index] of profiles) {
      sum.add(profile, savedAs);
      // The sum looks at the first again when a second comes.
      if (index > 0) releaseCounts(profile);
    }
  } catch (error) {
    // Later inputs may be open already, and a pipe among them may never end.
    opened.abort();
    throw error;
  } finally {
    // The report need not wait for the workers to end.
    void pool.close();
  }
  const profile = sum.result();
  return {
    ...profile,
    ...(skip.length > 0 && { skipped: skip }),
    wholeCluster: wholeCluster || profile.wholeCluster,
    warnings: [...skipWarnings(skipped), ...profile.warnings, ...pool.warnings],
  };
}

/** Adds what the folder of a file tells about it. */
function withOrigin(profile: Profile, path: string, { holders, currentBases }: InputList): Profile {
  const { sources } = profile;
  const holder = sources.length === 1 && !sources[0].node?.slots ? holders.get(path) : undefined;
  const warnings = profile.warnings.filter(({ code }) => code !== 'aof-base' || !currentBases.includes(path));
  return { ...(holder ? tieToNode(profile, holder) : profile), warnings };
}

/** All that a thread needs to open an input again and read it. */
interface WholeFile {
  path: string;
  formatOptions: FormatOptions;
  settings: TallySettings;
}

const READ_WHOLE_FILE: Task<WholeFile, ReadResult> = {
  name: 'whole file',
  async run({ path, formatOptions, settings }, thread) {
    await using input = await openInput(path, formatOptions);
    return await dumpFormatOf(input).read(input, settings, thread);
  },
};

/** Every task that a worker may be given. */
export const TASKS: Task[] = [
  READ_WHOLE_FILE,
  ...Object.values(FORMATS).flatMap((format) => ('tasks' in format && format.tasks) || []),
];

/** Reads it a second time if its last rows show that its first were misread. */
async function readDump(input: AnyInput, whole: WholeFile, pool: Pool): Promise<ReadResult<Counts>> {
  const result = await readOnce(input, whole, pool);
  if (!result.rereadWith) return result;
  if (!input.repeatable || whole.settings.sink) {
    throw new InputError(
      'ambiguous-expiry',
      `${input.name}: its dates show too late whether the day or the month comes first, and it cannot be read again. Pass --expiry-format ${result.rereadWith.expiryFormat}.`,
    );
  }
  const formatOptions = { ...whole.formatOptions, ...result.rereadWith };
  await using again = await openInput(whole.path, formatOptions);
  return await readOnce(again, { ...whole, formatOptions }, pool);
}

/** In ranges if it can be split, on any one thread if it can be opened again, and otherwise on the main thread. */
async function readOnce(input: AnyInput, whole: WholeFile, pool: Pool): Promise<ReadResult<Counts>> {
  const { settings } = whole;
  const format = dumpFormatOf(input);
  const inRanges =
    !settings.sink && input.file && format.readRanges?.(input.file, input.dialect, { pool, settings });
  if (inRanges) return inRanges;
  const result = await (input.repeatable && !settings.sink
    ? pool.run(READ_WHOLE_FILE, whole)
    : pool.runOnMain((thread) => format.read(input, settings, pacedBy(settings.sink, thread))));
  return { ...result, counts: unpackCounts(result.counts) };
}

function pacedBy(sink: KeySink | undefined, thread: Thread): Thread {
  if (!sink?.ready) return thread;
  return {
    kernel: thread.kernel,
    async afterRead(bytes) {
      await sink.ready!();
      await thread.afterRead(bytes);
    },
  };
}

function noValuesIn({ name, format }: AnyInput): InputError {
  return new InputError(
    'needs-snapshot',
    `${name} is not an RDB snapshot (it reads as: ${format}), and only a snapshot has the values. Take one with redis-cli --rdb or --cluster backup.`,
  );
}

function noKeysIn(profile: string): InputError {
  return new InputError(
    'needs-scan',
    `${profile} is a saved profile, which holds totals and not the keys. Give the dump that it was made from.`,
  );
}

function dumpFormatOf({ name, dialect }: AnyInput): DumpFormat<AnyDialect> {
  const format = FORMATS[dialect.kind];
  if ('read' in format) return format;
  throw new InputError('input-changed', `${name} became a saved profile while it was being read. Run again.`);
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

export function defaultThreads(names: string[], sizes: number[]): number {
  const work = names.reduce(
    (total, name, index) =>
      total + BYTES_PER_INPUT + sizes[index] * (COMPRESSED_NAME.test(name) ? COMPRESSION_RATIO : 1),
    0,
  );
  if (work < WORTH_THREADS_BYTES) return 1;
  const worthStarting = Number.isFinite(work) ? Math.ceil(work / WORTH_THREADS_BYTES) + 1 : 2;
  return Math.min(worthStarting, availableParallelism(), MOST_DEFAULT_THREADS);
}

export function checkRange(option: string, value: number, least: number, most: number): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  throw new InputError('bad-option', `--${option} takes a whole number from ${least} to ${most}.`);
}

/** The type makes sure that none is forgotten. */
const FORMAT_OPTIONS: Record<keyof FormatOptions, true> = {
  inputFormat: true,
  keyColumn: true,
  sizeColumn: true,
  header: true,
  escape: true,
  encoding: true,
  sizeUnits: true,
  decimalMark: true,
  delimiter: true,
  expiryFormat: true,
};

/** Only these go to other threads, since the rest of the options may not be cloneable. */
function formatOptionsOf(options: FormatOptions): FormatOptions {
  return Object.fromEntries(
    Object.keys(FORMAT_OPTIONS).map((name) => [name, options[name as keyof FormatOptions]]),
  );
}
