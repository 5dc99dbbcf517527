// The flags of every command that reads dumps, and the one call that acts on them.
import type { Command } from 'commander';
import { Option } from 'commander';
import type { FormatOptions } from '../formats/options.ts';
import type { KeyType } from '../model/key-facts.ts';
import type { Loaded, LoadOptions } from '../load.ts';
import type { ScanProgress } from '../formats/scan-inputs.ts';
import type { Topology } from '../topology/topology.ts';
import { formatBytes } from '../model/quantities.ts';
import { EXPIRY_FORMATS, INPUT_FORMATS } from '../formats/options.ts';
import { InputError } from '../model/errors.ts';
import { KEY_TYPES } from '../model/key-facts.ts';
import { load } from '../load.ts';
import { MAX_THREADS, MAX_TOP } from '../model/limits.ts';
import { SLOT_COUNT, type SlotRange } from '../model/slots.ts';
import { addConnectionFlags, type ConnectionFlags, tlsFiles } from './connection.ts';
import { addReadFlags, readingLine, showAdvice } from './live.ts';
import { refuseOverwriting } from './output.ts';
import { withProgress } from './progress.ts';
import { duration, instant, listed, oneOf, repeated, size, slotRanges, wholeNumber } from './values.ts';

/** What a command needs of the scan, which is faster the less that is. */
export type ScanNeeds = Pick<LoadOptions, 'skip' | 'byNode' | 'keepTopology'>;

export interface InputFlags
  extends
    ConnectionFlags,
    Omit<
      LoadOptions,
      | 'databases'
      | 'types'
      | 'slots'
      | 'owners'
      | 'groups'
      | 'dropTags'
      | 'tls'
      | 'onProgress'
      | keyof ScanNeeds
    > {
  slot?: SlotRange[];
  owner?: string[];
  group?: string[];
  db?: number[];
  type?: KeyType[];
  dropTag?: string[];
}

export const INPUTS_HELP =
  'key dumps, RDB snapshots, saved profiles, folders of them, or a redis:// URL; - reads stdin';

export function addTopologyFlags(command: Command): Command {
  return command
    .optionsGroup('Cluster:')
    .option('-t, --topology <file|url>', 'saved CLUSTER NODES, SLOTS or SHARDS, or a redis:// URL')
    .addOption(
      new Option('-n, --nodes <count>', 'a new cluster of this many primaries, split as redis-cli would')
        .argParser(wholeNumber(1, SLOT_COUNT))
        .conflicts('topology'),
    );
}

export function addDropTagFlag(command: Command): Command {
  return command
    .optionsGroup('What if:')
    .option(
      '--drop-tag <tag>',
      'also count the load as if keys lost this hash tag; repeatable',
      repeated(String),
    );
}

/** Add these last: they make up the end of the help. */
export function addInputFlags(command: Command): Command {
  command
    .optionsGroup('Scan:')
    .option(
      '--top <count>',
      'length of the lists of keys, tags and prefixes (default: 20; a profile keeps 100)',
      wholeNumber(0, MAX_TOP),
    )
    .option('--allow-overlap', 'add up inputs even if they hold the same keys')
    .option('--redact', 'hide key names, hash tags, prefixes and groups')
    .addOption(threadsOption());
  return addFormatFlags(addConnectionFlags(addReadFlags(addFilterFlags(addPrefixFlags(command)))));
}

export function addPrefixFlags(command: Command): Command {
  return command
    .option('--prefix-delimiter <char>', 'what separates the parts of a key (default: ":")')
    .option('--prefix-depth <count>', 'parts in a prefix (default: 5)', wholeNumber(1, 64));
}

export function threadsOption(): Option {
  return new Option(
    '--threads <count>',
    'threads to scan with (default: up to 8, for a large input)',
  ).argParser(wholeNumber(1, MAX_THREADS));
}

export function addFilterFlags(command: Command): Command {
  return command
    .optionsGroup('Filters:')
    .option('--match <glob>', 'take only keys that match, as in SCAN MATCH; repeatable', repeated(String))
    .option('--exclude <glob>', 'leave out keys that match; repeatable', repeated(String))
    .option('--slot <slots>', 'take only these slots, as in 0-99,5000', slotRanges)
    .option('--owner <node>', "take only this primary's slots; repeatable", listed(String))
    .option('--min-size <size>', 'take only keys of at least this size, such as 1mb', size)
    .option('--without-ttl', 'take only keys that never expire')
    .option('--idle <time>', 'take only keys unused for this long, such as 30d', duration)
    .option('--db <numbers>', 'take only these databases', listed(wholeNumber(0, 2 ** 31)))
    .option(
      '--type <types>',
      `count only these types: ${KEY_TYPES.slice(1).join(', ')}`,
      listed(oneOf(KEY_TYPES)),
    )
    .option(
      '--expired <only|exclude>',
      'take only the expired keys, or all but them',
      oneOf(['only', 'exclude']),
    )
    .option('--as-of <date>', "judge expiry at this time (default: the snapshot's own)", instant);
}

export function addGroupFlag(command: Command): Command {
  return command
    .optionsGroup('Groups:')
    .option(
      '--group <pattern>',
      "add up the keys by the part that (*) marks, as in 'tenant:(*):*'; repeatable",
      repeated(String),
    );
}

export function escapeOption(): Option {
  return new Option('--escape <redis|none>', 'whether \\xhh and the like stand for bytes').argParser(
    oneOf(['redis', 'none']),
  );
}

export function addFormatFlags(command: Command): Command {
  return command
    .optionsGroup('Dump format (recognised without these, unless it is ambiguous):')
    .addOption(new Option('--input-format <format>', 'how to read the input').choices(INPUT_FORMATS))
    .option('--key-column <name|number>', 'the column of keys; numbers start at 1')
    .option('--size-column <name|number>', 'the column of sizes, or none')
    .option('--no-header', 'the first line is data')
    .option('--delimiter <char>', 'what separates the columns')
    .addOption(escapeOption())
    .option('--encoding <name>', 'the text encoding, if the keys were re-saved in one (utf-16le, gbk)')
    .option('--size-units <1000|1024>', 'the bytes in a K or KB of a size', oneOf([1000, 1024]))
    .option('--decimal-mark <.|,>', 'the decimal mark in sizes', oneOf(['.', ',']))
    .addOption(
      new Option(
        '--expiry-format <format>',
        'dates with the day or month first, time left in s or ms, or unread',
      ).choices(EXPIRY_FORMATS),
    );
}

/** Commander makes `header` true when --no-header is absent, which would rule out detection. */
export function formatOptions<Flags extends FormatOptions>(flags: Flags): Flags {
  return { ...flags, header: flags.header === false ? false : undefined };
}

export async function loadInputs(
  inputs: string[],
  flags: InputFlags,
  needs: ScanNeeds = {},
): Promise<Loaded> {
  const loaded = await withLoadOptions(flags, (options) => load(inputs, { ...options, ...needs }));
  refuseOverwriting(loaded.files, flags);
  return loaded;
}

/** Runs `work` with the flags as the library's options, and shows how much it has read. */
export function withLoadOptions<Result>(
  flags: InputFlags,
  work: (options: LoadOptions) => Promise<Result>,
  { quiet = false } = {},
): Promise<Result> {
  return withProgress((show) =>
    work({
      ...formatOptions(flags),
      slots: flags.slot,
      owners: flags.owner,
      groups: flags.group,
      databases: flags.db,
      types: flags.type,
      dropTags: flags.dropTag,
      tls: tlsFiles(flags),
      onProgress: process.stderr.isTTY && !quiet ? (progress) => show(progressLine(progress)) : undefined,
      onClusterProgress: quiet ? undefined : (progress) => show(readingLine(progress)),
      onAdvice: showAdvice,
    }),
  );
}

export function requireTopology({ topology }: Loaded): Topology {
  if (topology) return topology;
  throw new InputError(
    'no-topology',
    'This needs to know who owns the slots. Give --topology FILE or --nodes N.',
  );
}

function progressLine({ bytesRead, totalBytes }: ScanProgress): string {
  if (totalBytes === undefined) return `Read ${formatBytes(bytesRead)}`;
  const percent = Math.min(100, Math.floor((100 * bytesRead) / totalBytes));
  return `Read ${formatBytes(bytesRead)} of ${formatBytes(totalBytes)} (${percent}%)`;
}
