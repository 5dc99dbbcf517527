import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import * as analyze from './commands/analyze.js';
import * as apply from './commands/apply.js';
import * as bench from './commands/bench.js';
import * as capacity from './commands/capacity.js';
import * as collect from './commands/collect.js';
import * as impact from './commands/impact.js';
import * as plan from './commands/plan.js';
import * as profile from './commands/profile.js';
import * as slot from './commands/slot.js';
import { safeMessage } from './messages.js';
import { checkOutputFlags } from './output.js';

const COMMANDS = Object.entries({ analyze, capacity, plan, impact, profile, collect, apply, slot, bench });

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
  return program;
}
