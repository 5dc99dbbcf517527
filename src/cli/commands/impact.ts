import type { Command } from 'commander';
import type { ChangeOptions } from '../../plan/context.ts';
import type { Impact, Plan } from '../../plan/result.ts';
import type { Profile } from '../../profile/profile.ts';
import type { Topology } from '../../topology/topology.ts';
import { formatTopology } from '../../topology/forms/nodes.ts';
import { impact } from '../../plan/impact.ts';
import { InputError } from '../../model/errors.ts';
import { METRICS } from '../../plan/result.ts';
import { parseRates } from '../../plan/rates.ts';
import { readSlotStats, readTopology } from '../../topology/parse.ts';
import { topologyAfter } from '../../plan/change.ts';
import type { InputFlags } from '../inputs.ts';
import { addInputFlags, addTopologyFlags, INPUTS_HELP, loadInputs, requireTopology } from '../inputs.ts';
import type { OutputFlags } from '../output.ts';
import { addOutputFlags, emit, writeTo } from '../output.ts';
import { oneOf, repeated, size } from '../values.ts';
import type { MemoryFlags } from './capacity.ts';
import { addMemoryOptions } from './capacity.ts';

export interface ChangeFlags
  extends InputFlags, OutputFlags, MemoryFlags, Pick<ChangeOptions, 'by' | 'complete'> {
  slotStats?: string[];
  rate?: string[];
  protoMaxBulkLen?: number;
  topologyOut?: string;
}

interface Flags extends ChangeFlags {
  to?: string;
  move?: string[];
}

/** The flags that `impact` and `plan` share. They follow the command's own. */
export function addChangeFlags(command: Command): Command {
  command
    .option('--by <metric>', `the load: ${METRICS.join(', ')} (default: bytes, else keys)`, oneOf(METRICS))
    .option('--slot-stats <file...>', "each primary's saved CLUSTER SLOT-STATS, for cpu and network")
    .option('--complete', 'the dump is the whole cluster, even if some primaries have no key in it');
  addMemoryOptions(addTopologyFlags(command))
    .optionsGroup('Migration:')
    .option(
      '--rate <name=rate>',
      'such as legacy.keys=50k or atomic.bytes=100mb-400mb; repeatable',
      repeated(String),
    )
    .option('--proto-max-bulk-len <size>', 'the largest key that MIGRATE can move (default: 512mb)', size);
  addOutputFlags(command).option(
    '--topology-out <file>',
    'also write the resulting topology, as CLUSTER NODES',
  );
  return addInputFlags(command);
}

export async function runChange(
  inputs: string[],
  flags: ChangeFlags,
  compute: (profile: Profile, topology: Topology, options: ChangeOptions) => Plan | Impact,
): Promise<void> {
  const options = { ...flags, rates: parseRates(flags.rate ?? []), maxBulkBytes: flags.protoMaxBulkLen };
  const loaded = await loadInputs(inputs, flags, { skip: ['prefixes'] });
  const topology = requireTopology(loaded);
  const traffic = flags.slotStats ? await readSlotStats(flags.slotStats, topology) : loaded.profile.traffic;
  const result = compute({ ...loaded.profile, traffic }, topology, options);
  if (flags.topologyOut !== undefined)
    await writeTo(flags.topologyOut, formatTopology(topologyAfter(result)));
  await emit(result, flags);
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
