// Reads a pasted command. Any word in it may be a password, so messages never quote one.
import { InputError } from '../../model/errors.ts';

export interface PastedCommand {
  program: 'redis-cli' | 'valkey-cli';
  action: 'rebalance' | 'reshard';
  /** `host:port` of the node through which the program would read the cluster. */
  entry: string;
  /** The values of the `--cluster-` options, by the rest of their names. */
  options: Map<string, string[]>;
}

const PROGRAM = /(?:^|[\\/])(redis-cli|valkey-cli)(?:\.exe)?$/;
const TAKES_VALUE =
  /^(?:-[ahnpstu]|--(?:user|pass|sni|cacert|cacertdir|cert|key|tls-ciphers|tls-ciphersuites|cluster(?:-(?:from|to|slots|timeout|pipeline|threshold))?))$/;
const SWITCH =
  /^(?:-[2346ce]|--(?:tls|insecure|askpass|no-auth-warning|verbose|raw|no-raw|cluster-(?:yes|simulate|replace|use-empty-masters|use-empty-primaries|use-atomic-slot-migration)))$/;

export function badCommand(cause: string): InputError {
  return new InputError('bad-command', `The command after -- cannot be forecast: ${cause}.`);
}

export function parseCommand(command: string | readonly string[]): PastedCommand {
  const all = [command].flat();
  const words = all.length === 1 ? splitWords(all[0]) : all;
  // Words such as `sudo` or `docker exec` may come first.
  const start = words.findLastIndex(
    (word, at) => PROGRAM.test(word) && words[at + 1]?.startsWith('-') && !TAKES_VALUE.test(words[at - 1]),
  );
  if (start < 0) throw badCommand('it should read "redis-cli --cluster rebalance|reshard HOST:PORT ..."');

  const options = new Map<string, string[]>();
  const operands: string[] = [];
  for (let at = start + 1; at < words.length; at++) {
    const word = words[at];
    const name = word.replace(/^--cluster-/, '');
    if (TAKES_VALUE.test(word)) {
      if (++at === words.length) throw badCommand('its last option has no value');
      if (word.startsWith('--cluster')) options.set(name, [words[at]]);
    } else if (word === '--cluster-weight') {
      if (options.has(name))
        throw badCommand('--cluster-weight may be given only once, with all weights after it');
      const weights = [];
      while (/^[^-].*=/.test(words[at + 1] ?? '')) weights.push(words[++at]);
      options.set(name, weights);
    } else if (SWITCH.test(word)) options.set(name, []);
    else if (word.startsWith('-'))
      throw badCommand(`word ${at + 1} is not an option of rebalance or reshard`);
    else operands.push(word);
  }

  const [action] = options.get('--cluster') ?? [];
  if (action !== 'rebalance' && action !== 'reshard') {
    throw badCommand('only --cluster rebalance and --cluster reshard are understood');
  }
  const entry = operands.join(':');
  if (operands.length > 2 || !/:\d+(?:@\d+)?$/.test(entry))
    throw badCommand(`it needs one HOST:PORT after "${action}"`);
  return {
    program: PROGRAM.exec(words[start])![1] as PastedCommand['program'],
    action,
    entry: entry.replace(/@\d+$/, ''),
    options,
  };
}

function splitWords(line: string): string[] {
  const words = line.replace(/\\\r?\n/g, ' ').match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}
