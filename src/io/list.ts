import { existsSync, fstatSync, statSync, type BigIntStats } from 'node:fs';
import { fileError, InputError } from '../model/errors.ts';
import type { InputList } from './folder.ts';
import type { FormatOptions } from '../formats/options.ts';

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
    const isFolder = name !== '-' && statOf(name).isDirectory();
    lists.push(
      isFolder
        ? await (await import('./folder.ts')).listFolder(name, options)
        : { names: [name], skipped: [], wholeCluster: false },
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

/** A mistyped one too: taken for a path, it would be quoted in an error with its password. */
export function isUrl(name: string): boolean {
  return /^(?:redis|valkey)s?:|:\/\//i.test(name);
}

function refuseRepeats(names: string[]): void {
  const seen = new Map<string, string>();
  for (const name of names) {
    const { dev, ino } = statOf(name);
    // Some network file systems give every file the inode 0.
    const identity = ino === 0n ? name : `${dev}:${ino}`;
    const shown = name === '-' ? 'standard input (-)' : name;
    const earlier = seen.get(identity);
    if (earlier !== undefined) {
      throw new InputError(
        'same-input',
        `${earlier} and ${shown} are the same file, so its keys would count twice. Give it once.`,
      );
    }
    seen.set(identity, shown);
  }
}

function statOf(name: string): BigIntStats {
  try {
    return name === '-' ? fstatSync(0, { bigint: true }) : statSync(name, { bigint: true });
  } catch (error) {
    throw fileError(name, error);
  }
}
