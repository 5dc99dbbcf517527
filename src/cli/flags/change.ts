// What `plan` and `impact` share: their flags, and the run from inputs to report.
import type { Command } from 'commander';
import { isUrl } from '../../io/paths.ts';
import { topologyAfter } from '../../plan/change.ts';
import type { ChangeOptions } from '../../plan/context.ts';
import { parseRates } from '../../plan/rates.ts';
import type { Impact, Plan } from '../../plan/result.ts';
import { METRICS } from '../../plan/result.ts';
import type { Profile } from '../../profile/profile.ts';
import { formatTopology } from '../../topology/forms/nodes.ts';
import type { Topology } from '../../topology/topology.ts';
import { readTraffic } from '../../traffic/saved.ts';
import type { InputFlags } from './inputs.ts';
import { addInputFlags, addTopologyFlags, loadInputs, requireTopology } from './inputs.ts';
import type { OutputFlags } from '../output.ts';
import { addOutputFlags, emit, writeTo } from '../output.ts';
import { oneOf, repeated, size } from './values.ts';
import type { MemoryFlags } from './memory.ts';
import { addMemoryFlags } from './memory.ts';

export interface ChangeFlags
  extends Omit<InputFlags, 'rate'>, OutputFlags, MemoryFlags, Pick<ChangeOptions, 'by' | 'complete'> {
  traffic?: string;
  rate?: string[];
  protoMaxBulkLen?: number;
  topologyOut?: string;
}

/** These follow the command's own. */
export function addChangeFlags(command: Command): Command {
  command
    .option('--by <metric>', `the load: ${METRICS.join(', ')} (default: bytes, else keys)`, oneOf(METRICS))
    .option('--traffic <file>', 'the JSON of slotscope traffic, for cpu, network and commands')
    .option('--complete', 'the dump is the whole cluster, even if some primaries have no key in it');
  addMemoryFlags(addTopologyFlags(command))
    .optionsGroup('Migration:')
    .option(
      '--rate <name=rate>',
      'such as legacy.keys=50k or atomic.bytes=100mb-400mb; repeatable. A bare number is for reading a URL',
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
  const scanRate = inputs.some(isUrl) ? flags.rate?.find((rate) => /^\d+$/.test(rate)) : undefined;
  const traffic = flags.traffic === undefined ? undefined : await readTraffic(flags.traffic);
  const options = {
    ...flags,
    traffic,
    rates: parseRates(flags.rate?.filter((rate) => rate !== scanRate) ?? []),
    maxBulkBytes: flags.protoMaxBulkLen,
  };
  const loaded = await loadInputs(
    inputs,
    { ...flags, rate: scanRate === undefined ? undefined : Number(scanRate) },
    { skip: ['prefixes'], keepTopology: true },
  );
  const topology = requireTopology(loaded);
  const result = compute(loaded.profile, topology, options);
  if (flags.topologyOut !== undefined)
    await writeTo(flags.topologyOut, formatTopology(topologyAfter(result)));
  await emit(result, flags);
}
