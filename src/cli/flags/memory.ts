// The flags of every command that predicts `used_memory`.
import type { Command } from 'commander';
import type { MemoryOptions } from '../../capacity/memory-model.ts';
import { parseServer } from '../../servers/version.ts';
import { flagValue, repeated, size } from './values.ts';

export interface MemoryFlags extends MemoryOptions {
  maxmemory?: string[];
}

export function addMemoryFlags(command: Command): Command {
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
