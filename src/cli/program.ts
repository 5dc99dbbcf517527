import manifest from '../../package.json' with { type: 'json' };
import * as analyze from './commands/analyze.ts';
import * as apply from './commands/apply.ts';
import * as bench from './commands/bench.ts';
import * as capacity from './commands/capacity.ts';
import * as collect from './commands/collect.ts';
import * as diff from './commands/diff.ts';
import * as impact from './commands/impact.ts';
import * as keys from './commands/keys.ts';
import * as plan from './commands/plan.ts';
import * as profile from './commands/profile.ts';
import * as slot from './commands/slot.ts';
import * as split from './commands/split.ts';
import * as traffic from './commands/traffic.ts';
import { Command } from 'commander';
import { addFormatHelp } from './flags/dump-format.ts';
import { refuseRepeatedFlags } from './flags/repeats.ts';
import { safeMessage } from './messages.ts';
import { checkOutputFlags } from './output.ts';

const COMMANDS = Object.entries({
  analyze,
  diff,
  keys,
  traffic,
  capacity,
  plan,
  impact,
  profile,
  collect,
  apply,
  split,
  slot,
  bench,
});

/** Declaring every command's flags would slow a small run, so the one that is `called` stands alone. */
export function createProgram(called?: string): Command {
  const program = new Command('slotscope')
    .description(manifest.description)
    .version(manifest.version)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(safeMessage(text)) })
    .hook('preAction', (_, command) => checkOutputFlags(command))
    .addHelpText('after', '\nStart with:\n  slotscope analyze keys.csv --topology nodes.txt');
  const named = COMMANDS.filter(([name]) => name === called);
  for (const [, command] of named.length > 0 ? named : COMMANDS) command.register(program);
  for (const command of program.commands) refuseRepeatedFlags(command);
  if (named.length === 0) addFormatHelp(program);
  return program;
}
