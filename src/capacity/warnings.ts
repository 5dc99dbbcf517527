// Why a capacity report may not describe the cluster as it is.
import { loadOver } from '../analysis/loads.ts';
import { serverStates } from '../analysis/memory-limits.ts';
import {
  databaseWarnings,
  listAddresses,
  missingPrimaries,
  partialDumpWarnings,
  repeatWarnings,
  topologyWarnings,
} from '../analysis/warnings.ts';
import type { Warning } from '../model/errors.ts';
import { counted, DAYS_IN_MONTH, formatBytes, formatCount } from '../model/quantities.ts';
import type { Profile } from '../profile/profile.ts';
import { isFiltered } from '../profile/scope.ts';
import type { ServerState } from '../profile/server-state.ts';
import { otherMemory } from '../profile/server-state.ts';
import type { Topology } from '../topology/topology.ts';
import { uncoveredSlots } from '../topology/topology.ts';
import type { History } from './history.ts';
import type { Capacity, NodeCapacity } from './result.ts';

const RECOMMENDED_NODES = 1000;
/** The warning comes at this part of the recommended most. */
const NEAR = 0.8;
const WEEK_DAYS = 7;
/** A forecast that looks ahead more than this many times the history's length gets a warning. */
const MOST_REACH = 4;
/** Buffers alone explain a smaller gap between a server's own figure and the prediction. */
const NOTABLE_GAP = { share: 0.1, bytes: 2 ** 22 };

type Findings = Pick<Capacity, 'nodes' | 'totals' | 'sizing' | 'resilience'>;

export function capacityWarnings(profile: Profile, topology: Topology, findings: Findings): Warning[] {
  const uncovered = uncoveredSlots(topology);
  return [
    ...profile.warnings,
    ...partialDumpWarnings(missingPrimaries(profile, topology)),
    ...filterWarnings(profile),
    // An empty primary matters to balance, not to memory.
    ...topologyWarnings(topology, uncovered, loadOver(profile.slots, uncovered)).filter(
      ({ code }) => code !== 'empty-primary',
    ),
    ...databaseWarnings(profile),
    ...repeatWarnings(profile),
    ...gapWarnings(findings.nodes, serverStates(profile, topology)),
    ...zoneWarnings(findings),
    ...nodeCountWarnings(findings),
  ];
}

/** `months` is the horizon, if the forecast rests on the history. */
export function historyWarnings(history: History | undefined, months: number | undefined): Warning[] {
  if (!history) return [];
  const inherited = history.profiles
    .slice(0, -1)
    .flatMap(({ warnings }) =>
      warnings.map(({ code, message }) => ({ code, message: `Older input: ${message}` })),
    );
  return [...inherited, ...(months === undefined ? [] : lengthWarnings(-history.days[0], months))];
}

function lengthWarnings(days: number, months: number): Warning[] {
  if (days < WEEK_DAYS) {
    const message =
      'The history is too short: in less than a week, a single step or a daily swing passes for a trend.';
    return [{ code: 'short-interval', message }];
  }
  const needed = (months * DAYS_IN_MONTH) / MOST_REACH;
  if (days >= Math.floor(needed)) return [];
  const message = `The history is too short for a horizon of ${counted(months, 'month')}: it covers ${counted(Math.round(days), 'day')}, and should cover ${formatCount(Math.floor(needed))} or more.`;
  return [{ code: 'short-history', message }];
}

function filterWarnings({ scope, filteredOut }: Profile): Warning[] {
  if (!isFiltered(scope)) return [];
  const message = `A filter left out ${counted(filteredOut.keys, 'key')}, so this is the memory of the rest alone.`;
  return [{ code: 'filtered', message }];
}

function gapWarnings(nodes: readonly NodeCapacity[], states: (ServerState | undefined)[]): Warning[] {
  const [worst, ...others] = nodes
    .map((node, index) => ({ ...node, gap: node.parts.other - (otherMemory(states[index] ?? {}) ?? 0) }))
    .filter(({ gap, usedMemory }) => gap > Math.max(NOTABLE_GAP.bytes, NOTABLE_GAP.share * usedMemory))
    .sort((a, b) => b.gap - a.gap);
  if (!worst) return [];
  const message =
    `${listAddresses([worst])} reported ${formatBytes(worst.gap)} more used_memory than its keys explain` +
    `${others.length > 0 ? `, and ${counted(others.length, 'other primary', 'other primaries')} too much as well` : ''}. ` +
    'It is counted, but not taken to grow. MEMORY STATS shows whether it is buffers, scripts or indexes.';
  return [{ code: 'unexplained-memory', message }];
}

function zoneWarnings({ resilience }: Findings): Warning[] {
  const count = resilience?.withoutZone.length ?? 0;
  if (count === 0) return [];
  const message = `Zones are left out, because no zone is known for ${counted(count, 'node')}. Give them with --placement.`;
  return [{ code: 'missing-zones', message }];
}

function nodeCountWarnings({ totals, sizing }: Findings): Warning[] {
  const { now, atHorizon } = sizing.rows.find(({ current }) => current) ?? {};
  const needed = Math.max(now?.nodes ?? 0, atHorizon?.nodes ?? 0);
  if (Math.max(totals.nodes, needed) < NEAR * RECOMMENDED_NODES) return [];
  const message =
    `The cluster has ${counted(totals.nodes, 'node')}${needed > totals.nodes ? ` and will need ${formatCount(needed)}` : ''}; ` +
    `the recommended most is ${formatCount(RECOMMENDED_NODES)}. Grow by larger nodes, or split the cluster.`;
  return [{ code: 'many-nodes', message }];
}
