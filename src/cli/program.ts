import manifest from '../../package.json' with { type: 'json' };
import { Command } from 'commander';
import { addFormatHelp } from './flags/dump-format.ts';
import { refuseRepeatedFlags } from './flags/repeats.ts';
import { safeMessage } from './messages.ts';
import { checkOutputFlags } from './output.ts';

const COMMANDS = Object.entries({
  analyze: () => import('./commands/analyze.ts'),
  diff: () => import('./commands/diff.ts'),
  keys: () => import('./commands/keys.ts'),
  traffic: () => import('./commands/traffic.ts'),
  capacity: () => import('./commands/capacity.ts'),
  plan: () => import('./commands/plan.ts'),
  impact: () => import('./commands/impact.ts'),
  profile: () => import('./commands/profile.ts'),
  collect: () => import('./commands/collect.ts'),
  apply: () => import('./commands/apply.ts'),
  split: () => import('./commands/split.ts'),
  slot: () => import('./commands/slot.ts'),
  bench: () => import('./commands/bench.ts'),
});

/** Loading every command and declaring its flags would slow a small run, so the one that is `called` stands alone. */
export async function createProgram(called?: string): Promise<Command> {
  const program = new Command('slotscope')
    .description(manifest.description)
    .version(manifest.version)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(safeMessage(text)) })
    .hook('preAction', (_, command) => checkOutputFlags(command))
    .addHelpText('after', '\nStart with:\n  slotscope analyze keys.csv --topology nodes.txt');
  const named = COMMANDS.filter(([name]) => name === called);
  for (const [, load] of named.length > 0 ? named : COMMANDS) (await load()).register(program);
  for (const command of program.commands) refuseRepeatedFlags(command);
  if (named.length === 0) addFormatHelp(program);
  return program;
}
