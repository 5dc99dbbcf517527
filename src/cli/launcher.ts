#!/usr/bin/env node
// Starts the command from the bytecode that the build left, since compiling it takes longer than a small scan.
import { existsSync, readFileSync } from 'node:fs';
import { Script } from 'node:vm';

const filename = `${import.meta.dirname}/main.cjs`;

/** Bytecode suits only the Node that made it. */
export const cacheFile = `${filename}.${process.version}-${process.platform}-${process.arch}.cache`;

export const script = new Script(`(require, __dirname, __filename) => {${readFileSync(filename, 'utf8')}}`, {
  filename,
  cachedData: existsSync(cacheFile) ? readFileSync(cacheFile) : undefined,
});

const main = script.runInThisContext() as (load: NodeJS.Require, folder: string, file: string) => void;
main(require, import.meta.dirname, filename);
