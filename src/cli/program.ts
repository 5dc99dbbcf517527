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

const COMMANDS = [analyze, capacity, plan, impact, profile, collect, apply, slot, bench];

export function createProgram(): Command {
  const program = new Command('slotscope')
    .description(manifest.description)
    .version(manifest.version)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(safeMessage(text)) })
    .hook('preAction', (_, command) => checkOutputFlags(command))
    .addHelpText('after', '\nStart with:\n  slotscope analyze keys.csv --topology nodes.txt');
  for (const command of COMMANDS) command.register(program);
  return program;
}
