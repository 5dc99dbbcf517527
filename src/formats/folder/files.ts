// What each file of a folder is, judged by its first bytes.
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { listFolder } from '../../io/paths.ts';
import { fileError, InputError } from '../../model/errors.ts';
import { keepHeapSmall } from '../../scan/heap.ts';
import { RDB_NAME } from '../foreign.ts';
import { FORMATS, openInput } from '../index.ts';
import type { FormatOptions } from '../options.ts';

export interface Skipped {
  name: string;
  reason: string;
}

export interface FolderFile extends Skipped {
  kind: 'snapshot' | 'dump' | 'folder' | 'other';
  /** Unix milliseconds, in whole seconds, where a snapshot gives its time. Unlike a file's, it survives copying. */
  takenAt?: number;
  /** Set for what should have been a dump: leaving it out would make the totals short. */
  fault?: InputError;
}

/** The files to read, and those that were passed over for a reason other than their kind. */
export interface Choice {
  chosen: FolderFile[];
  skipped: Skipped[];
}

const BESIDE_SNAPSHOTS = 'the folder holds RDB files, and only those are read';
/** The auxiliary field `ctime`, as a 32-bit integer or, from 2038 on, as digits. */
const SNAPSHOT_TIME = /\xfa.ctime(?:\xc2(.{4})|\n(\d{10}))/s;
const AUX_BYTES = 512;

export async function examineFolder(folder: string, options: FormatOptions): Promise<FolderFile[]> {
  const files: FolderFile[] = [];
  const names = listFolder(folder);
  using _heap = keepHeapSmall(names.length);
  for (const name of names) files.push(await examine(name, options));
  return files;
}

async function examine(name: string, options: FormatOptions): Promise<FolderFile> {
  const other = (reason: string): FolderFile => ({ name, kind: 'other', reason });
  if (basename(name).startsWith('.')) return other('a hidden file');
  if (/^temp-.*\.(rdb|aof)$/.test(basename(name)))
    return other('a snapshot that the server has not finished');
  try {
    const stats = statSync(name);
    if (stats.isDirectory()) return { name, kind: 'folder', reason: 'a folder' };
    if (!stats.isFile()) return other('not a regular file');
    // A format flag says how to read the dumps, and must not make one of every file beside them.
    await using input = await openInput(name, { ...options, inputFormat: undefined, header: undefined });
    const { dialect } = input;
    if (dialect.kind === 'rdb') return { name, kind: 'snapshot', reason: '', takenAt: timeOf(input.head) };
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

function timeOf(head: Buffer): number | undefined {
  const [found, packed, digits] = SNAPSHOT_TIME.exec(head.toString('latin1', 0, AUX_BYTES)) ?? [];
  if (!found) return undefined;
  return 1000 * (packed ? Buffer.from(packed, 'latin1').readUInt32LE() : Number(digits));
}

/** Orders files; one that gives no time comes last. */
export function newerFirst(a: FolderFile, b: FolderFile): number {
  return (b.takenAt ?? 0) - (a.takenAt ?? 0);
}

export function skipAll(files: { name: string }[], reason: string): Skipped[] {
  return files.map(({ name }) => ({ name, reason }));
}
