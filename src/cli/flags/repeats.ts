import type { Command } from 'commander';
import { InputError } from '../../model/errors.ts';

/** Commander keeps only the last value of a flag that is not a list. Dropping the others would change the question. */
export function refuseRepeatedFlags(command: Command): void {
  for (const option of command.options.filter(({ required, variadic }) => required && !variadic)) {
    const given = new Set<string>();
    command.on(`option:${option.name()}`, (text: string) => {
      const addsUp = typeof command.getOptionValue(option.attributeName()) === 'object';
      if (addsUp || given.add(text).size === 1) return;
      throw new InputError(
        'flag-twice',
        `${option.long} is given twice, with different values. Give it once.`,
      );
    });
  }
}
