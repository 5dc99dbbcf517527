import { existsSync, statSync } from 'node:fs';
import type { Command } from 'commander';
import { Option } from 'commander';
import { collect } from '../../live/collect/collect.ts';
import { topologyBeside } from '../../load-cluster.ts';
import { InputError } from '../../model/errors.ts';
import { MAX_TOP } from '../../model/limits.ts';
import { encodeProfile } from '../../profile/encode.ts';
import { redactProfile } from '../../profile/redact.ts';
import { formatTopology } from '../../topology/forms/nodes.ts';
import { addConnectionFlags } from '../flags/connection.ts';
import {
  addFilterFlags,
  addGroupFlag,
  addPrefixFlags,
  type InputFlags,
  withLoadOptions,
} from '../flags/inputs.ts';
import { addReadFlags } from '../flags/live.ts';
import type { OutputFlags } from '../output.ts';
import { emit, warn, writeTo } from '../output.ts';
import { wholeNumber } from '../flags/values.ts';

interface Flags extends InputFlags, OutputFlags {
  out: string;
  topologyOut?: string;
}

export function register(program: Command): void {
  const command = program
    .command('collect')
    .description('save a profile and the topology of a running cluster; it only reads')
    .argument('<url>', 'any node, as redis://HOST:PORT, or rediss:// for TLS')
    .optionsGroup('Output:')
    .requiredOption('-o, --out <file>', 'the profile to write; - writes to stdout')
    .option('--topology-out <file>', 'the topology to write (default: the name in --out, plus .nodes.txt)')
    .addOption(new Option('-f, --format <format>', 'of the summary').choices(['text', 'json', 'markdown']))
    .optionsGroup('Profile:')
    .option('--top <count>', 'keys to rank (default: 100)', wholeNumber(0, MAX_TOP))
    .option('--redact', 'hide key names, hash tags, prefixes and groups')
    .action(run);
  addConnectionFlags(addFilterFlags(addGroupFlag(addReadFlags(addPrefixFlags(command)))));
}

async function run(url: string, flags: Flags): Promise<void> {
  const { out, topologyOut = besideProfile(out), format } = flags;
  if (out === '-' && topologyOut === '-') {
    throw new InputError(
      'output-twice',
      'The profile and the topology cannot both go to stdout. Put one in a file.',
    );
  }
  const { profile, topology, summary } = await withLoadOptions(flags, (options) =>
    collect(url, { ...options, onProgress: options.onClusterProgress }),
  );
  await writeTo(out, encodeProfile(flags.redact ? redactProfile(profile) : profile));
  if (topologyOut !== undefined) await writeTo(topologyOut, formatTopology(topology));
  const saved = { ...summary, files: { profile: out, topology: topologyOut } };
  if ([out, topologyOut].includes('-')) warn(saved.warnings);
  else await emit(saved, { format });
}

/** A pipe or a device has nothing beside it. */
function besideProfile(out: string): string | undefined {
  return out === '-' || (existsSync(out) && !statSync(out).isFile()) ? undefined : topologyBeside(out);
}
