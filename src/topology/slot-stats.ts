// CLUSTER SLOT-STATS: a slot, then the names and values of its metrics.
import { InputError } from '../model/errors.ts';
import { counted } from '../model/quantities.ts';
import { SLOT_COUNT, slotsIn } from '../model/slots.ts';
import type { Traffic } from '../profile/profile.ts';
import { readSlot } from './assemble.ts';
import type { LocatedText } from './text.ts';
import {
  contentLines,
  damaged,
  topologyError,
  isInteger,
  quoted,
  refuseServerError,
  replyValues,
} from './text.ts';
import type { Topology } from './topology.ts';

interface SlotFigures {
  slot: number;
  location: LocatedText;
  metrics: Map<string, number>;
}

const HOW_TO_SAVE = 'Save CLUSTER SLOT-STATS SLOTSRANGE 0 16383 from every primary.';
const METRICS = ['cpu-usec', 'network-bytes-in', 'network-bytes-out'];

export function isSlotStatsReply([slot, metric]: LocatedText[]): boolean {
  return isInteger(slot) && ['key-count', ...METRICS].includes(metric?.text);
}

/**
 * Joins the saved outputs of several primaries. With a topology, every slot that it assigns must be there.
 */
export function joinSlotStats(files: { text: string; name: string }[], topology?: Topology): Traffic {
  const traffic = {
    cpuMicroseconds: new Float64Array(SLOT_COUNT),
    networkBytes: new Float64Array(SLOT_COUNT),
  };
  const seen = new Set<number>();
  for (const { text, name } of files) {
    for (const { slot, location, metrics } of readEntries(text, name)) {
      if (seen.has(slot)) {
        throw topologyError(
          location,
          `slot ${slot} has figures already. Give one output for each primary, and none from replicas.`,
        );
      }
      seen.add(slot);
      const [cpu, received, sent] = METRICS.map((metric) => metrics.get(metric));
      if (cpu === undefined || received === undefined || sent === undefined) {
        throw topologyError(
          location,
          `slot ${slot} lacks CPU or network figures. Set cluster-slot-stats-enabled to yes, let traffic run, and save the whole output again.`,
        );
      }
      traffic.cpuMicroseconds[slot] = cpu;
      traffic.networkBytes[slot] = received + sent;
    }
  }
  if (seen.size === 0)
    throw topologyError(
      { file: files.map(({ name }) => name).join(', ') },
      `this holds no figures. ${HOW_TO_SAVE}`,
    );
  if (topology) requireOwnedSlots(seen, topology);
  return traffic;
}

function readEntries(text: string, file: string): SlotFigures[] {
  const lines = contentLines(text, file).filter((line) => !line.text.startsWith('>>> Calling'));
  refuseServerError(lines);
  const values = lines.length > 0 ? replyValues(lines) : [];
  // A primary without slots gives an empty reply.
  if (values.length > 0 && !isSlotStatsReply(values)) {
    throw topologyError(values[0], `this is not the output of CLUSTER SLOT-STATS. ${HOW_TO_SAVE}`);
  }
  const entries: SlotFigures[] = [];
  for (let at = 0; at < values.length; at++) {
    const location = values[at];
    if (isInteger(location))
      entries.push({ slot: readSlot(location.text, location), location, metrics: new Map() });
    else if (isInteger(values[++at])) entries.at(-1)?.metrics.set(location.text, Number(values[at].text));
    else throw damaged(location, `${quoted(location.text)} has no number after it`);
  }
  return entries;
}

function requireOwnedSlots(seen: Set<number>, { primaries }: Topology): void {
  for (const { address, slots } of primaries) {
    const missing = slotsIn(slots).filter((slot) => !seen.has(slot));
    if (missing.length === 0) continue;
    throw new InputError(
      'partial-slot-stats',
      `The SLOT-STATS output lacks ${counted(missing.length, 'slot')} of ${address}, which would count as idle. ${HOW_TO_SAVE}`,
    );
  }
}
