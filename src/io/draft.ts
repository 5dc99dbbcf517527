import { renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

const unfinished = new Set<Draft>();

/** A hidden name under which a file or folder is written until it is whole. What is left there on disposal is removed. */
export class Draft implements Disposable {
  readonly path: string;
  readonly #target: string;

  constructor(target: string) {
    this.#target = target;
    this.path = join(dirname(target), `.${basename(target).slice(0, 40)}.${process.pid}.tmp`);
    unfinished.add(this);
  }

  publish(): void {
    renameSync(this.path, this.#target);
  }

  [Symbol.dispose](): void {
    unfinished.delete(this);
    rmSync(this.path, { recursive: true, force: true });
  }
}

export function isDraftName(name: string): boolean {
  return /^\..*\.\d+\.tmp$/s.test(name);
}

/** For a process that is about to end with its work undone. */
export function discardDrafts(): void {
  for (const draft of unfinished) draft[Symbol.dispose]();
}
