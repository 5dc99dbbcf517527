// Which files the arguments stand for, and which files of a folder are read.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isFolder, isUrl, listFolder, refuseRepeats } from '../io/paths.ts';
import { fileError, InputError } from '../model/errors.ts';
import { RDB_NAME } from './foreign.ts';
import { FORMATS, openInput } from './index.ts';
import type { FormatOptions } from './options.ts';

const BESIDE_SNAPSHOTS = 'the folder holds RDB files, and only those are read';

export interface InputList {
  names: string[];
  skipped: { name: string; reason: string }[];
  /** The `nodes.json` of a folder made by `redis-cli --cluster backup`. */
  topologyPath?: string;
  /** Known to hold every shard. */
  wholeCluster: boolean;
}

interface FolderFile {
  name: string;
  kind: 'snapshot' | 'dump' | 'other';
  /** Why it is skipped, if it is. */
  reason: string;
  /** Set for what should have been a dump: leaving it out would make the totals short. */
  fault?: InputError;
}

/** The files that the arguments stand for: folders are opened up, and nothing may come twice. */
export async function listInputs(names: string[], options: FormatOptions = {}): Promise<InputList> {
  const lists: InputList[] = [];
  for (const name of names) {
    if (isUrl(name) && !existsSync(name)) {
      throw new InputError(
        'file-access',
        'An input is a file or a folder, not a URL. For a running cluster, save its keys with slotscope collect.',
      );
    }
    lists.push(
      isFolder(name) ? await chooseFiles(name, options) : { names: [name], skipped: [], wholeCluster: false },
    );
  }
  const files = lists.flatMap((list) => list.names);
  refuseRepeats(files);
  const backups = lists.filter((list) => list.topologyPath !== undefined);
  return {
    names: files,
    skipped: lists.flatMap((list) => list.skipped).filter(({ name }) => !files.includes(name)),
    // Backups of two clusters have no topology in common.
    topologyPath: backups.length === 1 ? backups[0].topologyPath : undefined,
    wholeCluster: lists.length > 0 && lists.every((list) => list.wholeCluster),
  };
}

async function chooseFiles(folder: string, options: FormatOptions): Promise<InputList> {
  const files: FolderFile[] = [];
  for (const name of listFolder(folder)) files.push(await examine(name, options));
  const wanted = files.some(({ kind }) => kind === 'snapshot') ? 'snapshot' : 'dump';
  const chosen = files.filter(({ kind }) => kind === wanted);
  for (const { fault } of chosen) if (fault) throw fault;
  const names = chosen.map(({ name }) => name);
  if (names.length === 0) {
    throw new InputError(
      'empty-folder',
      `${folder}: this folder holds no RDB file, profile or table with a known header. A bare key list must be named, as must a folder inside this one.`,
    );
  }
  for (const name of names) refuseLaterCommands(name, files);
  const topologyPath = files.find(
    ({ name, kind }) => kind === 'other' && basename(name) === 'nodes.json',
  )?.name;
  const skipped = files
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

async function examine(name: string, options: FormatOptions): Promise<FolderFile> {
  const other = (reason: string): FolderFile => ({ name, kind: 'other', reason });
  if (basename(name).startsWith('.')) return other('a hidden file');
  if (/^temp-.*\.(rdb|aof)$/.test(basename(name)))
    return other('a snapshot that the server has not finished');
  try {
    const stats = statSync(name);
    if (!stats.isFile()) return other(stats.isDirectory() ? 'a folder' : 'not a regular file');
    // A format flag says how to read the dumps, and must not make one of every file beside them.
    await using input = await openInput(name, { ...options, inputFormat: undefined, header: undefined });
    const { dialect } = input;
    if (dialect.kind === 'rdb') return { name, kind: 'snapshot', reason: '' };
    if (FORMATS[dialect.kind].countsInFolder?.(dialect))
      return { name, kind: 'dump', reason: BESIDE_SNAPSHOTS };
    return other('no known header; name the file to have it read');
  } catch (error) {
    const fault = fileError(name, error);
    if (!(fault instanceof InputError) || fault.code === 'bad-option') throw fault;
    if (RDB_NAME.test(name)) return { name, kind: 'snapshot', reason: '', fault };
    const isDump = fault.code !== 'not-a-dump' && /\.([ct]sv|gz|zst)$/i.test(name);
    if (isDump) return { name, kind: 'dump', reason: BESIDE_SNAPSHOTS, fault };
    return other(fault.code === 'file-access' ? 'it cannot be opened' : 'not a key dump');
  }
}

/** Since Redis 7 an append-only folder holds a base snapshot, and all that happened since in other files. */
function refuseLaterCommands(name: string, files: FolderFile[]): void {
  const stem = /^(.*)\.\d+\.base\.(rdb|aof)$/.exec(name)?.[1];
  const later =
    stem &&
    files.find(
      (file) =>
        file.name.startsWith(`${stem}.`) && file.name.endsWith('.incr.aof') && statSync(file.name).size > 0,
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
