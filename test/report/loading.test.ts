// The libraries behind HTML, CSV and wide characters take longer to load than a small analysis takes to run.
import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';

const LIBRARIES = ['csv-stringify', 'd3-hierarchy', 'preact', 'string-width'];
const LOG_LOADS = `process.getBuiltinModule('node:module').registerHooks({
  load(url, context, next) { process._rawDebug(url); return next(url, context); },
});`;

it.each([
  ['text', []],
  ['json', []],
  ['markdown', []],
  ['csv', ['csv-stringify']],
  ['html', ['d3-hierarchy', 'preact']],
])('a report in %s loads only %j', (format, expected) => {
  const hook = `data:text/javascript,${encodeURIComponent(LOG_LOADS)}`;
  const args = ['--import', hook, 'dist/cli.cjs', 'analyze', 'examples/keys.csv', '-n', '3', '-f', format];
  const { status, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8', maxBuffer: 2 ** 24 });
  expect(status).toBe(0);
  expect(LIBRARIES.filter((name) => stderr.includes(`/node_modules/${name}/`))).toEqual(expected);
});
