import type { Command } from 'commander';
import type { CapacityOptions } from '../../capacity/capacity.ts';
import type { MemoryOptions } from '../../capacity/memory-model.ts';
import { capacity, checkCapacityOptions } from '../../capacity/capacity.ts';
import { createRedactor } from '../../profile/redact.ts';
import { parseInterval } from '../../capacity/growth.ts';
import { parseServer } from '../../servers/version.ts';
import type { InputFlags, ScanNeeds } from '../inputs.ts';
import { addInputFlags, addTopologyFlags, INPUTS_HELP, loadInputs, requireTopology } from '../inputs.ts';
import type { OutputFlags } from '../output.ts';
import { addOutputFlags, emit } from '../output.ts';
import { flagValue, listed, percent, repeated, size, wholeNumber } from '../values.ts';

export interface MemoryFlags extends MemoryOptions {
  maxmemory?: string[];
}

interface Flags
  extends
    InputFlags,
    OutputFlags,
    MemoryFlags,
    Pick<CapacityOptions, 'headroom' | 'growth' | 'months' | 'nodeSizes' | 'replicas'> {
  since?: string[];
  interval?: number;
}

/** The flags of every command that predicts `used_memory`. */
export function addMemoryOptions(command: Command): Command {
  return command
    .optionsGroup('Memory:')
    .option(
      '--maxmemory <size|node=size>',
      'the limit of all primaries, or of one; repeatable (default: as collected)',
      repeated(String),
    )
    .option(
      '--server <version>',
      "such as redis-7.4 or valkey-9.1 (default: the snapshot's own)",
      flagValue((text) => parseServer(text) && text),
    )
    .option('--key-size <size>', 'MEMORY USAGE of an average key, for a dump without sizes', size);
}

export function register(program: Command): void {
  const command = program
    .command('capacity')
    .description('predict memory, when each primary fills, and what to buy')
    .argument('<input...>', INPUTS_HELP);
  addMemoryOptions(addTopologyFlags(command))
    .option('--headroom <percent>', 'the share of maxmemory to keep free (default: 25%)', percent)
    .optionsGroup('Forecast:')
    .option('--growth <percent>', 'growth in a month, compounded', percent)
    .option(
      '--since <input>',
      'measure growth from this older dump, profile or folder; repeatable',
      repeated(String),
    )
    .option(
      '--interval <time>',
      "the older input's age, such as 30d (default: from the snapshots)",
      flagValue(parseInterval),
    )
    .option('--months <count>', 'how far to look ahead (default: 12)', wholeNumber(0))
    .option('--node-sizes <sizes>', 'the values of maxmemory to compare, such as 8gb,16gb', listed(size))
    .option(
      '--replicas <count>',
      'replicas for each primary in the sizing table (default: as now)',
      wholeNumber(0),
    );
  addInputFlags(addOutputFlags(command)).action(run);
}

async function run(inputs: string[], flags: Flags): Promise<void> {
  const options = { ...flags, since: undefined, intervalDays: flags.interval };
  checkCapacityOptions(options);
  // One redactor for both profiles, so that a prefix keeps its pseudonym between them.
  const hide = flags.redact ? createRedactor() : <Value>(profile: Value): Value => profile;
  const needs: ScanNeeds = { byNode: true, skip: flags.since ? [] : ['prefixes'] };
  const loaded = await loadInputs(inputs, { ...flags, redact: false }, needs);
  const topology = requireTopology(loaded);
  const profile = hide(loaded.profile);
  // The older input is cut to the same slots, whoever owned them then.
  const olderFlags = {
    ...flags,
    redact: false,
    topology: undefined,
    owner: undefined,
    slot: loaded.profile.scope.slots,
  };
  const older = flags.since && (await loadInputs(flags.since, olderFlags, needs));
  const since = older && hide(older.profile);
  const samePseudonyms = !loaded.profile.redacted && !older?.profile.redacted;
  await emit(capacity(profile, topology, { ...options, since, samePseudonyms }), flags);
}
