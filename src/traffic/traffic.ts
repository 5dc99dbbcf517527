// Which node, slot and key is busy.
//
// A running cluster (src/live/traffic/) and MONITOR logs (from-logs.ts) each give an Observation. This file ranks
// it against a topology, and verdict.ts says whether moving slots can help. Only logs tell what would fail in a
// cluster (readiness.ts). saved.ts opens the result again for a plan.
import { compareNames, nameFields } from '../model/name.ts';
import { sumOver } from '../model/slots.ts';
import { commandSpecs } from '../servers/commands.ts';
import { slotOwners, type Topology } from '../topology/topology.ts';
import type { Observation, ObservedKey, ObservedTag } from './observation.ts';
import { MOST_OF_SLOT, UNKNOWN_ACTIVITY } from './observation.ts';
import type { Activity, BusyName, HotSlot, NodeTraffic, TrafficReport } from './result.ts';
import { TRAFFIC_FORMAT, TRAFFIC_VERSION } from './result.ts';
import { judgeTraffic } from './verdict.ts';

export const DEFAULT_TOP = 20;

export function rankTraffic(
  observed: Observation,
  topology: Topology | undefined,
  top: number,
): TrafficReport {
  const { source, seconds, measure, totals, slots } = observed;
  const owners = topology && slotOwners(topology);
  const ownerOf = (slot: number): string | null => topology?.primaries[owners![slot]]?.id ?? null;
  const loads = slots[measure] ?? new Float64Array();
  const total = loads.reduce((sum, load) => sum + load, 0);
  const weight = (key: ObservedKey): number =>
    key[measure] ?? (key.shareOfSlot ?? 0) * (loads[key.slot] ?? 0);
  const keys = observed.keys.toSorted((a, b) => weight(b) - weight(a) || compareNames(a, b));

  const ranked = [...loads.keys()].filter((slot) => loads[slot] > 0).sort((a, b) => loads[b] - loads[a]);
  const hotSlots = ranked.slice(0, Math.max(top, 1)).map((slot): HotSlot => ({
    slot,
    owner: ownerOf(slot),
    ...activityOf(slots, (perSlot) => perSlot[slot]),
    share: loads[slot] / total,
    busiest: busiestIn(slot, keys, observed.tags),
  }));
  const nodes = topology ? nodeTraffic(observed, topology) : [];
  const commands = observed.commands.toSorted(
    (a, b) => b[measure]! - a[measure]! || (a.command < b.command ? -1 : 1),
  );
  const listOf = (perSlot?: Float64Array): number[] | null => (perSlot ? [...perSlot] : null);
  return {
    kind: 'traffic',
    format: TRAFFIC_FORMAT,
    version: TRAFFIC_VERSION,
    source,
    seconds,
    measure,
    redacted: false,
    verdict: judgeTraffic(
      observed,
      nodes,
      hotSlots[0],
      ranked.map((slot) => loads[slot] / total),
    ),
    totals,
    nodes,
    hotSlots: hotSlots.slice(0, top),
    hotKeys: keys.slice(0, top).map(({ name, nameLength, slot, ...figures }) => ({
      ...nameFields('key', { name, nameLength }),
      slot,
      owner: ownerOf(slot),
      ...figures,
    })),
    prefixes: [],
    commands: commands.slice(0, top),
    unknownCommands: commands.filter(({ command }) => !commandSpecs().has(command)),
    crossSlot: { commands: null, groups: [] },
    undeclaredKeys: { commands: null, groups: [] },
    otherDatabases: [],
    limitedCommands: [],
    logs: [],
    slots: {
      commands: listOf(slots.commands),
      writes: listOf(slots.writes),
      cpuMicroseconds: listOf(slots.cpuMicroseconds),
      bytes: listOf(slots.bytes),
    },
    warnings: observed.warnings,
  };
}

function activityOf(slots: Observation['slots'], pick: (perSlot: Float64Array) => number): Activity {
  const [commands, writes, cpuMicroseconds, bytes] = [
    slots.commands,
    slots.writes,
    slots.cpuMicroseconds,
    slots.bytes,
  ].map((perSlot) => (perSlot ? pick(perSlot) : null));
  return { commands, reads: commands === null ? null : commands - writes!, writes, cpuMicroseconds, bytes };
}

/** The keys are ranked. */
function busiestIn(slot: number, keys: ObservedKey[], tags: ObservedTag[]): BusyName | null {
  const fills = (name: ObservedKey | ObservedTag): boolean =>
    name.slot === slot && (name.shareOfSlot ?? 0) > MOST_OF_SLOT;
  const [key, tag] = [keys.find(fills), tags.find(fills)];
  if (key) return { kind: 'key', ...nameFields('key', key), shareOfSlot: key.shareOfSlot! };
  return tag ? { kind: 'tag', ...nameFields('tag', tag), shareOfSlot: tag.shareOfSlot } : null;
}

function nodeTraffic(
  { nodes, slots: perSlot, measure }: Observation,
  { primaries }: Topology,
): NodeTraffic[] {
  const measured = primaries.map(({ id, address, slots }) => {
    const figures = nodes
      ? (nodes.get(id) ?? { ...UNKNOWN_ACTIVITY, cpuUse: null, replicas: [] })
      : { ...activityOf(perSlot, (figure) => sumOver(figure, slots)), cpuUse: null, replicas: [] };
    return { id, address, slots, ...figures };
  });
  const owners = measured.filter(({ slots }) => slots.length > 0);
  const fairShare = owners.reduce((total, node) => total + (node[measure] ?? 0), 0) / owners.length;
  return measured.map((node) => ({
    ...node,
    ratio: node.slots.length > 0 && fairShare > 0 ? (node[measure] ?? 0) / fairShare : null,
  }));
}
