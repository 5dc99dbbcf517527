import type { Command } from 'commander';
import { Option } from 'commander';
import { MODULE_DATA_CHOICES } from '../../split/shared-records.ts';
import { split, type SplitOptions } from '../../split/split.ts';
import { addConnectionFlags } from '../flags/connection.ts';
import {
  addFilterFlags,
  addTopologyFlags,
  type InputFlags,
  threadsOption,
  withLoadOptions,
} from '../flags/inputs.ts';
import { discardDraftsOnSignal } from '../interrupt.ts';
import { addOutputFlags, emit, type OutputFlags } from '../output.ts';

interface Flags
  extends InputFlags, OutputFlags, Pick<SplitOptions, 'into' | 'mergeDatabases' | 'moduleData'> {}

export function register(program: Command): void {
  const command = program
    .command('split')
    .description('rewrite snapshots as one for each primary of a new cluster')
    .argument(
      '<input...>',
      'RDB snapshots, folders of them, or a redis:// URL to take them from; - reads stdin',
    )
    .requiredOption('--into <folder>', 'a new or empty folder, which gets a folder for each node')
    .option('--merge-databases', 'put the keys of every database in database 0')
    .addOption(
      new Option('--module-data <what>', "for a module's data that belongs to no key").choices(
        MODULE_DATA_CHOICES,
      ),
    )
    .option(
      '--from-primaries, --primaries',
      "for a URL: take the primaries' snapshots even where they have replicas",
    )
    // A limit that one thread always keeps to. Scripts give every command the same flags.
    .addOption(threadsOption().hideHelp())
    .action(run);
  addOutputFlags(addTopologyFlags(command), ['text', 'json', 'csv', 'markdown', 'html']);
  addConnectionFlags(addFilterFlags(command));
}

async function run(inputs: string[], flags: Flags): Promise<void> {
  discardDraftsOnSignal();
  await emit(
    await withLoadOptions(flags, (options) => split(inputs, { ...options, into: flags.into })),
    flags,
  );
}
