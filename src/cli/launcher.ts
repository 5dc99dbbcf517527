#!/usr/bin/env node
// Compiling the command takes longer than a small scan, so the first run of each command leaves its bytecode for
// the next. Node's own compile cache is made before any function has run, and saves only half as much time.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { enableCompileCache, getCompileCacheDir } from 'node:module';
import { Script } from 'node:vm';

/** Set by the build. V8 would accept the bytecode of any other source of the same length. */
declare const BUNDLE_HASH: string;

/** In Node's cache folder, which is separate for each user and each release of Node, and can be switched off. */
function bytecodeFile(): string | undefined {
  const [command = '', ...args] = process.argv.slice(2);
  if (!/^[a-z]+$/.test(command) || args.includes('--help') || args.includes('-h')) return undefined;
  enableCompileCache();
  const folder = getCompileCacheDir();
  return folder && `${folder}/slotscope-${BUNDLE_HASH}-${command}`;
}

function save(script: Script, path: string): void {
  try {
    writeFileSync(`${path}.${process.pid}`, script.createCachedData(), { flag: 'wx', flush: true });
    renameSync(`${path}.${process.pid}`, path);
  } catch {
    // The next run compiles again.
  }
}

const filename = `${import.meta.dirname}/main.cjs`;
const cache = bytecodeFile();
const cachedData = cache && existsSync(cache) ? readFileSync(cache) : undefined;
const script = new Script(`(require, __dirname, __filename) => {${readFileSync(filename, 'utf8')}}`, {
  filename,
  cachedData,
});
const isCached = cachedData !== undefined && !script.cachedDataRejected;
if (cache && !isCached) process.on('exit', (code) => code === 0 && save(script, cache));

const main = script.runInThisContext() as (load: NodeJS.Require, folder: string, file: string) => void;
main(require, import.meta.dirname, filename);
