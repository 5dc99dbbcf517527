// Which arguments of each command are keys, and whether it reads or writes.
//
// command-table.ts has a heading such as `write range 1 -1 2:` over each group of commands. It gives their access,
// then a `KeyRule`, then the rule's `first`, `last` and `step`. A subcommand is written `object|freq`.
import { COMMAND_TABLE } from './command-table.ts';

/**
 * - `range`: every `step`th argument from `first` to `last`, which counts from the end if it is negative.
 * - `counted`: argument `first` says how many keys follow it. `stored` has a destination before that, too.
 * - The others are named for the commands whose keys follow a keyword.
 */
export type KeyRule =
  | 'none'
  | 'range'
  | 'counted'
  | 'stored'
  | 'streams'
  | 'sort'
  | 'georadius'
  | 'migrate'
  | 'stralgo';

export interface CommandSpec {
  /** A script counts as a write unless it is called as read-only, since only a primary will run it. */
  access: 'read' | 'write' | 'other';
  rule: KeyRule;
  first: number;
  last: number;
  step: number;
}

let specs: Map<string, CommandSpec> | undefined;

/** By name, in lower case. */
export function commandSpecs(): ReadonlyMap<string, CommandSpec> {
  return (specs ??= new Map(
    COMMAND_TABLE.matchAll(/^(\w.*):\n((?: .*\n)+)/gm).flatMap(([, heading, names]) => {
      const [access, rule, ...numbers] = heading.split(' ');
      const [first = 0, last = 0, step = 0] = numbers.map(Number);
      const spec = { access, rule, first, last, step } as CommandSpec;
      return names.match(/\S+/g)!.map((name) => [name, spec] as const);
    }),
  ));
}
