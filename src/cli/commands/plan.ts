import type { Command } from 'commander';
import { InvalidArgumentError } from 'commander';
import { SLOT_COUNT } from '../../model/limits.ts';
import type { PlanOptions } from '../../plan/plan.ts';
import { plan } from '../../plan/plan.ts';
import { readPlacement } from '../../topology/placement.ts';
import type { ChangeFlags } from '../flags/change.ts';
import { addChangeFlags, runChange } from '../flags/change.ts';
import { INPUTS_HELP } from '../flags/inputs.ts';
import { listed, percent, repeated, wholeNumber } from '../flags/values.ts';

interface Flags
  extends
    Omit<ChangeFlags, 'primaries'>,
    Pick<PlanOptions, 'primaries' | 'add' | 'remove' | 'tolerance' | 'budget'> {
  weight?: Record<string, number>;
  pin?: string[];
  placement?: string;
  fromPrimaries?: boolean;
}

function addWeight(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const [, node, weight] = /^(.+)=(\d*\.?\d+)$/.exec(text) ?? [];
  if (!node) throw new InvalidArgumentError('Write it like 10.0.0.4:6379=1.5, with a weight of 0 or more.');
  if (Object.hasOwn(earlier, node)) throw new InvalidArgumentError('This node already has a weight.');
  return { ...earlier, [node]: Number(weight) };
}

export function register(program: Command): void {
  const command = program
    .command('plan')
    .description('find the moves that even out the load with the least data; runs nothing')
    .argument('<input...>', INPUTS_HELP)
    .optionsGroup('Request (with none of these, rebalance over the present primaries):')
    .option(
      '--primaries <count>',
      'end with this many primaries, adding some or removing the lightest',
      wholeNumber(1, SLOT_COUNT),
    )
    .option('--placement <file>', "a CSV of each node's zone and machine, for choosing which to remove")
    .option(
      '--add <count>',
      'add primaries, which need not exist yet: new-1, new-2, ...',
      wholeNumber(0, SLOT_COUNT),
    )
    .option('--remove <node>', 'drain and remove a primary, by id or address; repeatable', listed(String))
    .option('--weight <node=weight>', "a primary's share relative to 1; repeatable", addWeight)
    .option(
      '--tolerance <percent>',
      'how far above the best the heaviest node may end (default: 1%, or 5% with --traffic)',
      percent,
    )
    .option('--budget <size|percent>', 'move at most this much, such as 2gb or 10%')
    .option('--pin <slots>', 'slots that must stay, such as 0-99,5000; repeatable', repeated(String));
  addChangeFlags(command).action(run);
}

async function run(inputs: string[], flags: Flags): Promise<void> {
  const placement = flags.placement === undefined ? undefined : await readPlacement(flags.placement);
  await runChange(inputs, { ...flags, primaries: flags.fromPrimaries }, (profile, topology, options) =>
    plan(profile, topology, {
      ...flags,
      ...options,
      traffic: options.traffic,
      primaries: flags.primaries,
      placement,
      weights: flags.weight,
      pin: flags.pin?.join(','),
    }),
  );
}
