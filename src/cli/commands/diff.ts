import type { Command } from 'commander';
import { diff } from '../../diff/diff.ts';
import { InputError } from '../../model/errors.ts';
import { createRedactor } from '../../profile/redact.ts';
import type { InputFlags, ScanNeeds } from '../flags/inputs.ts';
import { addGroupFlag, addInputFlags, addTopologyFlags, loadInputs } from '../flags/inputs.ts';
import type { OutputFlags } from '../output.ts';
import { addOutputFlags, emit } from '../output.ts';

const NEEDS: ScanNeeds = { byNode: true, skip: ['sketch'] };

export function register(program: Command): void {
  const command = program
    .command('diff')
    .description('show what grew and what shrank between two dumps')
    .argument('<old>', 'a key dump, RDB snapshot, saved profile or a folder of them; - reads stdin')
    .argument('<new>', 'a later one of the same data')
    .action(run);
  addInputFlags(addGroupFlag(addOutputFlags(addTopologyFlags(command))));
}

async function run(oldInput: string, newInput: string, flags: InputFlags & OutputFlags): Promise<void> {
  if ([oldInput, newInput, flags.topology].filter((input) => input === '-').length > 1) {
    throw new InputError('stdin-twice', 'Only one input can come from stdin. Put the other in a file.');
  }
  const newer = await loadInputs([newInput], { ...flags, redact: false }, NEEDS);
  // The older input is cut to the same slots, whoever owned them then.
  const slot = flags.owner ? newer.profile.scope.slots : flags.slot;
  const older = await loadInputs(
    [oldInput],
    { ...flags, redact: false, topology: undefined, owner: undefined, slot },
    NEEDS,
  );
  const profiles = [newer.profile, older.profile];
  const samePseudonyms = profiles.every(({ redacted }) => !redacted);
  const [after, before] = flags.redact ? profiles.map(createRedactor()) : profiles;
  await emit(
    diff(before, after, newer.topology ?? older.topology, { top: flags.top, samePseudonyms }),
    flags,
  );
}
