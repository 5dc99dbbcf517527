// From a pasted command and a topology to the moves that the command would make.
import type { Warning } from '../../model/errors.ts';
import type { ServerVersion } from '../../profile/profile.ts';
import { formatCount } from '../../model/quantities.ts';
import { slotsIn } from '../../model/slots.ts';
import type { ClusterNode, Topology } from '../../topology/topology.ts';
import { findPrimary } from '../../topology/topology.ts';
import type { Proposal } from '../change.ts';
import type { PastedCommand } from './command.ts';
import { badCommand } from './command.ts';
import type { Member, Quirks } from './forecast.ts';
import { DEFAULT_THRESHOLD, forecastRebalance, forecastReshard } from './forecast.ts';

/** The primaries that the program can reach: the one it enters by, then the others as listed. */
export function membersOf({ primaries }: Pick<Topology, 'primaries'>, entryId: string | undefined): Member[] {
  const isEntry = ({ node }: Member): number => Number(primaries[node].id === entryId);
  return primaries
    .flatMap(({ failed, slots }, node) => (failed ? [] : [{ node, slots: slotsIn(slots) }]))
    .sort((a, b) => isEntry(b) - isEntry(a));
}

export function proposeCommand(topology: Topology, command: PastedCommand, server?: ServerVersion): Proposal {
  const older = server?.family === 'valkey' && Number.parseFloat(server.version) < 9.1;
  const quirks = { overshoots: command.program === 'valkey-cli' && !older };
  const entry = findEntry(topology, command.entry);
  const members = membersOf(topology, entry?.id ?? topology.myself);
  const proposal = (command.action === 'rebalance' ? rebalance : reshard)(topology, members, command, quirks);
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

function memberNamed(topology: Topology, members: Member[], reference: string, option: string): Member {
  let primary;
  try {
    primary = findPrimary(topology, reference);
  } catch {
    throw badCommand(`${option} names a node that is not one primary of this topology`);
  }
  const member = members.find(({ node }) => topology.primaries[node] === primary);
  if (!member) throw badCommand(`${option} names ${primary.address}, which has failed`);
  return member;
}

function readNumber(text: string, option: string): number {
  if (/^(?:\d+\.?\d*|\.\d+)$/.test(text)) return Number(text);
  throw badCommand(`${option} needs a number of 0 or more`);
}

function rebalance(
  topology: Topology,
  members: Member[],
  { program, options }: PastedCommand,
  quirks: Quirks,
): Proposal {
  const weights = topology.primaries.map(() => 1);
  for (const pair of options.get('weight') ?? []) {
    const [, reference, weight] = /^([^=]*)=([^]*)$/.exec(pair)!;
    weights[memberNamed(topology, members, reference, '--cluster-weight').node] = readNumber(
      weight,
      '--cluster-weight',
    );
  }
  const useEmpty = options.has('use-empty-masters') || options.has('use-empty-primaries');
  const involved = members
    .filter(({ slots }) => useEmpty || slots.length > 0)
    .map((member) => ({ ...member, weight: weights[member.node] }));
  if (!involved.some(({ weight }) => weight > 0))
    throw badCommand('no primary is left with a weight above 0');

  const [threshold = String(DEFAULT_THRESHOLD)] = options.get('threshold') ?? [];
  const steps = forecastRebalance(involved, {
    threshold: readNumber(threshold, '--cluster-threshold'),
    ...quirks,
  });
  const warnings: Warning[] = [];
  if (involved.length < members.length) {
    const message = `${program} leaves out primaries without slots unless --cluster-use-empty-masters is given.`;
    warnings.push({ code: 'empty-primary-ignored', message });
  }
  return { steps, weights, warnings };
}

function reshard(
  topology: Topology,
  members: Member[],
  { program, options }: PastedCommand,
  quirks: Quirks,
): Proposal {
  const [from, to, slots] = ['from', 'to', 'slots'].map((name) => {
    const [value] = options.get(name) ?? [];
    if (value === undefined)
      throw badCommand(`reshard would ask for --cluster-${name}. Add it to the command`);
    return value;
  });
  const count = Math.trunc(readNumber(slots, '--cluster-slots'));
  if (count === 0) throw badCommand('--cluster-slots needs a number of 1 or more');
  const target = memberNamed(topology, members, to, '--cluster-to');
  const names = from.split(',').filter(Boolean);
  const sources = names.includes('all')
    ? members.filter((member) => member !== target)
    : names.map((name) => memberNamed(topology, members, name, '--cluster-from'));
  if (new Set([target, ...sources]).size <= sources.length) {
    throw badCommand('--cluster-from names the target, or one node twice');
  }

  const steps = forecastReshard(sources, target.node, count, quirks);
  const moved = steps.reduce((total, step) => total + step.slots.length, 0);
  const message = `${program} would move ${formatCount(moved)} slots, not the ${formatCount(count)} asked for.`;
  return { steps, warnings: moved === count ? [] : [{ code: 'slot-count-differs', message }] };
}
