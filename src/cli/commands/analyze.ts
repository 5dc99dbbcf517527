import type { Command } from 'commander';
import { InvalidArgumentError } from 'commander';
import { analyze } from '../../analysis/analyze.ts';
import { checkBalance } from '../../analysis/balance.ts';
import { InputError } from '../../model/errors.ts';
import type { OptionalCount } from '../../profile/profile.ts';
import type { InputFlags } from '../flags/inputs.ts';
import {
  addDropTagFlag,
  addGroupFlag,
  addInputFlags,
  addTopologyFlags,
  INPUTS_HELP,
  loadInputs,
  requireTopology,
} from '../flags/inputs.ts';
import type { OutputFlags } from '../output.ts';
import { addMetricFlags, chosenFormat, emit } from '../output.ts';
import { oneOf, positiveNumber } from '../flags/values.ts';

interface Flags extends InputFlags, OutputFlags {
  failAbove?: number;
}

export function register(program: Command): void {
  const command = program
    .command('analyze')
    .description('show which primary is heavy, and why')
    .argument('<input...>', INPUTS_HELP)
    .optionsGroup('Analysis:')
    .option(
      '--per <slot|node|prefix|group>',
      "the rows of a CSV (default: slot); in JSON, slot adds each slot's largest key and prefix lists them all",
      oneOf(['slot', 'node', 'prefix', 'group']),
    )
    .option('--fail-above <ratio>', 'exit 1 if a primary holds more than this multiple of its share', ratio)
    .action(run);
  addInputFlags(addMetricFlags(addTopologyFlags(addDropTagFlag(addGroupFlag(command)))));
}

async function run(inputs: string[], flags: Flags): Promise<void> {
  const slotDetails = showsSlotDetails(flags);
  const loaded = await loadInputs(inputs, flags, { byNode: true, skip: unusedCounts(flags) });
  const needsNodes = flags.failAbove !== undefined || flags.per === 'node';
  const topology = needsNodes ? requireTopology(loaded) : loaded.topology;
  if (flags.per === 'group' && !loaded.profile.scope.groups) {
    throw new InputError('no-groups', "--per group needs a pattern, as in --group 'tenant:(*):*'.");
  }
  const allPrefixes = flags.per === 'prefix' && flags.top === undefined;
  const analysis = analyze(loaded.profile, topology, { top: flags.top, slotDetails, allPrefixes });
  await emit(analysis, flags);
  if (flags.failAbove !== undefined) checkBalance(analysis, flags.failAbove);
}

function unusedCounts(flags: Flags): OptionalCount[] {
  if (chosenFormat(flags) !== 'csv') return ['sketch'];
  if (flags.per === 'prefix') return ['sketch', 'tags', 'largestKeys'];
  if (flags.per === 'group') return ['sketch', 'prefixes', 'tags', 'largestKeys'];
  const unused: OptionalCount[] = ['sketch', 'prefixes', 'keyDetails'];
  return showsSlotDetails(flags) ? unused : [...unused, 'tags', 'largestKeys'];
}

function showsSlotDetails(flags: Flags): boolean {
  const format = chosenFormat(flags);
  if (format === 'csv') return (flags.per ?? 'slot') === 'slot';
  if (format === 'json') return flags.per === 'slot';
  if (flags.per)
    throw new InputError('per-needs-table', '--per chooses the rows of a table. Add --format csv.');
  return format === 'html';
}

function ratio(text: string): number {
  const value = positiveNumber(text.replace(/x$/, ''));
  // Some primary always holds at least its share, so a lower limit is a slip, such as 0.2 for 20%.
  if (value < 1) throw new InvalidArgumentError('Give 1 or more: 1.2 allows 20% above the fair share.');
  return value;
}
