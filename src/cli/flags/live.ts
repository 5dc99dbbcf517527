// The flags that say how a running cluster is read, and what is shown meanwhile.
import type { Command } from 'commander';
import { type CollectProgress, WAYS } from '../../live/collect/options.ts';
import { formatBytes, formatCount } from '../../model/quantities.ts';
import { tell } from '../messages.ts';
import { oneOf, wholeNumber } from './values.ts';

export function addReadFlags(command: Command): Command {
  command
    .optionsGroup('Reading a URL:')
    .option(
      '--via <scan|snapshot>',
      'snapshot is faster, and makes a replica of each shard fork (default: scan)',
      oneOf(WAYS),
    )
    .option('--quick', 'count the keys of each slot, and estimate the rest from a sample');
  const isTaken = (flag: string): boolean => command.options.some(({ long }) => long === flag);
  // In plan and impact, --rate also gives the rates of migration. In plan, --primaries is the number to end with.
  if (!isTaken('--rate'))
    command.option(
      '--rate <keys>',
      'keys a second on each shard; 0 is no limit (default: paced by the server)',
      wholeNumber(0),
    );
  return command
    .option('--parallel <shards>', 'shards to read at once (default: 8)', wholeNumber(1, 256))
    .option(
      '--samples <count>',
      'elements measured in each collection; 0 is all (default: 1000)',
      wholeNumber(0),
    )
    .option(
      isTaken('--primaries') ? '--from-primaries' : '--from-primaries, --primaries',
      'read the primaries even where a replica is in sync',
    );
}

export function showAdvice(message: string): void {
  tell(`slotscope: ${message}`);
}

export function readingLine({ keysRead, totalKeys, bytesRead }: CollectProgress): string {
  if (bytesRead > 0) return `Read ${formatBytes(bytesRead)} of snapshots`;
  if (keysRead > totalKeys) return `Read ${formatCount(keysRead)} keys`;
  const percent = Math.floor((100 * keysRead) / Math.max(1, totalKeys));
  return `Read ${formatCount(keysRead)} of ${formatCount(totalKeys)} keys (${percent}%)`;
}
