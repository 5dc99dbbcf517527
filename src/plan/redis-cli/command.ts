// Reads a pasted redis-cli command, and finds the moves that it would make on a topology.
// Any word of the command may be a password, so messages never quote one.
import type { Warning } from '../../model/errors.ts';
import { InputError } from '../../model/errors.ts';
import { formatCount } from '../../model/quantities.ts';
import { slotsIn } from '../../model/slots.ts';
import type { ServerVersion } from '../../servers/version.ts';
import { hasFeature } from '../../servers/version.ts';
import type { ClusterNode, Topology } from '../../topology/topology.ts';
import { findPrimary } from '../../topology/topology.ts';
import type { Proposal } from '../change.ts';
import type { CliNode, CliBehavior } from './forecast.ts';
import { DEFAULT_THRESHOLD, forecastRebalance, forecastReshard } from './forecast.ts';

interface PastedCommand {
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

function badCommand(cause: string): InputError {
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

/** The primaries that the program can reach: the one it enters by, then the others as listed. */
export function nodesInCliOrder(
  { primaries }: Pick<Topology, 'primaries'>,
  entryId: string | undefined,
): CliNode[] {
  const isEntry = ({ node }: CliNode): number => Number(primaries[node].id === entryId);
  return primaries
    .flatMap(({ failed, slots }, node) => (failed ? [] : [{ node, slots: slotsIn(slots) }]))
    .sort((a, b) => isEntry(b) - isEntry(a));
}

export function proposeCommand(topology: Topology, command: PastedCommand, server?: ServerVersion): Proposal {
  const older = server?.family === 'valkey' && !hasFeature(server, 'cliOvershoots');
  const behavior = { overshoots: command.program === 'valkey-cli' && !older };
  const entry = findEntry(topology, command.entry);
  const cliNodes = nodesInCliOrder(topology, entry?.id ?? topology.myself);
  const proposal = (command.action === 'rebalance' ? rebalance : reshard)(
    topology,
    cliNodes,
    command,
    behavior,
  );
  if (entry === undefined || entry.id !== topology.myself) {
    proposal.warnings.push({
      code: 'node-order',
      message:
        `${command.program} breaks ties by the order in which its entry node lists the others, and this topology is not ` +
        'known to be that list. The forecast is one of several possible results; for the exact one, give CLUSTER NODES ' +
        `as saved from ${entry?.address ?? 'the node that the command names'}.`,
    });
  }
  return proposal;
}

function findEntry({ primaries }: Topology, entry: string): ClusterNode | undefined {
  const wanted = entry.replace(/^localhost:/, '127.0.0.1:').replace(/[[\]]/g, '');
  return primaries
    .flatMap((primary) => [primary, ...primary.replicas])
    .find(
      ({ address, hostname }) =>
        address === wanted || (hostname && address.replace(/.*(?=:)/, hostname) === wanted),
    );
}

function findCliNode(topology: Topology, cliNodes: CliNode[], reference: string, option: string): CliNode {
  let primary;
  try {
    primary = findPrimary(topology, reference);
  } catch {
    throw badCommand(`${option} names a node that is not one primary of this topology`);
  }
  const cliNode = cliNodes.find(({ node }) => topology.primaries[node] === primary);
  if (!cliNode) throw badCommand(`${option} names ${primary.address}, which has failed`);
  return cliNode;
}

function readNumber(text: string, option: string): number {
  if (/^(?:\d+\.?\d*|\.\d+)$/.test(text)) return Number(text);
  throw badCommand(`${option} needs a number of 0 or more`);
}

function rebalance(
  topology: Topology,
  cliNodes: CliNode[],
  { program, options }: PastedCommand,
  behavior: CliBehavior,
): Proposal {
  const weights = topology.primaries.map(() => 1);
  for (const pair of options.get('weight') ?? []) {
    const [, reference, weight] = /^([^=]*)=([^]*)$/.exec(pair)!;
    weights[findCliNode(topology, cliNodes, reference, '--cluster-weight').node] = readNumber(
      weight,
      '--cluster-weight',
    );
  }
  const useEmpty = options.has('use-empty-masters') || options.has('use-empty-primaries');
  const involved = cliNodes
    .filter(({ slots }) => useEmpty || slots.length > 0)
    .map((cliNode) => ({ ...cliNode, weight: weights[cliNode.node] }));
  if (!involved.some(({ weight }) => weight > 0))
    throw badCommand('no primary is left with a weight above 0');

  const [threshold = String(DEFAULT_THRESHOLD)] = options.get('threshold') ?? [];
  const steps = forecastRebalance(involved, {
    threshold: readNumber(threshold, '--cluster-threshold'),
    ...behavior,
  });
  const warnings: Warning[] = [];
  if (involved.length < cliNodes.length) {
    const message = `${program} leaves out primaries without slots unless --cluster-use-empty-masters is given.`;
    warnings.push({ code: 'empty-primary-ignored', message });
  }
  return { steps, weights, warnings };
}

function reshard(
  topology: Topology,
  cliNodes: CliNode[],
  { program, options }: PastedCommand,
  behavior: CliBehavior,
): Proposal {
  const [from, to, slots] = ['from', 'to', 'slots'].map((name) => {
    const [value] = options.get(name) ?? [];
    if (value === undefined)
      throw badCommand(`reshard would ask for --cluster-${name}. Add it to the command`);
    return value;
  });
  const count = Math.trunc(readNumber(slots, '--cluster-slots'));
  if (count === 0) throw badCommand('--cluster-slots needs a number of 1 or more');
  const target = findCliNode(topology, cliNodes, to, '--cluster-to');
  const names = from.split(',').filter(Boolean);
  const sources = names.includes('all')
    ? cliNodes.filter((cliNode) => cliNode !== target)
    : names.map((name) => findCliNode(topology, cliNodes, name, '--cluster-from'));
  if (new Set([target, ...sources]).size <= sources.length) {
    throw badCommand('--cluster-from names the target, or one node twice');
  }

  const steps = forecastReshard(sources, target.node, count, behavior);
  const moved = steps.reduce((total, step) => total + step.slots.length, 0);
  const message = `${program} would move ${formatCount(moved)} slots, not the ${formatCount(count)} asked for.`;
  return { steps, warnings: moved === count ? [] : [{ code: 'slot-count-differs', message }] };
}
