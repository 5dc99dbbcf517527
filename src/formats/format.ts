// What every format provides. index.ts has the table of them.
import type { ByteSource, PlainFile } from '../io/source.ts';
import type { TallySettings } from '../kernel/tally/index.ts';
import type { PackedCounts } from '../kernel/tally/packed.ts';
import type { Warning } from '../model/errors.ts';
import type { Counts } from '../profile/counts.ts';
import type { Profile, Source } from '../profile/profile.ts';
import type { Scope } from '../profile/scope.ts';
import type { Pool } from '../scan/pool.ts';
import type { ByteRange } from '../scan/ranges.ts';
import type { Task, Thread } from '../scan/task.ts';
import type { Head, TextStart } from './head.ts';
import type { FormatOptions, InputFormat } from './options.ts';

/** How one input is written within its format: its delimiter, its columns and so on. */
export interface Dialect {
  /** The format's row in the table. */
  kind: string;
}

/** What a format makes of an input's first bytes. */
export interface Detection<D extends Dialect> extends Pick<Source, 'format' | 'columns'> {
  dialect: D;
  /** What its sizes are, if they are not MEMORY USAGE: `serialized sizes`. */
  roughSizes?: string;
  warnings: Warning[];
}

/** An open input, decompressed and decoded, whose format is known. */
export interface Input<D extends Dialect> extends ByteSource, Detection<D> {}

/** What reading one input gives. */
export interface ReadResult<Tallied = PackedCounts> {
  counts: Tallied;
  /** What only reading could tell. The name, format, totals and a fingerprint are filled in where it has none. */
  source: Pick<Source, 'facts'> & Partial<Source>;
  moduleTypes?: Set<string>;
  /** Set if late rows proved a guess wrong. The counts are then void, and the input must be read with these. */
  rereadWith?: FormatOptions;
  warnings: Warning[];
}

/** What the scan of one input is given, on the main thread. */
export interface ScanContext {
  pool: Pool;
  settings: TallySettings;
}

interface Detector<D extends Dialect> {
  /** The values of `--input-format` that ask for this format. */
  inputFormats: InputFormat[];
  /** For a format that identifies itself. It is tried before `--encoding` applies, whatever format was asked for. */
  detectBytes?(head: Head, options: FormatOptions): Detection<D> | undefined;
  /** Tried on decoded text. `start` lies past any prompts and notices from redis-cli. */
  detectText?(head: Head, start: TextStart, options: FormatOptions): Detection<D> | undefined;
  /** Whether such a file is taken for a dump when it is merely found in a folder. By default it is not. */
  countsInFolder?(dialect: D): boolean;
}

/** A format that holds keys, which are tallied as they are read. */
export interface DumpFormat<D extends Dialect> extends Detector<D> {
  /** Reads from front to back, on any thread. */
  read(input: Input<D>, settings: TallySettings, thread: Thread): Promise<ReadResult>;
  /** Reads a plain file as byte ranges side by side. Undefined if this dialect cannot be split. */
  readRanges?(
    file: PlainFile,
    dialect: D,
    context: ScanContext,
    ranges?: ByteRange[],
  ): Promise<ReadResult<Counts>> | undefined;
  /** Those that `readRanges` gives to the pool. */
  tasks?: Task[];
  /** Throws if the finished counts show that the input was not what it seemed. */
  checkCounts?(name: string, counts: Counts): void;
}

/** A format that holds the result of an earlier scan. */
export interface ProfileFormat<D extends Dialect> extends Detector<D> {
  readProfile(input: Input<D>, scope: Scope): Promise<Profile>;
}

export type Format<D extends Dialect> = DumpFormat<D> | ProfileFormat<D>;
