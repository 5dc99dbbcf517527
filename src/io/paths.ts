// What the names given as inputs stand for on disk. `-` is standard input.
import { type BigIntStats, fstatSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileError, InputError } from '../model/errors.ts';

/** It accepts mistyped URLs too: taken for a path, one would be quoted in an error with its password. */
export function isUrl(name: string): boolean {
  return /^(?:redis|valkey)s?:|:\/\/|^[\w.-]*:.+@[\w.-]+:\d+$/i.test(name);
}

export function isFolder(name: string): boolean {
  return name !== '-' && statOf(name).isDirectory();
}

/** The paths of all that is directly in the folder, sorted. */
export function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder)
      .sort()
      .map((name) => join(folder, name));
  } catch (error) {
    throw fileError(folder, error);
  }
}

/** Infinity for a pipe, which may bring any amount. */
export function sizeOnDisk(name: string): number {
  const stats = name === '-' ? undefined : statSync(name, { throwIfNoEntry: false });
  return stats?.isFile() ? stats.size : Infinity;
}

export function refuseRepeats(names: string[]): void {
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
