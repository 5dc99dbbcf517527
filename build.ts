// Builds dist/. The code is bundled because loading its modules one by one takes longer than a small scan.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import type { BuildOptions } from 'esbuild';
import { buildSync } from 'esbuild';

const BUNDLE: BuildOptions = {
  bundle: true,
  packages: 'external',
  platform: 'node',
  target: 'node20',
  outdir: 'dist',
};

function run(script: string, ...args: string[]): void {
  const { status } = spawnSync(process.execPath, [`node_modules/${script}`, ...args], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

rmSync('dist', { recursive: true, force: true });
run('assemblyscript/bin/asc.js', '--config', 'asconfig.json');
run('typescript/bin/tsc');

buildSync({
  ...BUNDLE,
  entryPoints: ['src/index.ts'],
  format: 'esm',
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
});

// Each run waits for these two, and Node starts minified CommonJS sooner than a module.
buildSync({
  ...BUNDLE,
  entryPoints: { cli: 'src/cli/main.ts', worker: 'src/engine/worker.ts' },
  format: 'cjs',
  minify: true,
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': '__filename' },
});
