// The flags of every command that reads dumps, and the one call that acts on them.
import type { Command } from 'commander';
import { Option } from 'commander';
import type { FormatOptions } from '../formats/options.ts';
import type { KeyType } from '../model/key-facts.ts';
import type { Loaded, LoadOptions } from '../load.ts';
import type { ScanProgress } from '../formats/scan-inputs.ts';
import type { TlsFiles } from '../live/endpoint.ts';
import type { Topology } from '../topology/topology.ts';
import { formatBytes } from '../model/quantities.ts';
import { INPUT_FORMATS } from '../formats/options.ts';
import { InputError } from '../model/errors.ts';
import { KEY_TYPES } from '../model/key-facts.ts';
import { load } from '../load.ts';
import { MAX_THREADS, MAX_TOP } from '../model/limits.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import { refuseOverwriting } from './output.ts';
import { withProgress } from './progress.ts';
import { instant, listed, oneOf, repeated, wholeNumber } from './values.ts';

export interface TlsFlags {
  cacert?: string;
  cert?: string;
  key?: string;
}

export interface InputFlags
  extends TlsFlags, Omit<LoadOptions, 'databases' | 'types' | 'dropTags' | 'tls' | 'onProgress'> {
  db?: number[];
  type?: KeyType[];
  dropTag?: string[];
}

export const INPUTS_HELP = 'key dumps, RDB snapshots, saved profiles or folders of them; - reads stdin';

export function addTopologyFlags(command: Command): Command {
  command
    .optionsGroup('Cluster:')
    .option('-t, --topology <file|url>', 'saved CLUSTER NODES, SLOTS or SHARDS, or a redis:// URL')
    .addOption(
      new Option('-n, --nodes <count>', 'a new cluster of this many primaries, split as redis-cli would')
        .argParser(wholeNumber(1, SLOT_COUNT))
        .conflicts('topology'),
    );
  return addTlsFlags(command);
}

export function addTlsFlags(command: Command): Command {
  return command
    .option('--cacert <file>', 'certificate authority to trust for a rediss:// URL')
    .option('--cert <file>', 'client certificate for a rediss:// URL')
    .option('--key <file>', 'private key of the client certificate');
}

export function tlsFiles({ cacert, cert, key }: TlsFlags): TlsFiles {
  return { ca: cacert, cert, key };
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
    .option('--redact', 'hide key names, hash tags and prefixes')
    .option(
      '--threads <count>',
      'threads to scan with (default: all cores, for a large input)',
      wholeNumber(1, MAX_THREADS),
    )
    .option('--match <glob>', 'count only keys that match, as in SCAN MATCH')
    .option('--db <numbers>', 'count only these databases', listed(wholeNumber(0, 2 ** 31)))
    .option(
      '--type <types>',
      `count only these types: ${KEY_TYPES.slice(1).join(', ')}`,
      listed(oneOf(KEY_TYPES)),
    )
    .option(
      '--expired <only|exclude>',
      'count only the expired keys, or all but them',
      oneOf(['only', 'exclude']),
    )
    .option('--as-of <date>', "judge expiry at this time (default: the snapshot's own)", instant)
    .option('--prefix-delimiter <char>', 'what separates the parts of a key (default: ":")')
    .option('--prefix-depth <count>', 'parts in a prefix (default: 3)', wholeNumber(1, 64))
    .option('--exact-prefixes', 'count the prefix of every key, even in a large dump');
  return addFormatFlags(command);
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
    .option('--decimal-mark <.|,>', 'the decimal mark in sizes', oneOf(['.', ',']));
}

/** Commander makes `header` true when --no-header is absent, which would rule out detection. */
export function formatOptions<Flags extends FormatOptions>(flags: Flags): Flags {
  return { ...flags, header: flags.header === false ? false : undefined };
}

export async function loadInputs(inputs: string[], flags: InputFlags): Promise<Loaded> {
  const loaded = await withProgress((show) =>
    load(inputs, {
      ...formatOptions(flags),
      databases: flags.db,
      types: flags.type,
      dropTags: flags.dropTag,
      tls: tlsFiles(flags),
      onProgress: process.stderr.isTTY ? (progress) => show(progressLine(progress)) : undefined,
    }),
  );
  refuseOverwriting(loaded.files, flags);
  return loaded;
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
