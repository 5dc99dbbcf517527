// Which files of a folder are read.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileError, InputError } from '../model/errors.ts';
import { RDB_NAME } from '../formats/foreign.ts';
import type { Layout } from '../formats/layout.ts';
import { openInput } from '../formats/open.ts';
import type { FormatOptions } from '../formats/options.ts';

const BESIDE_SNAPSHOTS = 'the folder holds RDB files, and only those are read';

export interface InputList {
  names: string[];
  skipped: { name: string; reason: string }[];
  /** The `nodes.json` of a folder made by `redis-cli --cluster backup`. */
  topologyPath?: string;
  /** Known to hold every shard. */
  wholeCluster: boolean;
}

interface Entry {
  name: string;
  kind: 'snapshot' | 'dump' | 'other';
  /** Why it is skipped, if it is. */
  reason: string;
  /** Set for what should have been a dump: leaving it out would make the totals short. */
  fault?: InputError;
}

export async function listFolder(folder: string, options: FormatOptions): Promise<InputList> {
  const entries: Entry[] = [];
  for (const name of readFolder(folder)) entries.push(await examine(name, options));
  const wanted = entries.some(({ kind }) => kind === 'snapshot') ? 'snapshot' : 'dump';
  const chosen = entries.filter(({ kind }) => kind === wanted);
  for (const { fault } of chosen) if (fault) throw fault;
  const names = chosen.map(({ name }) => name);
  if (names.length === 0) {
    throw new InputError(
      'empty-folder',
      `${folder}: this folder holds no RDB file, profile or table with a known header. A bare key list must be named, as must a folder inside this one.`,
    );
  }
  for (const name of names) refuseLaterCommands(name, entries);
  const topologyPath = entries.find(
    ({ name, kind }) => kind === 'other' && basename(name) === 'nodes.json',
  )?.name;
  const skipped = entries
    .filter(({ kind, name }) => kind !== wanted && name !== topologyPath)
    .map(({ name, reason }) => ({ name, reason }));
  const missing = topologyPath && wanted === 'snapshot' ? missingSnapshots(topologyPath, names) : undefined;
  for (const name of missing ?? []) {
    skipped.push({
      name: join(folder, name),
      reason:
        'it is missing from the backup, though nodes.json gives its primary slots, so the totals are short',
    });
  }
  return { names, skipped, topologyPath, wholeCluster: missing?.length === 0 };
}

function readFolder(folder: string): string[] {
  try {
    return readdirSync(folder)
      .sort()
      .map((name) => join(folder, name));
  } catch (error) {
    throw fileError(folder, error);
  }
}

async function examine(name: string, options: FormatOptions): Promise<Entry> {
  const other = (reason: string): Entry => ({ name, kind: 'other', reason });
  if (basename(name).startsWith('.')) return other('a hidden file');
  if (/^temp-.*\.(rdb|aof)$/.test(basename(name)))
    return other('a snapshot that the server has not finished');
  try {
    const stats = statSync(name);
    if (!stats.isFile()) return other(stats.isDirectory() ? 'a folder' : 'not a regular file');
    // A format flag says how to read the dumps, and must not make one of every file beside them.
    const input = await openInput(name, { ...options, inputFormat: undefined, header: undefined });
    await input.close();
    return { name, ...classify(input.layout) };
  } catch (error) {
    const fault = fileError(name, error);
    if (!(fault instanceof InputError) || fault.code === 'bad-option') throw fault;
    if (RDB_NAME.test(name)) return { name, kind: 'snapshot', reason: '', fault };
    const isDump = fault.code !== 'not-a-dump' && /\.([ct]sv|gz|zst)$/i.test(name);
    if (isDump) return { name, kind: 'dump', reason: BESIDE_SNAPSHOTS, fault };
    return other(fault.code === 'file-access' ? 'it cannot be opened' : 'not a key dump');
  }
}

function classify(layout: Layout): Omit<Entry, 'name'> {
  if (layout.kind === 'snapshot') return { kind: 'snapshot', reason: '' };
  if (layout.kind === 'profile' || (layout.kind === 'table' && layout.header)) {
    return { kind: 'dump', reason: BESIDE_SNAPSHOTS };
  }
  return { kind: 'other', reason: 'no known header; name the file to have it read' };
}

/** Since Redis 7 an append-only folder holds a base snapshot, and all that happened since in other files. */
function refuseLaterCommands(name: string, entries: Entry[]): void {
  const stem = /^(.*)\.\d+\.base\.(rdb|aof)$/.exec(name)?.[1];
  const later =
    stem &&
    entries.find(
      (entry) =>
        entry.name.startsWith(`${stem}.`) &&
        entry.name.endsWith('.incr.aof') &&
        statSync(entry.name).size > 0,
    );
  if (!later) return;
  throw new InputError(
    'aof-commands',
    `${later.name}: this AOF holds commands that came after the snapshot and would change the answer. Run BGSAVE and give that RDB file, or name ${name} to analyze the older state.`,
  );
}

interface BackupNode {
  name: string;
  host: string;
  port: number;
  replicate: string | null;
  slots: unknown[];
}

/** The files that `--cluster backup` would have written but are not there; undefined if that cannot be told. */
function missingSnapshots(topologyPath: string, names: string[]): string[] | undefined {
  try {
    const nodes = JSON.parse(new TextDecoder().decode(readFileSync(topologyPath))) as BackupNode[];
    const owners = nodes.filter((node) => !node.replicate && node.slots.length > 0);
    const isSaved = (id: string): boolean => names.some((name) => basename(name).includes(id));
    // A replica's snapshot stands in for its primary's.
    const missing = owners.filter(
      ({ name }) => !nodes.some((node) => [node.name, node.replicate].includes(name) && isSaved(node.name)),
    );
    const areRenamed = names.length >= owners.length && !nodes.some(({ name }) => isSaved(name));
    return areRenamed
      ? undefined
      : missing.map(({ host, port, name }) => `redis-node-${host}-${port}-${name}.rdb`);
  } catch {
    // Whoever reads it as the topology says what is wrong with it.
    return undefined;
  }
}
