import {
  closeSync,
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
import { fileError } from '../model/errors.ts';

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
