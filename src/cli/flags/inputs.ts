// The flags of every command that reads dumps, and the one call that acts on them.
import type { Command } from 'commander';
import { Option } from 'commander';
import type { KeyType } from '../../model/key-facts.ts';
import type { ScanProgress } from '../../formats/scan-inputs.ts';
import type { Loaded, LoadOptions } from '../../load.ts';
import { load } from '../../load.ts';
import { InputError } from '../../model/errors.ts';
import { KEY_TYPES } from '../../model/key-facts.ts';
import { MAX_THREADS, MAX_TOP, SLOT_COUNT } from '../../model/limits.ts';
import { formatBytes } from '../../model/quantities.ts';
import type { SlotRange } from '../../model/slots.ts';
import type { Topology } from '../../topology/topology.ts';
import { refuseOverwriting } from '../output.ts';
import { withProgress } from '../progress.ts';
import type { ConnectionFlags } from './connection.ts';
import { addConnectionFlags, tlsFiles } from './connection.ts';
import { addFormatFlags, formatOptions } from './dump-format.ts';
import { addReadFlags, readingLine, showAdvice } from './live.ts';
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
