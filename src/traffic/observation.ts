// What a running cluster or a set of logs has shown, before it is ranked.
import type { Warning } from '../model/errors.ts';
import type { Name } from '../model/name.ts';
import { commandSpecs } from '../servers/commands.ts';
import type { Activity, CommandTraffic, HotKey, NodeTraffic, TrafficReport } from './result.ts';

export type ObservedKey = Name & Omit<HotKey, 'key' | 'keyHex' | 'keyLength' | 'owner'>;
export type ObservedTag = Name & { slot: number; shareOfSlot: number };
export type ObservedNode = Activity & Pick<NodeTraffic, 'cpuUse' | 'replicas'>;

export interface Observation extends Pick<TrafficReport, 'source' | 'seconds' | 'measure' | 'totals'> {
  slots: Partial<Record<keyof TrafficReport['slots'], Float64Array>>;
  /** By id. Without them, a primary has the traffic of its slots. */
  nodes?: Map<string, ObservedNode>;
  keys: ObservedKey[];
  tags: ObservedTag[];
  commands: CommandTraffic[];
  warnings: Warning[];
}

export const UNKNOWN_ACTIVITY: Activity = {
  commands: null,
  reads: null,
  writes: null,
  cpuMicroseconds: null,
  bytes: null,
};

/** A key or a tag is named as a slot's busy one from this share of it. */
export const MOST_OF_SLOT = 0.5;

/** A command's calls, as reads, as writes or as neither. */
export function commandActivity(command: string, calls: number): CommandTraffic {
  const access = commandSpecs().get(command)?.access;
  return {
    command,
    ...UNKNOWN_ACTIVITY,
    commands: calls,
    reads: access === 'read' ? calls : 0,
    writes: access === 'write' ? calls : 0,
  };
}

/** A figure that is null in `none` is unknown in the sum. */
export function sumActivities(activities: readonly Activity[], none: Activity): Activity {
  const sum = (figure: keyof Activity): number | null =>
    none[figure] === null ? null : activities.reduce((total, activity) => total + activity[figure]!, 0);
  return {
    commands: sum('commands'),
    reads: sum('reads'),
    writes: sum('writes'),
    cpuMicroseconds: sum('cpuMicroseconds'),
    bytes: sum('bytes'),
  };
}
