import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fchmodSync,
  fsync,
  fsyncSync,
  openSync,
  realpathSync,
  statSync,
  writeFile,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { fileError, InputError } from '../model/errors.ts';
import { Draft } from './draft.ts';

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
export function writeFileAtomically(path: string, contents: string | Iterable<string | Uint8Array>): void {
  try {
    using output = openOutput(path);
    for (const part of typeof contents === 'string' ? [contents] : contents)
      writeFileSync(output.descriptor, part);
    if (output.draft) fsyncSync(output.descriptor);
    output.draft?.publish();
  } catch (error) {
    throw fileError(path, error);
  }
}

/** The same for contents that come in parts. `produce` must let each write finish before it begins the next. */
export async function writeFileInParts<Result>(
  path: string,
  produce: (write: (part: Uint8Array) => Promise<void>) => Promise<Result>,
): Promise<Result> {
  try {
    using output = openOutput(path);
    let writing = Promise.resolve();
    // The file may not be closed under a write.
    await using _written = { [Symbol.asyncDispose]: () => writing.catch(() => {}) };
    const result = await produce((part) => (writing = promisify(writeFile)(output.descriptor, part)));
    if (output.draft) await promisify(fsync)(output.descriptor);
    output.draft?.publish();
    return result;
  } catch (error) {
    throw fileError(path, error);
  }
}

function openOutput(path: string): Disposable & { descriptor: number; draft?: Draft } {
  const existing = statSync(path, { throwIfNoEntry: false });
  // A rename would replace a device or a pipe instead of writing to it.
  const draft = existing && !existing.isFile() ? undefined : new Draft(existing ? realpathSync(path) : path);
  using cleanup = new DisposableStack();
  const descriptor = draft ? openSync(draft.path, 'wx', existing?.mode) : openSync(path, 'w');
  cleanup.use(draft);
  cleanup.defer(() => closeSync(descriptor));
  if (draft && existing) fchmodSync(descriptor, existing.mode);
  return Object.assign(cleanup.move(), { descriptor, draft });
}
