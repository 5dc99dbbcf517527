import { existsSync, statSync } from 'node:fs';
import type { Command } from 'commander';
import { Option } from 'commander';
import type { CollectOptions, CollectProgress } from '../../live/collect/collect.ts';
import { collect } from '../../live/collect/collect.ts';
import { encodeProfile } from '../../profile/encode.ts';
import { formatCount } from '../../model/quantities.ts';
import { formatTopology } from '../../topology/forms/nodes.ts';
import { InputError } from '../../model/errors.ts';
import { redactProfile } from '../../profile/redact.ts';
import { addConnectionFlags, type ConnectionFlags, tlsFiles } from '../connection.ts';
import type { OutputFlags } from '../output.ts';
import { emit, warn, writeTo } from '../output.ts';
import { withProgress } from '../progress.ts';
import { wholeNumber } from '../values.ts';

interface Flags extends ConnectionFlags, CollectOptions, OutputFlags {
  out: string;
  topologyOut?: string;
  redact?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('collect')
    .description('scan a running cluster, read-only, into a profile and a topology')
    .argument('<url>', 'any node, as redis://HOST:PORT, or rediss:// for TLS')
    .optionsGroup('Output:')
    .requiredOption('-o, --out <file>', 'the profile to write; - writes to stdout')
    .option('--topology-out <file>', 'the topology to write (default: the name in --out, plus .nodes.txt)')
    .addOption(new Option('-f, --format <format>', 'of the summary').choices(['text', 'json', 'markdown']))
    .optionsGroup('Scan:')
    .option('--rate <keys>', 'keys a second on each shard; 0 is no limit (default: 10000)', wholeNumber(0))
    .option('--parallel <shards>', 'shards to scan at once (default: 8)', wholeNumber(1, 256))
    .option(
      '--samples <count>',
      'elements measured in each collection; 0 is all (default: 1000)',
      wholeNumber(0),
    )
    .option('--primaries', 'scan the primaries even where a replica is in sync')
    .option('--redact', 'hide key names, hash tags and prefixes')
    .option('--prefix-delimiter <char>', 'what separates the parts of a key (default: ":")')
    .option('--prefix-depth <count>', 'parts in a prefix (default: 5)', wholeNumber(1, 64))
    .action(run);
  addConnectionFlags(command);
}

async function run(url: string, flags: Flags): Promise<void> {
  const { out, topologyOut = besideProfile(out), format } = flags;
  if (out === '-' && topologyOut === '-') {
    throw new InputError(
      'output-twice',
      'The profile and the topology cannot both go to stdout. Put one in a file.',
    );
  }
  const { profile, topology, summary } = await withProgress((show) =>
    collect(url, { ...flags, tls: tlsFiles(flags), onProgress: (progress) => show(progressLine(progress)) }),
  );
  await writeTo(out, encodeProfile(flags.redact ? redactProfile(profile) : profile));
  if (topologyOut !== undefined) await writeTo(topologyOut, formatTopology(topology));
  const saved = { ...summary, files: { profile: out, topology: topologyOut } };
  if ([out, topologyOut].includes('-')) warn(saved.warnings);
  else await emit(saved, { format });
}

/** A pipe or a device has nothing beside it. */
function besideProfile(out: string): string | undefined {
  return out === '-' || (existsSync(out) && !statSync(out).isFile()) ? undefined : `${out}.nodes.txt`;
}

function progressLine({ keysRead, totalKeys }: CollectProgress): string {
  if (keysRead > totalKeys) return `Read ${formatCount(keysRead)} keys`;
  const percent = Math.floor((100 * keysRead) / Math.max(1, totalKeys));
  return `Read ${formatCount(keysRead)} of ${formatCount(totalKeys)} keys (${percent}%)`;
}
