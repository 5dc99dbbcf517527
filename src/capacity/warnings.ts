// Why a capacity report may not describe the cluster as it is.
import type { Warning } from '../model/errors.ts';
import type { Profile } from '../profile/profile.ts';
import { isFiltered } from '../profile/scope.ts';
import { counted, formatBytes, formatCount } from '../model/quantities.ts';
import type { Topology } from '../topology/topology.ts';
import { uncoveredSlots } from '../topology/topology.ts';
import { loadOver } from '../analysis/loads.ts';
import {
  missingPrimaries,
  partialDumpWarnings,
  databaseWarnings,
  repeatWarnings,
  topologyWarnings,
} from '../analysis/warnings.ts';
import type { Capacity, NodeCapacity } from './result.ts';

const RECOMMENDED_NODES = 1000;
/** The warning comes at this part of the recommended most. */
const NEAR = 0.8;
const WEEK_DAYS = 7;
/** Buffers alone explain a smaller gap between a server's own figure and the prediction. */
const NOTABLE_GAP = { share: 0.1, bytes: 2 ** 22 };

type Findings = Pick<Capacity, 'nodes' | 'totals' | 'sizing' | 'measuredGrowth'>;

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
    ...gapWarnings(findings.nodes),
    ...intervalWarnings(findings),
    ...nodeCountWarnings(findings),
  ];
}

export function olderWarnings(older: Profile | undefined): Warning[] {
  return (older?.warnings ?? []).map(({ code, message }) => ({ code, message: `Older input: ${message}` }));
}

function filterWarnings({ scope, filteredOut }: Profile): Warning[] {
  if (!isFiltered(scope)) return [];
  const message = `A filter left out ${counted(filteredOut.keys, 'key')}, so this is the memory of the rest alone.`;
  return [{ code: 'filtered', message }];
}

function gapWarnings(nodes: readonly NodeCapacity[]): Warning[] {
  const gap = ({ reportedMemory, usedMemory }: NodeCapacity): number => (reportedMemory ?? 0) - usedMemory;
  const [worst, ...others] = nodes
    .filter((node) => gap(node) > Math.max(NOTABLE_GAP.bytes, NOTABLE_GAP.share * node.usedMemory))
    .sort((a, b) => gap(b) - gap(a));
  if (!worst) return [];
  const message =
    `${worst.address} reported ${formatBytes(gap(worst))} more used_memory than its keys explain` +
    `${others.length > 0 ? `, and ${counted(others.length, 'other primary', 'other primaries')} too much as well` : ''}. ` +
    'Buffers, scripts, indexes or another allocator may be the cause: see MEMORY STATS, and allow more headroom.';
  return [{ code: 'unexplained-memory', message }];
}

function intervalWarnings({ measuredGrowth }: Findings): Warning[] {
  if (!measuredGrowth || measuredGrowth.days >= WEEK_DAYS) return [];
  const message = 'Growth was measured over less than a week, so daily ups and downs may pass for a trend.';
  return [{ code: 'short-interval', message }];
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
