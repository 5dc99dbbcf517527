import type { Command } from 'commander';
import { InputError } from '../../model/errors.ts';
import { impact } from '../../plan/impact.ts';
import { readTopology } from '../../topology/parse.ts';
import type { ChangeFlags } from '../flags/change.ts';
import { addChangeFlags, runChange } from '../flags/change.ts';
import { INPUTS_HELP } from '../flags/inputs.ts';

interface Flags extends ChangeFlags {
  to?: string;
  move?: string[];
}

export function register(program: Command): void {
  const command = program
    .command('impact')
    .description('price a given reshard, or forecast what redis-cli would move; runs nothing')
    .usage('<input...> --topology <file> (--to <file> | --move <slots=node>... | -- redis-cli --cluster ...)')
    .argument('<input...>', INPUTS_HELP)
    .optionsGroup('Change (one of --to, --move, or a rebalance or reshard command after --):')
    .option('--to <file>', 'the topology afterwards')
    .option('--move <slots=node...>', 'such as 0-600,700=10.0.0.4:6379 or 0-99=new-1; repeatable');
  addChangeFlags(command).action(run);
}

async function run(operands: string[], flags: Flags): Promise<void> {
  // Commander drops the `--` and hands over the words on both sides of it as one list.
  const dashes = process.argv.indexOf('--');
  const pasted = dashes < 0 ? [] : process.argv.slice(dashes + 1);
  const inputs = operands.slice(0, operands.length - pasted.length);
  if (inputs.length === 0)
    throw new InputError('no-input', 'Name a dump or a profile before any --move or --.');
  const change = {
    to: flags.to === undefined ? undefined : await readTopology(flags.to),
    moves: flags.move,
    command: pasted.length > 0 ? pasted : undefined,
  };
  await runChange(inputs, flags, (profile, topology, options) =>
    impact(profile, topology, { ...options, ...change }),
  );
}
