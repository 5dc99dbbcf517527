// The package's own files and its dependencies. Like every bundle in dist/, this file is one folder down.
import { join } from 'node:path';

export function builtFile(name: string): string {
  return join(import.meta.dirname, '..', 'dist', name);
}

/** For a dependency that most runs never need, and that is wanted without a turn of the event loop. */
export function requireDependency(name: string): unknown {
  return process.getBuiltinModule('node:module').createRequire(import.meta.filename)(name);
}
