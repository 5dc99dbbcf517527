// What differs when a plan balances traffic. Its loads are totals over a window that `traffic` measured.
import { InputError, type Warning } from '../model/errors.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import type { Topology } from '../topology/topology.ts';
import { missingLogWarnings } from '../traffic/from-logs.ts';
import type { BusyName, TrafficFigure } from '../traffic/result.ts';
import type { SavedTraffic } from '../traffic/saved.ts';
import { WORTHWHILE_GAIN } from '../traffic/verdict.ts';
import type { Change, Metric, Plan } from './result.ts';

const FIGURES: Partial<Record<Metric, TrafficFigure>> = {
  cpu: 'cpuMicroseconds',
  network: 'bytes',
  commands: 'commands',
};

/** A gain is too dear if the part of the data that moves is this many times as large. */
const MOST_MOVED_PER_GAIN = 2;

export function defaultTrafficMetric({ source }: SavedTraffic): Metric {
  return source === 'log' ? 'commands' : 'cpu';
}

export function isIdle(traffic: SavedTraffic | undefined): boolean {
  return traffic?.verdict.kind === 'idle';
}

/** Undefined for a plan by bytes or keys. What an idle cluster shows is noise, and counts as nothing. */
export function trafficLoads(by: Metric, traffic: SavedTraffic | undefined): Float64Array | undefined {
  const figure = FIGURES[by];
  if (!figure) {
    if (!traffic) return undefined;
    throw new InputError('bad-option', `--by ${by} does not use --traffic. Leave one of them out.`);
  }
  if (!traffic) {
    throw new InputError(
      'no-traffic',
      `--by ${by} needs the traffic of a window of time. Measure it with: slotscope traffic URL-OR-LOGS --out traffic.json, and give --traffic traffic.json.`,
    );
  }
  const loads = traffic.slots[figure];
  if (loads) return isIdle(traffic) ? new Float64Array(SLOT_COUNT) : Float64Array.from(loads);
  const cause =
    traffic.source === 'log'
      ? 'A MONITOR log has no CPU times. Use --by commands, or measure the running cluster.'
      : traffic.slots.bytes
        ? 'A running cluster does not count the commands of each slot. Use --by cpu, or measure from MONITOR logs.'
        : `The traffic report has no figures for slots. ${traffic.warnings.find(({ code }) => code === 'no-slot-figures')?.message ?? ''}`;
  throw new InputError('no-traffic', cause.trim());
}

export function trafficWarnings(traffic: SavedTraffic, by: Metric, topology: Topology): Warning[] {
  if (traffic.source === 'cluster') return [];
  const message = 'A MONITOR log has no replies, so this balances only the bytes of requests.';
  return [
    ...traffic.warnings.filter(({ code }) => code === 'uneven-logs' || code === 'unknown-commands'),
    ...missingLogWarnings(traffic, topology),
    ...(by === 'network' ? [{ code: 'requests-only', message }] : []),
  ];
}

/** The name that takes most of a slot's CPU time or commands. Its bytes may go to another key. */
export function busiestIn(
  traffic: SavedTraffic,
  by: Metric,
  slot: number,
  hidesNames: boolean,
): BusyName | null {
  if (by === 'network' || (hidesNames && !traffic.redacted)) return null;
  return traffic.hotSlots.find((hot) => hot.slot === slot)?.busiest ?? null;
}

/** Null unless the moves are made for the sake of traffic alone, and not to drain a node or to fit in memory. */
export function weighGain({ traffic, nodes, moved, totals, imbalance }: Change): Plan['gain'] {
  const mustMove = nodes.some(
    ({ before, after, maxmemory }) =>
      (before.slots > 0 && after.slots === 0) || (before.memory ?? 0) > (maxmemory ?? Infinity),
  );
  if (!traffic || moved.slots === 0 || mustMove) return null;
  const relief = Math.max(1 - imbalance.after / imbalance.before, 0);
  const movedShare = (totals.bytes ? moved.bytes! / totals.bytes : moved.keys / totals.keys) || 0;
  return {
    relief,
    movedShare,
    worthwhile: relief >= WORTHWHILE_GAIN && movedShare <= MOST_MOVED_PER_GAIN * relief,
  };
}
