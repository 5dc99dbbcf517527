import type { Traffic } from '../../profile/profile.ts';
import { SLOT_COUNT } from '../../model/slots.ts';
import type { Warning } from '../../model/errors.ts';
import type { Connection, Reply } from '../connection.ts';
import { fieldsOf, ErrorReply } from '../connection.ts';
import { unavailable } from './reader.ts';

/** From every primary or not at all: slots without figures would count as idle. */
export async function readTraffic(
  primaries: Connection[],
): Promise<{ traffic?: Traffic; warnings: Warning[] }> {
  const traffic = {
    cpuMicroseconds: new Float64Array(SLOT_COUNT),
    networkBytes: new Float64Array(SLOT_COUNT),
  };
  const lacking: string[] = [];
  for (const connection of primaries) {
    const [reply] = await connection.attempt([['CLUSTER', 'SLOT-STATS', 'SLOTSRANGE', 0, SLOT_COUNT - 1]]);
    if (reply instanceof ErrorReply && reply.code === 'forbidden') {
      return { warnings: [unavailable(['CLUSTER SLOT-STATS'], 'the profile has no CPU or network figures')] };
    }
    if (reply instanceof ErrorReply || !record(reply as [number, Reply][], traffic))
      lacking.push(connection.address);
  }
  if (primaries.length > 0 && lacking.length === 0) return { traffic, warnings: [] };
  const message = `${lacking[0]} keeps no CPU or network figures for its slots, so the profile has none. Set cluster-slot-stats-enabled to yes on every primary.`;
  return { warnings: lacking.length < primaries.length ? [{ code: 'partial-traffic', message }] : [] };
}

function record(entries: [number, Reply][], { cpuMicroseconds, networkBytes }: Traffic): boolean {
  for (const [slot, reply] of entries) {
    const metrics = fieldsOf(reply);
    cpuMicroseconds[slot] = Number(metrics['cpu-usec']);
    networkBytes[slot] = Number(metrics['network-bytes-in']) + Number(metrics['network-bytes-out']);
    if (Number.isNaN(cpuMicroseconds[slot] + networkBytes[slot])) return false;
  }
  return true;
}
