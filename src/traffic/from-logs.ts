// The report on MONITOR logs. They are taken to cover one stretch of time, so their counts compare as they are.
import { KeyKind } from '../model/encodings.ts';
import type { Warning } from '../model/errors.ts';
import { compareNames, nameFields, toBytes } from '../model/name.ts';
import { counted, formatCount } from '../model/quantities.ts';
import { sumOver } from '../model/slots.ts';
import { leavesOf, type Prefix, prefixTree } from '../profile/prefix-tree.ts';
import type { Scope } from '../profile/scope.ts';
import { loadOf, sumUsages } from '../profile/usage.ts';
import type { Topology } from '../topology/topology.ts';
import type { Log, LogCounts } from './log-counts.ts';
import { commandActivity, type Observation, sumActivities } from './observation.ts';
import { judgeReadiness } from './readiness.ts';
import type { Activity, PrefixTraffic, TrafficReport } from './result.ts';
import type { SavedTraffic } from './saved.ts';
import { rankTraffic } from './traffic.ts';

/** Logs of different servers are remarked on if one is shorter than this part of another. */
const LIKE_LENGTH = 0.75;
/** With fewer commands, a log that looks short may only be quiet. */
const TELLING_COMMANDS = 1000;
/** With fewer slots in use than this for each primary, one may have none of them by chance. */
const TELLING_SLOTS = 10;
const NAMED_IN_WARNING = 5;

export function trafficOfLogs(
  counts: LogCounts,
  topology: Topology | undefined,
  scope: Scope,
  top: number,
): TrafficReport {
  const tree = prefixTree([{ prefixes: counts.prefixes, scope }]);
  const report = rankTraffic(observe(counts), topology, top);
  return {
    ...report,
    prefixes: leavesOf(tree)
      .sort((a, b) => b.loads[0].keys - a.loads[0].keys || compareNames(a, b))
      .slice(0, top)
      .map(prefixTraffic),
    ...judgeReadiness(counts, tree, scope, top),
    logs: counts.logs.map((log) => ({ name: log.name, commands: log.commands, seconds: secondsOf([log]) })),
    warnings: [
      ...report.warnings,
      ...unknownWarnings(report),
      ...lengthWarnings(counts.logs),
      ...(topology ? missingLogWarnings(report, topology) : []),
    ],
  };
}

function observe({ slots, keys, tags, commands, logs, warnings }: LogCounts): Observation {
  const rows = [...commands].map(([name, { calls, bytes }]) => ({
    ...commandActivity(toBytes(name).toString(), calls),
    bytes,
  }));
  return {
    source: 'log',
    seconds: Math.max(...byServer(logs).map(secondsOf)) || null,
    measure: 'commands',
    totals: sumActivities(rows, activity(0, 0, 0)),
    slots,
    // A key whose count is within its own error is not known to be among the busiest.
    keys: keys.entries
      .filter((key) => key.keys > key.missed.keys)
      .map(({ name, nameLength, slot, keys: uses, marked = 0, bytes, missed }) => ({
        name,
        nameLength,
        slot,
        ...activity(uses, marked, bytes),
        shareOfSlot: uses / slots.commands[slot],
        evidence: 'log',
        ...(missed.keys > 0 &&
          uses < slots.commands[slot] && {
            missedCommands: Math.min(missed.keys, slots.commands[slot] - uses),
          }),
      })),
    tags: tags.entries.map((tag) => ({ ...tag, shareOfSlot: tag.keys / slots.uses[tag.slot] })),
    commands: rows,
    warnings,
  };
}

function activity(commands: number, writes: number, bytes: number): Activity {
  return { commands, reads: commands - writes, writes, cpuMicroseconds: null, bytes };
}

function prefixTraffic(prefix: Prefix): PrefixTraffic {
  const [{ keys, bytes }] = prefix.loads;
  const writes = loadOf(sumUsages(prefix.usages[0]), (kind) => (kind & KeyKind.TYPE_MASK) !== 0);
  return { ...nameFields('prefix', prefix), ...activity(keys, writes.keys, bytes) };
}

function byServer(logs: Log[]): Log[][] {
  return [...Map.groupBy(logs, ({ server }) => server).values()];
}

/** The time that any of them covers, to the microsecond. */
function secondsOf(logs: Log[]): number {
  let [seconds, reached] = [0, 0];
  for (const [from, to] of logs.flatMap(({ span }) => (span ? [span] : [])).sort((a, b) => a[0] - b[0])) {
    seconds += Math.max(to - Math.max(from, reached), 0);
    reached = Math.max(reached, to);
  }
  return Number(seconds.toFixed(6));
}

function firstNames(names: string[]): string {
  const more = names.length - NAMED_IN_WARNING;
  return names.slice(0, NAMED_IN_WARNING).join(', ') + (more > 0 ? ` and ${formatCount(more)} more` : '');
}

function unknownWarnings({ unknownCommands }: TrafficReport): Warning[] {
  const calls = unknownCommands.reduce((total, { commands }) => total + commands!, 0);
  const message = `The keys of ${counted(calls, 'unknown command')} are not known, so they count in no slot and were not checked for CROSSSLOT. The report lists them.`;
  return calls > 0 ? [{ code: 'unknown-commands', message }] : [];
}

function lengthWarnings(logs: Log[]): Warning[] {
  const busy = byServer(logs).filter((same) => same.some(({ commands }) => commands >= TELLING_COMMANDS));
  const longest = Math.max(...busy.map(secondsOf));
  const short = busy.filter((same) => secondsOf(same) < LIKE_LENGTH * longest).map(([{ name }]) => name);
  const message = `Some logs cover less time than the rest (${firstNames(short)}). If they were stopped sooner, their nodes are busier than they seem. Record every node for the same time.`;
  return short.length > 0 ? [{ code: 'uneven-logs', message }] : [];
}

/** One node's log, set against its cluster, would make that node look like the only busy one. */
export function missingLogWarnings({ logs, slots }: SavedTraffic, { primaries }: Topology): Warning[] {
  const owners = primaries.filter((primary) => primary.slots.length > 0);
  const silent = owners
    .filter((primary) => sumOver(slots.commands!, primary.slots) === 0)
    .map(({ address }) => address);
  const usedSlots = slots.commands!.filter((commands) => commands > 0).length;
  const message = `No command in the logs is for ${firstNames(silent)}. MONITOR shows one node only, so give a log for each primary.`;
  return silent.length > 0 && logs.length < owners.length && usedSlots > TELLING_SLOTS * owners.length
    ? [{ code: 'missing-logs', message }]
    : [];
}
