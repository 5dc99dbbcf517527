import type { Command } from 'commander';
import type { CapacityOptions } from '../../capacity/capacity.ts';
import { capacity, checkCapacityOptions } from '../../capacity/capacity.ts';
import { parseInterval } from '../../capacity/growth.ts';
import { createRedactor } from '../../profile/redact.ts';
import type { MemoryFlags } from '../flags/memory.ts';
import { addMemoryFlags } from '../flags/memory.ts';
import type { InputFlags, ScanNeeds } from '../inputs.ts';
import { addInputFlags, addTopologyFlags, INPUTS_HELP, loadInputs, requireTopology } from '../inputs.ts';
import type { OutputFlags } from '../output.ts';
import { addOutputFlags, emit } from '../output.ts';
import { flagValue, listed, percent, repeated, size, wholeNumber } from '../values.ts';

interface Flags
  extends
    InputFlags,
    OutputFlags,
    MemoryFlags,
    Pick<CapacityOptions, 'headroom' | 'growth' | 'months' | 'nodeSizes' | 'replicas'> {
  since?: string[];
  interval?: number;
}

export function register(program: Command): void {
  const command = program
    .command('capacity')
    .description('predict memory, when each primary fills, and what to buy')
    .argument('<input...>', INPUTS_HELP)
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
    .option('--headroom <percent>', 'the share of maxmemory to keep free (default: 25%)', percent)
    .option('--node-sizes <sizes>', 'the values of maxmemory to compare, such as 8gb,16gb', listed(size))
    .option(
      '--replicas <count>',
      'replicas for each primary in the sizing table (default: as now)',
      wholeNumber(0),
    );
  addInputFlags(addOutputFlags(addTopologyFlags(addMemoryFlags(command)))).action(run);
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
