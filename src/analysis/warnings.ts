// What is amiss with the cluster, apart from its balance.
import type { Warning } from '../model/errors.ts';
import type { Profile } from '../profile/profile.ts';
import { knows } from '../profile/profile.ts';
import { counted, formatCount } from '../model/quantities.ts';
import type { SlotRange } from '../model/slots.ts';
import { countSlots } from '../model/slots.ts';
import type { ClusterNode, Topology } from '../topology/topology.ts';
import type { Amount } from './result.ts';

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

export function databaseWarnings({ outsideDatabase0: { keys }, sources }: Profile): Warning[] {
  // A cluster that already holds them evidently can.
  if (keys === 0 || sources.every(({ clusterMode }) => clusterMode)) return [];
  const message =
    `${counted(keys, 'key is', 'keys are')} outside database 0, and counted. Redis Cluster cannot hold ` +
    'such keys; a Valkey 9 cluster can, with cluster-databases. Use --db 0 to leave them out.';
  return [{ code: 'outside-database-0', message }];
}

/** Two dumps of one server, taken apart in time or by different tools, bear no mark but the keys they share. */
export function repeatWarnings({ topKeys }: Profile): Warning[] {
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
