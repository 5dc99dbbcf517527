import type { Traffic } from '../model/profile.js';
import { parseTopology } from '../topology/parse.js';
import { readSavedOutput } from '../topology/read.js';
import { joinSlotStats } from '../topology/slot-stats.js';
import type { Topology } from '../topology/topology.js';

export type { Traffic } from '../model/profile.js';
export { evenTopology } from '../topology/even.js';
export { formatTopology } from '../topology/forms/nodes.js';
export { parseTopology } from '../topology/parse.js';
export type { ClusterNode, Migration, Primary, Topology } from '../topology/topology.js';

/** Reads a topology from a file, a pipe, or standard input for `-`. */
export async function readTopology(path: string): Promise<Topology> {
  const { text, name } = await readSavedOutput(path);
  return parseTopology(text, name);
}

/**
 * Reads the `CLUSTER SLOT-STATS` output of one primary, or of several one after another.
 * With a topology, output that lacks an owned slot is refused; without one, such a slot counts as idle.
 */
export function parseSlotStats(text: string, topology?: Topology): Traffic {
  return joinSlotStats([{ text, name: 'slot statistics' }], topology);
}

/** As `parseSlotStats`, from files. */
export async function readSlotStats(paths: string[], topology?: Topology): Promise<Traffic> {
  const files = [];
  for (const path of paths) files.push(await readSavedOutput(path));
  return joinSlotStats(files, topology);
}
