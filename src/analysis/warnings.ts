// What is wrong with the cluster or the input, apart from balance. Capacity and planning warn of the same.
import type { Warning } from '../model/errors.ts';
import { counted, formatCount } from '../model/quantities.ts';
import type { SlotRange } from '../model/slots.ts';
import { countSlots, sumOver } from '../model/slots.ts';
import type { Profile } from '../profile/profile.ts';
import { knows } from '../profile/profile.ts';
import { isFiltered } from '../profile/scope.ts';
import type { ClusterNode, Primary, Topology } from '../topology/topology.ts';
import type { Amount, Strays } from './result.ts';

const NAMED_NODES = 3;

/** `a`, `a and b`, `a, b, c and 7 more`. */
export function listAddresses(nodes: readonly ClusterNode[]): string {
  const names = nodes
    .slice(0, NAMED_NODES)
    .map(({ id, address }) => (address.startsWith(':') ? id : address));
  if (nodes.length > NAMED_NODES) names.push(`${formatCount(nodes.length - NAMED_NODES)} more`);
  return names.length > 1 ? `${names.slice(0, -1).join(', ')} and ${names.at(-1)}` : names[0];
}

export function topologyWarnings(
  { primaries, migrating }: Topology,
  uncovered: readonly SlotRange[],
  uncoveredLoad: Amount,
): Warning[] {
  const warnings: Warning[] = [];
  const warn = (code: string, message: string): number => warnings.push({ code, message });
  const failed = primaries.filter((primary) => primary.failed && primary.slots.length > 0);
  const idle = primaries.filter((primary) => !primary.failed && primary.slots.length === 0);
  if (uncovered.length > 0) {
    warn(
      'uncovered-slots',
      `No primary owns ${counted(countSlots(uncovered), 'slot')}, with ${counted(uncoveredLoad.keys, 'key')} ` +
        'of the dump. Check the cluster with redis-cli --cluster check.',
    );
  }
  if (failed.length > 0) {
    const slots = counted(countSlots(failed.flatMap((primary) => primary.slots)), 'slot');
    warn('failed-primary', `Marked as failed, yet still owning ${slots}: ${listAddresses(failed)}.`);
  }
  if (idle.length > 0) {
    warn('empty-primary', `Left out of the fair share for owning no slots: ${listAddresses(idle)}.`);
  }
  if (migrating.length > 0) {
    warn(
      'open-migration',
      `A migration is open for ${counted(migrating.length, 'slot')}. A slot's keys all count for its listed owner.`,
    );
  }
  return warnings;
}

export function strayWarnings(
  strays: readonly Strays[],
  { primaries }: Pick<Topology, 'primaries'>,
): Warning[] {
  if (strays.length === 0) return [];
  const keys = strays.reduce((total, stray) => total + stray.keys, 0);
  const holders = primaries.filter(({ id }) => strays.some((stray) => stray.id === id));
  const counting =
    holders.length > 0
      ? `They count for ${listAddresses(holders)}`
      : 'They count for none of these primaries';
  const message = `${counted(keys, 'key is', 'keys are')} unreachable, in slots that their node does not own. ${counting}, and the report of slotscope analyze says how to recover them.`;
  return [{ code: 'stray-keys', message }];
}

export function databaseWarnings({ outsideDatabase0: { keys }, sources }: Profile): Warning[] {
  // If the keys come from a cluster, that cluster supports several databases.
  if (keys === 0 || sources.every(({ clusterMode }) => clusterMode)) return [];
  const message =
    `${counted(keys, 'key is', 'keys are')} outside database 0, and counted. Redis Cluster cannot hold ` +
    'such keys; a Valkey 9 cluster can, with cluster-databases. Use --db 0 to leave them out.';
  return [{ code: 'outside-database-0', message }];
}

/** A few repeats within one input. Many are refused by the scan, and separate inputs are compared as they are merged. */
export function repeatWarnings({ topKeys, sources }: Profile): Warning[] {
  if (sources.length > 1) return [];
  const whole = topKeys.filter(({ name, nameLength }) => name.length === nameLength);
  const distinct = new Set(whole.map(({ database, name }) => `${database} ${name}`));
  if (distinct.size === whole.length) return [];
  const message =
    `Of the ${formatCount(topKeys.length)} largest keys, ${counted(whole.length - distinct.size, 'repeats', 'repeat')} ` +
    'the name of another, and every copy is counted. If the input holds two dumps of one server, give only one.';
  return [{ code: 'repeated-keys', message }];
}

export function shortListWarnings(profile: Profile, keys: number, top: number): Warning[] {
  const { topKeys } = profile;
  if (!knows(profile, 'bytes') || topKeys.length >= Math.min(top, keys)) return [];
  const message = `The profile ranks only ${counted(topKeys.length, 'key')}. For more, make it again with --top ${top}.`;
  return [{ code: 'short-lists', message }];
}

/** Empty primaries less likely than this are taken to be missing. It is strict because CRC16 spreads serial names less than evenly. */
const LOG_FALSE_ALARM = Math.log(1e-6);
/** An empty primary is suspect only if this many of its slots would be in use, were it like the rest. */
const EXPECTED_SLOTS = 5;

/**
 * The primaries that own slots and were not read. Where the inputs do not name their nodes, those that have no keys
 * where chance predicts many. It counts occupied slots, not keys, since a million keys under three hash tags fall in only three slots.
 */
export function missingPrimaries(profile: Profile, { primaries }: Topology): Primary[] {
  if (profile.wholeCluster || isFiltered(profile.scope)) return [];
  const owners = primaries.filter(({ slots }) => slots.length > 0);
  const read = new Set(profile.sources.map(({ node }) => node?.id));
  const wasRead = (primary: Primary): boolean =>
    [primary, ...primary.replicas].some(({ id }) => read.has(id));
  const empty = owners.filter(
    (primary) => sumOver(profile.slots.keys, primary.slots) === 0 && !wasRead(primary),
  );
  if (!read.has(undefined) && primaries.some(wasRead)) return empty;
  if (empty.length === 0 || empty.length === owners.length) return [];

  const covered = owners.flatMap(({ slots }) => slots);
  const slotCount = countSlots(covered);
  const emptyCount = countSlots(empty.flatMap(({ slots }) => slots));
  const occupied = sumOver(profile.slots.keys.map(Math.sign), covered);
  // Each term bounds the chance that the occupied slots all miss these primaries.
  const logChance = Math.min(
    occupied * Math.log(1 - emptyCount / slotCount),
    emptyCount * Math.log(1 - occupied / slotCount),
  );
  if (logChance + logChoices(owners.length, empty.length) > LOG_FALSE_ALARM) return [];

  const density = occupied / (slotCount - emptyCount);
  return empty.filter(({ slots }) => countSlots(slots) * density >= EXPECTED_SLOTS);
}

/** The logarithm of the number of ways to pick `picked` of `count`. */
function logChoices(count: number, picked: number): number {
  let sum = 0;
  for (let index = 0; index < picked; index++) sum += Math.log((count - index) / (index + 1));
  return sum;
}

/** One warning if any primary is missing, otherwise none. */
export function partialDumpWarnings(missing: readonly Primary[]): Warning[] {
  if (missing.length === 0) return [];
  const slots = formatCount(countSlots(missing.flatMap((primary) => primary.slots)));
  const message =
    `The dump probably covers only part of the cluster: it has no key in the ${slots} slots of ` +
    `${listAddresses(missing)}. Give a dump of every primary.`;
  return [{ code: 'partial-dump', message }];
}
