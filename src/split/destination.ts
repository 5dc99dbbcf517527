// The folder that is written into. Nothing appears in it under a real name until every file is whole and on disk.
import { existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { Draft, isDraftName } from '../io/draft.ts';
import { InputError } from '../model/errors.ts';
import type { ClusterNode } from '../topology/topology.ts';

export class Destination implements Disposable {
  readonly #into: string;
  readonly #existed: boolean;
  readonly #draft: Draft;
  readonly #folders = new Set<string>();

  constructor(into: string) {
    this.#into = into;
    this.#existed = existsSync(into);
    if (this.#existed) requireEmpty(into);
    else if (into === '' || !existsSync(dirname(into)))
      throw new InputError('file-access', `${into}: no such folder as ${dirname(into)}. Create it first.`);
    // A folder that exists is kept, since it may be a mount point, and has its own owner and mode.
    this.#draft = new Draft(this.#existed ? join(into, 'split') : resolve(into));
    mkdirSync(this.#draft.path);
  }

  /** Where something is until `publish`. */
  pathOf(...names: string[]): string {
    return join(this.#draft.path, ...names);
  }

  /** Makes a node's folder, and returns its name. */
  addFolder({ id, address }: ClusterNode): string {
    const plain = (address.startsWith(':') ? id : address)
      .replace(/[^\p{L}\p{N}_.]+/gu, '-')
      .replace(/^[.-]+/, '');
    const stem = plain.slice(0, 60) || 'node';
    let name = stem;
    for (let copy = 2; existsSync(this.pathOf(name)); copy++) name = `${stem}-${copy}`;
    mkdirSync(this.pathOf(name));
    this.#folders.add(name);
    return name;
  }

  async publish(): Promise<void> {
    for (const name of readdirSync(this.pathOf(), { recursive: true, encoding: 'utf8' })) {
      await using handle = await open(this.pathOf(name));
      await handle.sync();
    }
    if (!this.#existed) return this.#draft.publish();
    for (const name of this.#folders) renameSync(this.pathOf(name), join(this.#into, name));
  }

  [Symbol.dispose](): void {
    this.#draft[Symbol.dispose]();
  }
}

/** A new file system has a lost+found, and a run that was killed leaves its draft. */
function requireEmpty(folder: string): void {
  const found = readdirSync(folder).find((name) => name !== 'lost+found' && !isDraftName(name));
  if (found === undefined) return;
  throw new InputError(
    'folder-not-empty',
    `${folder} is not empty: it holds ${found}. Name a new or empty folder, so that old and new files cannot be mixed.`,
  );
}
