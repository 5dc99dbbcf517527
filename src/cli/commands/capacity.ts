import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import type { CapacityOptions } from '../../capacity/capacity.ts';
import { capacity, checkCapacityOptions } from '../../capacity/capacity.ts';
import { checkCapacity } from '../../capacity/forecast.ts';
import type { AgedProfile } from '../../capacity/history.ts';
import type { Capacity } from '../../capacity/result.ts';
import { GROWTH_MODELS } from '../../capacity/trend.ts';
import { CheckError } from '../../model/errors.ts';
import { DAY_SECONDS, parseDuration } from '../../model/quantities.ts';
import { createRedactor } from '../../profile/redact.ts';
import { readPlacement } from '../../topology/placement.ts';
import type { MemoryFlags } from '../flags/memory.ts';
import { addMemoryFlags } from '../flags/memory.ts';
import type { InputFlags } from '../flags/inputs.ts';
import {
  addInputFlags,
  addTopologyFlags,
  INPUTS_HELP,
  loadInputs,
  requireTopology,
} from '../flags/inputs.ts';
import type { OutputFlags } from '../output.ts';
import { addMetricFlags, emit } from '../output.ts';
import { flagValue, listed, oneOf, percent, repeated, size, wholeNumber } from '../flags/values.ts';

interface Flags
  extends
    InputFlags,
    OutputFlags,
    MemoryFlags,
    Pick<
      CapacityOptions,
      'headroom' | 'growth' | 'months' | 'nodeSizes' | 'replicas' | 'model' | 'maxmemoryPolicy'
    > {
  history?: { input: string; ageDays?: number }[];
  since?: string[];
  interval?: number;
  failWithin?: number;
  placement?: string;
}

const days = flagValue((text) => parseDuration(text) / DAY_SECONDS);

function agedInput(text: string): { input: string; ageDays?: number } {
  const [, age, input] = /^(\d[\d.]*[a-z]+)=(.+)$/.exec(text) ?? [];
  return input && !existsSync(text) ? { input, ageDays: days(age) } : { input: text };
}

export function register(program: Command): void {
  const command = program
    .command('capacity')
    .description('predict memory, when each primary fills, and what to buy')
    .argument('<input...>', INPUTS_HELP)
    .optionsGroup('Forecast:')
    .option(
      '--history <input>',
      'the whole cluster at an earlier date, to measure growth from; repeatable. AGE=INPUT, such as 90d=old.csv, dates it',
      repeated(agedInput),
    )
    .option(
      '--since <input>',
      'the same for one date, whose shards may each have a --since',
      repeated(String),
    )
    .option(
      '--interval <time>',
      'from each input to the next, such as 30d (default: from the snapshots)',
      days,
    )
    .option(
      '--model <linear|compound>',
      'how measured growth goes on (default: as the history shows)',
      oneOf(GROWTH_MODELS),
    )
    .option('--growth <percent>', 'growth in a month, compounded, in place of measured growth', percent)
    .option(
      '--fail-within <time>',
      'exit 1 if a primary reaches its limit within this time, such as 30d',
      days,
    )
    .option('--placement <file>', "a CSV of each node's zone and machine")
    .option('--maxmemory-policy <name>', 'such as allkeys-lru (default: as the input shows)')
    .option('--months <count>', 'how far to look ahead (default: 12)', wholeNumber(0))
    .option('--headroom <percent>', 'the share of maxmemory to keep free (default: 25%)', percent)
    .option('--node-sizes <sizes>', 'the values of maxmemory to compare, such as 8gb,16gb', listed(size))
    .option(
      '--replicas <count>',
      'replicas for each primary in the sizing table (default: as now)',
      wholeNumber(0),
    );
  addInputFlags(addMetricFlags(addTopologyFlags(addMemoryFlags(command)))).action(run);
}

async function run(inputs: string[], flags: Flags): Promise<void> {
  const dates = [
    ...(flags.history ?? []).map(({ input, ageDays }) => ({ inputs: [input], ageDays })),
    ...(flags.since ? [{ inputs: flags.since, ageDays: undefined }] : []),
  ];
  const placement = flags.placement === undefined ? undefined : await readPlacement(flags.placement);
  const options = { ...flags, placement, history: undefined, since: undefined, intervalDays: flags.interval };
  checkCapacityOptions(options, dates.length > 0);

  const loaded = await loadInputs(inputs, { ...flags, redact: false }, { byNode: true });
  const topology = requireTopology(loaded);
  // Older inputs are cut to the same slots, whoever owned them then.
  const olderFlags = { ...flags, redact: false, topology: undefined, nodes: undefined, owner: undefined };
  const older: AgedProfile[] = [];
  for (const { inputs, ageDays } of dates) {
    const { profile } = await loadInputs(
      inputs,
      { ...olderFlags, slot: loaded.profile.scope.slots },
      { byNode: true },
    );
    older.push({ profile, ageDays });
  }

  const samePseudonyms = ![loaded, ...older].some(({ profile }) => profile.redacted);
  // One redactor for all profiles, so that a prefix keeps its pseudonym between them.
  const hide = flags.redact ? createRedactor() : <Value>(profile: Value): Value => profile;
  const present = hide(loaded.profile);
  const history = older.map(({ profile, ageDays }) => ({ profile: hide(profile), ageDays }));
  const result = capacity(present, topology, { ...options, history, samePseudonyms });
  const failure = flags.failWithin === undefined ? undefined : failedCheck(result, flags.failWithin);
  await emit(result, flags);
  if (failure) throw failure;
}

/** A check that fails still gets its report. One that cannot be made is bad usage, and gets none. */
function failedCheck(result: Capacity, days: number): CheckError | undefined {
  try {
    checkCapacity(result, days);
    return undefined;
  } catch (error) {
    if (error instanceof CheckError) return error;
    throw error;
  }
}
