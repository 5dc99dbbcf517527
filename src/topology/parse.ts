import { readSmallText } from '../io/small-text.ts';
import type { Listing } from './assemble.ts';
import { assemble } from './assemble.ts';
import { isBackup, readBackup } from './forms/backup.ts';
import { isCheckLine, readCheck } from './forms/check.ts';
import { isNodeLine, readNodes } from './forms/nodes.ts';
import { isShardsReply, readShards } from './forms/shards.ts';
import { isSlotsReply, readSlots } from './forms/slots.ts';
import { isTypedLine, readTyped } from './forms/typed.ts';
import type { LocatedText, Location } from './text.ts';
import { contentLines, isInteger, refuseServerError, replyValues, tooLarge, topologyError } from './text.ts';
import type { Topology } from './topology.ts';

const HOW_TO_SAVE = 'Save a topology with: redis-cli -h HOST -p PORT cluster nodes > nodes.txt';

/** Files that get mistaken for a topology, by how they begin. */
const LOOKALIKES: [RegExp, string][] = [
  [/^(?:REDIS|VALKEY)\d{3}/, 'an RDB snapshot'],
  [/^\{\s*"format":\s*"slotscope-profile"/, 'a saved profile'],
  [/^cluster_state:/, 'the output of CLUSTER INFO'],
  [/\0/, 'binary data or UTF-16 without a byte order mark'],
];

/** Reads a topology in any of the forms in forms/. `name` is for error messages. */
export function parseTopology(text: string, name = 'topology'): Topology {
  const [, lookalike] = LOOKALIKES.find(([start]) => start.test(text.slice(0, 1024))) ?? [];
  if (lookalike) throw notTopology({ file: name }, lookalike);
  const lines = contentLines(text, name);
  if (lines.length === 0) throw empty(name);
  return assemble(readListing(lines), name);
}

function readListing(lines: LocatedText[]): Listing {
  // A check reports nodes that it cannot reach, and carries on.
  if (lines.some(isCheckLine)) return readCheck(lines);
  refuseServerError(lines);
  if (lines.some(isNodeLine)) return readNodes(lines);
  if (isBackup(lines)) return readBackup(lines);
  const values = replyValues(lines);
  if (values.length === 0) throw empty(lines[0].file);
  if (isShardsReply(values)) return readShards(values);
  if (isSlotsReply(values)) return readSlots(values);
  if (isSlotStatsReply(values)) throw notTopology(lines[0], 'the output of CLUSTER SLOT-STATS');
  if (lines.some(isTypedLine)) return readTyped(lines);
  if (/ keys \| \d+ slots \| /.test(lines[0].text))
    throw notTopology(lines[0], 'the summary of --cluster info');
  throw topologyError(
    lines[0],
    `this is not a topology: expected the output of CLUSTER NODES, SLOTS or SHARDS, or lines like "name 0-5460". If it is a key dump, give it as an input instead. ${HOW_TO_SAVE}`,
  );
}

function notTopology(location: Location, what: string): Error {
  return topologyError(location, `this is ${what}, not a topology. ${HOW_TO_SAVE}`);
}

function empty(file: string): Error {
  return topologyError({ file }, `the topology is empty. ${HOW_TO_SAVE}`);
}

/** Reads a topology from a file, a pipe, or standard input for `-`. */
export async function readTopology(path: string): Promise<Topology> {
  const { text, name } = await readSmallText(path, tooLarge);
  return parseTopology(text, name);
}

function isSlotStatsReply([slot, metric]: LocatedText[]): boolean {
  return isInteger(slot) && /^(key-count|cpu-usec|network-bytes-(in|out))$/.test(metric?.text);
}
