// A server's data directory, in which an append-only file (AOF) may be newer than the snapshot beside it.
//
// Since Redis 7 an AOF is a folder that holds a base, which is usually a snapshot, and files of the commands that
// came later. Before that it was one file, with the commands after the snapshot. Commands cannot be replayed here.
import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { listFolder } from '../../io/paths.ts';
import { fileError, InputError } from '../../model/errors.ts';
import type { FormatOptions } from '../options.ts';
import { leavesKeysAlone, TRAILER_BYTES } from '../rdb/trailer.ts';
import type { Choice, FolderFile } from './files.ts';
import { examineFolder, newerFirst, skipAll } from './files.ts';

const AOF_FILE = /^(?!\.|temp-)(?:(.+)\.\d+\.(?:base\.rdb|base\.aof|incr\.aof)|(.+)\.manifest|(.+\.aof))$/;
/** A line of the manifest, for the base or for commands. Files of the type `h` are left from before a rewrite. */
const IN_USE = /^file "?(.+?)"? seq \d+ type [bi]\b/gm;

export interface AppendOnly {
  /** All that belongs to it, its folder included. */
  names: string[];
  base?: FolderFile;
  /** Those with commands that change keys. */
  commands: string[];
}

/** The AOF among the files of a folder, or in a folder among them. */
export async function findAppendOnly(
  files: FolderFile[],
  options: FormatOptions,
): Promise<AppendOnly | undefined> {
  const folders = files.filter(({ kind, name }) => kind === 'folder' && holdsAppendOnly(name));
  const inner = await Promise.all(folders.map(({ name }) => examineFolder(name, options)));
  const found = [...inner, files].flatMap((list) => [
    ...Map.groupBy(
      list.filter(({ kind, name }) => kind !== 'folder' && stemOf(name)),
      ({ name }) => stemOf(name),
    ).values(),
  ]);
  const aofs = found.filter((parts) => parts.some(({ name }) => !name.endsWith('.manifest')));
  if (aofs.length === 0) return undefined;
  // After an upgrade, the single file of the earlier version may still be there.
  const current = aofs.some(isMultiPart) ? aofs.filter(isMultiPart) : aofs;
  if (current.length > 1) {
    throw new InputError(
      'several-aofs',
      `${current[0][0].name} and ${current[1][0].name} belong to different append-only files, so it is unclear which data is today's. Name the snapshots to read.`,
    );
  }
  const parts = partsInUse(current[0]);
  const base = parts.filter(({ kind }) => kind === 'snapshot').sort(newerFirst)[0];
  return {
    names: [...folders, ...aofs.flat()].map(({ name }) => name),
    base,
    commands: parts
      .filter(({ kind, name }) => kind !== 'snapshot' && changesKeys(name))
      .map(({ name }) => name),
  };
}

function stemOf(name: string): string | undefined {
  return AOF_FILE.exec(basename(name))?.slice(1).find(Boolean);
}

function isMultiPart(parts: { name: string }[]): boolean {
  return parts.some(({ name }) => /\.\d+\.(base|incr)\.\w+$/.test(name));
}

function holdsAppendOnly(folder: string): boolean {
  try {
    return isMultiPart(listFolder(folder).map((name) => ({ name })));
  } catch (error) {
    // Such as lost+found, which only root may open.
    if (/append|aof/i.test(basename(folder))) throw error;
    return false;
  }
}

function partsInUse(files: FolderFile[]): FolderFile[] {
  const manifest = files.find(({ name }) => name.endsWith('.manifest'));
  const lines = manifest ? [...readText(manifest.name).matchAll(IN_USE)] : [];
  if (!manifest || lines.length === 0) return files.filter((file) => file !== manifest);
  return lines.map(([, listed]) => {
    const file = files.find(({ name }) => basename(name) === listed);
    if (file) return file;
    throw new InputError(
      'aof-commands',
      `${manifest.name}: ${listed} is missing from this AOF. Copy the folder again, or run BGSAVE and give that RDB file.`,
    );
  });
}

function changesKeys(name: string): boolean {
  return statSync(name).size >= TRAILER_BYTES || !leavesKeysAlone(readText(name));
}

function readText(name: string): string {
  try {
    return readFileSync(name, 'latin1');
  } catch (error) {
    throw fileError(name, error);
  }
}

/** The snapshot that shows today's keys: the base, or one that was saved after the AOF's last write. */
export function chooseCurrent({ names, base, commands }: AppendOnly, snapshots: FolderFile[]): Choice {
  if (base?.fault) throw base.fault;
  const dumps = snapshots.filter(({ name }) => !names.includes(name)).sort(newerFirst);
  const [dump] = dumps as (FolderFile | undefined)[];
  const [savedAt, rewrittenAt] = [dump?.takenAt ?? 0, base?.takenAt ?? 0];
  // The reader refuses a single file in which commands follow the snapshot.
  if (base && commands.length === 0 && savedAt <= rewrittenAt)
    return { chosen: [base], skipped: skipAll(dumps, 'older than the AOF, whose base was read') };

  const written = base && !isMultiPart([base]) ? [base.name] : commands;
  // Copying can only make a file look newer. One that looks older than its base has lost its time.
  const precedesDump = (name: string): boolean => {
    const { mtimeMs } = statSync(name);
    return mtimeMs >= rewrittenAt && mtimeMs < savedAt;
  };
  if (dump && written.every(precedesDump)) {
    const older = [...dumps.slice(1), ...(base ? [base] : [])];
    return { chosen: [dump], skipped: skipAll(older, `older than ${basename(dump.name)}`) };
  }
  const latest = savedAt > rewrittenAt ? dump : base;
  throw new InputError(
    'aof-commands',
    `${written.at(-1) ?? names[0]}: this AOF holds commands, which cannot be replayed, and no snapshot is known to be later than they are. ` +
      `Run BGSAVE and name that RDB file${latest ? `, or name ${latest.name} for the keys as they were when it was saved` : ''}.`,
  );
}
