// Builds dist/. The code is bundled because loading its modules one by one takes longer than a small scan.
import { spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import type { BuildOptions } from 'esbuild';
import { buildSync } from 'esbuild';
import manifest from './package.json' with { type: 'json' };

const BUNDLE: BuildOptions = {
  bundle: true,
  external: Object.keys(manifest.dependencies),
  platform: 'node',
  target: 'node26',
  outdir: 'dist',
};

// Each run waits for these, and Node starts minified CommonJS sooner than a module.
const QUICK_BUNDLE: BuildOptions = {
  ...BUNDLE,
  format: 'cjs',
  minify: true,
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.dirname': '__dirname', 'import.meta.filename': '__filename' },
};

function node(args: string[]): void {
  const { status } = spawnSync(process.execPath, args, { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

rmSync('dist', { recursive: true, force: true });
node(['node_modules/assemblyscript/bin/asc.js', '--config', 'asconfig.json']);
node(['node_modules/typescript/bin/tsc']);

buildSync({ ...BUNDLE, entryPoints: ['src/index.ts'], format: 'esm', splitting: true });
buildSync({ ...QUICK_BUNDLE, entryPoints: ['src/scan/worker.ts'] });
buildSync({
  ...QUICK_BUNDLE,
  entryPoints: ['src/cli/main.ts'],
  // Every run needs commander, so it goes into the bytecode too.
  external: BUNDLE.external!.filter((name) => name !== 'commander'),
  footer: {
    js: `/* This file includes commander:\n${readFileSync('node_modules/commander/LICENSE', 'utf8')}*/`,
  },
  // Code that comes from a cache cannot call import().
  supported: { 'dynamic-import': false },
});
buildSync({
  ...QUICK_BUNDLE,
  entryPoints: { cli: 'src/cli/launcher.ts' },
  define: {
    ...QUICK_BUNDLE.define,
    BUNDLE_HASH: JSON.stringify(hash('sha1', readFileSync('dist/main.cjs'))),
  },
});
