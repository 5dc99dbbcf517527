import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fchmodSync,
  fsyncSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileError, InputError } from '../model/errors.ts';

/** Throws if `writeFileAtomically` is sure to fail, so that a command can say so before it does any work. */
export function requireWritable(path: string): void {
  if (path === '') throw new InputError('file-access', 'The name of an output file is empty.');
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory() || path.endsWith('/')) {
      throw new InputError('file-access', `${path}: this names a folder. Give the name of a file.`);
    }
    // A device or a pipe is written to; a file is replaced through its folder.
    if (existing && !existing.isFile()) return accessSync(path, constants.W_OK);
    const folder = dirname(existing ? realpathSync(path) : path);
    if (!existsSync(`${folder}/`)) {
      throw new InputError('file-access', `${path}: no such folder as ${folder}. Create it first.`);
    }
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw fileError(path, error);
  }
}

/** Leaves either the whole new file or the old one, never a part. */
export function writeFileAtomically(path: string, contents: string | Uint8Array): void {
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    // A rename would replace a device or a pipe instead of writing to it.
    if (existing && !existing.isFile()) writeFileSync(path, contents);
    else replace(existing ? realpathSync(path) : path, contents, existing?.mode);
  } catch (error) {
    throw fileError(path, error);
  }
}

function replace(path: string, contents: string | Uint8Array, mode?: number): void {
  const draft = join(dirname(path), `.${basename(path).slice(0, 40)}.${process.pid}.tmp`);
  const descriptor = openSync(draft, 'wx', mode);
  try {
    if (mode !== undefined) fchmodSync(descriptor, mode);
    writeFileSync(descriptor, contents);
    fsyncSync(descriptor);
    renameSync(draft, path);
  } finally {
    closeSync(descriptor);
    rmSync(draft, { force: true });
  }
}
