import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/cli.ts';

const scratch = scratchFolder();
const run = (program, args) => execFileSync(program, args, { cwd: scratch.folder, encoding: 'utf8' });

test('the published files, with only the runtime dependencies, run the main job and the library', () => {
  const { files, bin, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const installed = scratch.path('node_modules/slotscope');
  mkdirSync(installed, { recursive: true });
  run('cp', ['-R', ...['package.json', ...files].map((name) => resolve(name)), installed]);
  for (const name of Object.keys(dependencies)) {
    mkdirSync(dirname(scratch.path(`node_modules/${name}`)), { recursive: true });
    symlinkSync(resolve('node_modules', name), scratch.path(`node_modules/${name}`));
  }

  const [keys, nodes] = ['keys.csv', 'nodes.txt'].map((name) => `${installed}/examples/${name}`);
  const report = run(process.execPath, [
    `${installed}/${bin.slotscope}`,
    'analyze',
    keys,
    '--topology',
    nodes,
  ]);
  expect(report).toMatch(/^10\.0\.0\.2:6379 holds [\d.]+x its share/);

  const program = `import { analyze, load, render } from 'slotscope';
    const { profile, topology } = await load(process.argv[2], { topology: process.argv[3] });
    process.stdout.write(await render(analyze(profile, topology), { format: 'text', width: 100 }));`;
  expect(run(process.execPath, [scratch.write('use.mjs', program), keys, nodes])).toBe(report);
});
