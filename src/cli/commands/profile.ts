import type { Command } from 'commander';
import { encodeProfile } from '../../profile/encode.ts';
import { summarizeProfile } from '../../profile/profile.ts';
import type { InputFlags } from '../flags/inputs.ts';
import {
  addDropTagFlag,
  addGroupFlag,
  addInputFlags,
  addTopologyFlags,
  INPUTS_HELP,
  loadInputs,
} from '../flags/inputs.ts';
import { tell } from '../messages.ts';
import { warn, writeTo } from '../output.ts';

export function register(program: Command): void {
  const command = program
    .command('profile')
    .description('save a scan as a small file, to use in place of the dump')
    .argument('<input...>', INPUTS_HELP)
    .requiredOption('-o, --out <file>', 'the profile to write; - writes to stdout')
    .action(run);
  addInputFlags(addDropTagFlag(addGroupFlag(addTopologyFlags(command))));
}

async function run(inputs: string[], flags: InputFlags & { out: string }): Promise<void> {
  const { profile } = await loadInputs(inputs, flags);
  await writeTo(flags.out, encodeProfile(profile));
  warn(profile.warnings);
  // A fleet runs this a thousand times, and wants to hear only of trouble.
  if (process.stderr.isTTY && flags.out !== '-') {
    tell(`Saved the profile of ${summarizeProfile(profile)} to ${flags.out}.`);
  }
}
