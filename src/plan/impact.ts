// `impact` describes moves that come from a second topology, a list, or a redis-cli command.
import { listAddresses } from '../analysis/warnings.ts';
import type { Warning } from '../model/errors.ts';
import { InputError } from '../model/errors.ts';
import { counted } from '../model/quantities.ts';
import { parseRanges, slotsIn } from '../model/slots.ts';
import type { Profile } from '../profile/profile.ts';
import type { Primary, Topology } from '../topology/topology.ts';
import { findPrimary, slotOwners, UNCOVERED } from '../topology/topology.ts';
import type { Proposal } from './change.ts';
import { describeChange } from './change.ts';
import type { ChangeOptions, PlanContext } from './context.ts';
import { findWarnings, findBlockers, NEW_NODE, newPrimary, createContext } from './context.ts';
import { parseCommand, proposeCommand } from './redis-cli/command.ts';
import type { Impact } from './result.ts';
import { orderSteps, stepsBetween } from './steps.ts';

/** Give exactly one of `to`, `moves` and `command`. */
export interface ImpactOptions extends ChangeOptions {
  /** The topology afterwards. */
  to?: Topology;
  /** Such as `0-600,700=NODE`, in the order to carry them out. `new-1` is a node that has yet to join. */
  moves?: readonly string[];
  /**
   * A `--cluster rebalance` or `reshard` of redis-cli or valkey-cli, as words or one line. It is never
   * run.
   */
  command?: string | readonly string[];
}

interface ChangeSource {
  source: Impact['source'];
  added: Primary[];
  propose(context: PlanContext): Proposal;
}

/** Describes what a given change of slot ownership would move, and what it would do to each node. */
export function impact(profile: Profile, topology: Topology, options: ImpactOptions): Impact {
  const given = readChangeSource(topology, options);
  const blockers = findBlockers(profile, topology, options.complete);
  const partial = blockers.find(({ code }) => code === 'partial-dump');
  if (partial) throw new InputError(partial.code, `The figures would be wrong. ${partial.message}`);
  const context = createContext(profile, topology, given.added, options);
  const proposal = given.propose(context);
  const failed = [...new Set(proposal.steps.map(({ to }) => context.nodes[to]))].filter(
    (node) => node.failed,
  );
  const warnings = [...blockers, ...findWarnings(profile, topology), ...proposal.warnings];
  if (failed.length > 0) {
    warnings.push({
      code: 'failed-target',
      message: `Slots would go to a failed node: ${listAddresses(failed)}.`,
    });
  }
  return { kind: 'impact', source: given.source, ...describeChange(context, { ...proposal, warnings }) };
}

function readChangeSource(topology: Topology, { to, moves, command }: ImpactOptions): ChangeSource {
  if ([to, moves, command].filter((given) => given !== undefined).length !== 1) {
    throw new InputError(
      'no-change',
      'Name one change to price: --to FILE, --move SLOTS=NODE, or a redis-cli command after --.',
    );
  }
  if (to) return fromTopology(topology, to);
  if (moves) return fromMoves(topology, moves);
  const pasted = parseCommand(command!);
  return {
    source: `${pasted.program} ${pasted.action}`,
    added: [],
    propose: ({ server }) => proposeCommand(topology, pasted, server),
  };
}

function fromTopology({ primaries }: Topology, target: Topology): ChangeSource {
  const indexes = matchPrimaries(primaries, target.primaries);
  const added: Primary[] = [];
  target.primaries.forEach(({ id, address, failed }, index) => {
    indexes[index] ??= primaries.length + added.push({ ...newPrimary(id, address), failed }) - 1;
  });
  const after = slotOwners(target).map((owner) => (owner === UNCOVERED ? owner : indexes[owner]!));
  return {
    source: 'topology',
    added,
    propose: (context) => {
      const { before } = context;
      const kept = new Set([...indexes, ...before.filter((_, slot) => after[slot] === UNCOVERED)]);
      return {
        steps: orderSteps(before, after, context) ?? stepsBetween(before, after),
        removed: new Set([...primaries.keys()].filter((node) => !kept.has(node))),
        warnings: unmovable(
          before.filter((owner, slot) => (owner === UNCOVERED) !== (after[slot] === UNCOVERED)).length,
        ),
      };
    },
  };
}

/**
 * For each wanted primary, its index among the present ones. It is matched by id, else by address, else as
 * a replica that has taken over, which moves no data.
 */
function matchPrimaries(present: Primary[], wanted: Primary[]): (number | undefined)[] {
  const indexes = wanted.map((): number | undefined => undefined);
  const taken = new Set<number>();
  const match = (
    namesOf: (primary: Primary) => string[],
    field: 'id' | 'address',
    withSlots: boolean,
  ): void => {
    const byName = new Map(present.flatMap((primary, node) => namesOf(primary).map((name) => [name, node])));
    wanted.forEach((primary, index) => {
      const node = byName.get(primary[field]);
      if (indexes[index] !== undefined || node === undefined || taken.has(node)) return;
      if (withSlots && primary.slots.length === 0) return;
      indexes[index] = node;
      taken.add(node);
    });
  };
  for (const field of ['id', 'address'] as const) match((primary) => [primary[field]], field, true);
  for (const field of ['id', 'address'] as const)
    match(({ replicas }) => replicas.map((replica) => replica[field]), field, true);
  // What is left may be a primary that was drained, or one whose replica took over.
  const byId = new Map(
    present.flatMap(({ id, address }, node) => [[id, node] as const, [address, node] as const]),
  );
  return indexes.map((matched, index) => {
    const { id, address, slots } = wanted[index];
    return matched ?? byId.get(id) ?? (slots.length === 0 ? byId.get(address) : undefined);
  });
}

function fromMoves(topology: Topology, texts: readonly string[]): ChangeSource {
  const primaries = [...topology.primaries];
  const owners = slotOwners(topology);
  const named = new Map<number, number>();
  let ownerless = 0;
  const steps = texts.flatMap((text) => {
    const [, slotText = '', reference] = /^([^=]*)=(.+)$/.exec(text) ?? [];
    const ranges = parseRanges(slotText);
    if (!ranges) {
      throw new InputError(
        'bad-move',
        `"${text}" is not a move. Write it like 0-600,700=NODE, with slots up to 16383.`,
      );
    }
    if (NEW_NODE.test(reference) && !primaries.some(({ id }) => id === reference))
      primaries.push(newPrimary(reference));
    const to = primaries.indexOf(findPrimary({ ...topology, primaries }, reference));
    const after = owners.slice();
    for (const slot of slotsIn(ranges)) {
      if ((named.get(slot) ?? to) !== to) {
        throw new InputError('bad-move', `Slot ${slot} is sent to two nodes. Name each slot in one move.`);
      }
      if (named.has(slot)) continue;
      named.set(slot, to);
      after[slot] = to;
      if (owners[slot] === UNCOVERED) ownerless++;
    }
    return stepsBetween(owners, after);
  });
  return {
    source: 'moves',
    added: primaries.slice(topology.primaries.length),
    propose: () => ({ steps, warnings: unmovable(ownerless) }),
  };
}

function unmovable(count: number): Warning[] {
  const message = `Left out for having no owner before or none after, which is no migration: ${counted(count, 'slot')}.`;
  return count > 0 ? [{ code: 'unowned-slots', message }] : [];
}
