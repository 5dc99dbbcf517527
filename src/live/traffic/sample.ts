// What one node has done between two readings of its counters. These run from the server's start, so only their
// differences say anything about now.
import { ClusterError } from '../../model/errors.ts';
import { SLOT_COUNT } from '../../model/slots.ts';
import type { Activity, CommandTraffic } from '../../traffic/result.ts';
import { commandActivity, sumActivities } from '../../traffic/observation.ts';
import { type Connection, ErrorReply, fieldsOf, type Reply } from '../connection.ts';
import { type Info, parseInfo } from '../info.ts';

export interface InfoSample {
  /** In seconds, on this machine's clock. */
  at: number;
  info: Info;
  replyBytes: number;
  commands: Map<string, { calls: number; cpuMicroseconds: number }>;
}

export type SlotFigures = Map<number, { cpuMicroseconds: number; bytes: number }>;
/** Why a node gives no figures for its slots. */
export type NoSlotFigures = 'unsupported' | 'forbidden' | 'disabled';

export interface NodeWork extends Activity {
  cpuUse: number | null;
  misses: number;
  byCommand: CommandTraffic[];
}

/** What this program, replication, monitoring and idle clients send. It is no part of the application's load. */
const HOUSEKEEPING =
  /^(info|cluster|hotkeys|replconf|psync|ping|config|client|auth|hello|command|select|slowlog|latency)(\||$)/;

export async function sampleInfo(connection: Connection): Promise<InfoSample> {
  const reply = (await connection.call('INFO', 'all')) as Buffer;
  const lines = reply.toString().matchAll(/^cmdstat_([^:]+):calls=(\d+),usec=(\d+)/gm);
  return {
    at: performance.now() / 1000,
    info: parseInfo(reply),
    replyBytes: reply.length,
    commands: new Map(
      lines.map(([, name, calls, cpu]) => [
        name.toLowerCase(),
        { calls: Number(calls), cpuMicroseconds: Number(cpu) },
      ]),
    ),
  };
}

export async function sampleSlots(connection: Connection): Promise<SlotFigures | NoSlotFigures> {
  const [reply] = await connection.attempt([['CLUSTER', 'SLOT-STATS', 'SLOTSRANGE', 0, SLOT_COUNT - 1]]);
  if (reply instanceof ErrorReply) return reply.code === 'forbidden' ? 'forbidden' : 'unsupported';
  const figures: SlotFigures = new Map();
  for (const [slot, entry] of reply as [number, Reply][]) {
    const fields = fieldsOf(entry);
    const cpuMicroseconds = Number(fields['cpu-usec']);
    const bytes = Number(fields['network-bytes-in']) + Number(fields['network-bytes-out']);
    if (Number.isNaN(cpuMicroseconds + bytes)) return 'disabled';
    figures.set(slot, { cpuMicroseconds, bytes });
  }
  return figures;
}

export function workBetween(address: string, before: InfoSample, after: InfoSample): NodeWork {
  const rise = (...fields: string[]): number =>
    fields.reduce((total, field) => total + Number(after.info[field]) - Number(before.info[field]), 0);
  const wentBack = [...before.commands].some(
    ([name, { calls }]) => (after.commands.get(name)?.calls ?? 0) < calls,
  );
  if (wentBack || before.info.run_id !== after.info.run_id) throw countersReset(address);

  const byCommand = [...after.commands].flatMap(([name, now]) => {
    const { calls = 0, cpuMicroseconds = 0 } = before.commands.get(name) ?? {};
    if (now.calls === calls || HOUSEKEEPING.test(name)) return [];
    return [
      { ...commandActivity(name, now.calls - calls), cpuMicroseconds: now.cpuMicroseconds - cpuMicroseconds },
    ];
  });
  const thread = after.info.used_cpu_user_main_thread === undefined ? '' : '_main_thread';
  const cpuUse = rise(`used_cpu_user${thread}`, `used_cpu_sys${thread}`) / (after.at - before.at);
  return {
    ...sumActivities(byCommand, { commands: 0, reads: 0, writes: 0, cpuMicroseconds: 0, bytes: null }),
    // The first reply to INFO is sent after it has been counted.
    bytes: Math.max(rise('total_net_input_bytes', 'total_net_output_bytes') - before.replyBytes, 0) || 0,
    cpuUse: Number.isNaN(cpuUse) ? null : cpuUse,
    misses: rise('keyspace_misses'),
    byCommand,
  };
}

export function slotsBetween(address: string, before: SlotFigures, after: SlotFigures): SlotFigures {
  if (before.size !== after.size || after.keys().some((slot) => !before.has(slot))) throw slotsMoved();
  return new Map(
    after.entries().map(([slot, now]) => {
      const then = before.get(slot)!;
      if (now.cpuMicroseconds < then.cpuMicroseconds || now.bytes < then.bytes) throw countersReset(address);
      return [
        slot,
        { cpuMicroseconds: now.cpuMicroseconds - then.cpuMicroseconds, bytes: now.bytes - then.bytes },
      ];
    }),
  );
}

export function slotsMoved(): ClusterError {
  return new ClusterError(
    'slots-moved',
    'Slots changed owner during the window, so its figures would be wrong. Run again once the reshard or failover is over.',
  );
}

function countersReset(address: string): ClusterError {
  return new ClusterError(
    'counters-reset',
    `${address} restarted or had its statistics reset during the window. Run again.`,
  );
}
