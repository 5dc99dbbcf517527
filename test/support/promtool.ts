// Prometheus's promtool, which `.ci/promtool` installs.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';

const UNPACKED = join(homedir(), '.cache/slotscope/prometheus/usr/bin/promtool');

export const PROMTOOL = existsSync(UNPACKED) ? UNPACKED : 'promtool';

/** In CI nothing is skipped, so a missing promtool fails its tests. */
export const lacksPromtool = process.env.CI !== 'true' && spawnSync(PROMTOOL, ['--version']).status !== 0;

/** promtool parses and lints the text, but lets a repeated series pass. */
export function expectValidMetrics(text) {
  const { status, stderr } = spawnSync(PROMTOOL, ['check', 'metrics'], { input: text, encoding: 'utf8' });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  const series = text.match(/^slotscope_.*(?= \S+$)/gm);
  expect(new Set(series).size).toBe(series.length);
}
