// The metrics and the example alert rules, checked by Prometheus's own promtool.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { expectRefusal, scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';
import { expectValidMetrics, lacksPromtool, PROMTOOL } from '../support/promtool.ts';

const scratch = scratchFolder();
const EXAMPLE = ['examples/keys.csv', '--topology', 'examples/nodes.txt'];
const ANALYZE = ['analyze', ...EXAMPLE];
const CAPACITY = ['capacity', ...EXAMPLE, '--maxmemory', '40mb', '--growth', '50%'];

const metrics = async (args) => (await slotscope([...args, '--format', 'prometheus'])).stdout;
const samples = (text) =>
  [...text.matchAll(/^(slotscope_.*) (\S+)$/gm)].map(([, series, value]) => ({ series, value }));
const valuesOf = (text, name) =>
  samples(text).flatMap(({ series, value }) => (series.startsWith(`${name}{`) ? Number(value) : []));

test('the metrics equal the JSON, in base units', async () => {
  const [analysis, forecast] = [await slotscopeJson(ANALYZE), await slotscopeJson(CAPACITY)];
  const text = (await metrics(ANALYZE)) + (await metrics(CAPACITY));
  expect(valuesOf(text, 'slotscope_node_bytes')).toEqual(analysis.nodes.map(({ bytes }) => bytes));
  expect(valuesOf(text, 'slotscope_node_share_ratio')).toEqual(analysis.nodes.map(({ ratio }) => ratio));
  expect(valuesOf(text, 'slotscope_node_time_to_full_seconds')).toEqual(
    forecast.nodes.map(({ daysToFull }) => Math.round(daysToFull * 86_400)),
  );
});

test('time to full is infinite without growth, and absent where growth is unknown', async () => {
  const base = ['capacity', ...EXAMPLE, '--maxmemory', '1gb'];
  expect(await metrics([...base, '--growth', '0%'])).toMatch(
    /^slotscope_node_time_to_full_seconds\{.*\} \+Inf$/m,
  );
  expect(await metrics(base)).not.toContain('time_to_full');
});

test('--out picks the format, --label marks every sample, and --redact hides the names', async () => {
  const out = scratch.path('shop.prom');
  await slotscope([...ANALYZE, '--out', out, '--label', 'cluster=shop', '--redact']);
  const text = readFileSync(out, 'utf8');
  expect(samples(text).filter(({ series }) => !series.includes('{cluster="shop"'))).toEqual([]);
  expect([await metrics(ANALYZE), text].map((one) => one.includes('leaderboard'))).toEqual([true, false]);
  await expectRefusal([...ANALYZE, '-f', 'prometheus', '--label', 'node=x'], /added label/);
  await expectRefusal(['plan', 'missing.csv', '--out', out], /plan has no prometheus form/);
});

describe.skipIf(lacksPromtool)('promtool', () => {
  test('accepts the files of both commands side by side', async () => {
    const text = (await metrics(ANALYZE)) + (await metrics(CAPACITY));
    expectValidMetrics(text);
  });

  test('accepts hostile names, and 3,000 groups make a bounded number of series that add up', async () => {
    const odd = ['a\\"b', 'a\\\\', 'a\\nb', '\\xff\\xfe', 'a} 1\\n# TYPE x'];
    const names = [...odd, ...odd, ...Array.from({ length: 3000 }, (_, id) => id)];
    const list = scratch.write('odd.txt', names.map((name, id) => `"t:${name}:${id}"\n`).join(''));
    const text = await metrics([
      'analyze',
      list,
      '--input-format',
      'redis-cli',
      '--nodes',
      '3',
      '--group',
      't:(*):*',
    ]);
    expectValidMetrics(text);
    const groups = valuesOf(text, 'slotscope_group_keys');
    expect([groups.length, groups.reduce((sum, keys) => sum + keys)]).toEqual([1001, names.length]);
  });

  test('fires the example alerts on the real output', async () => {
    const text = (await metrics(ANALYZE)) + (await metrics(CAPACITY));
    const firing = (alertname) => ({
      expr: `count by (node) (ALERTS{alertname="${alertname}", alertstate="firing"})`,
      eval_time: '90m',
      exp_samples: alertname.endsWith('Week') ? [] : [{ labels: '{node="10.0.0.2:6379"}', value: 1 }],
    });
    const tests = [
      {
        interval: '1m',
        input_series: samples(text).map(({ series, value }) => ({ series, values: `${value}+0x100` })),
        promql_expr_test: ['RedisNodeSkewed', 'RedisNodeFillsWithinAMonth', 'RedisNodeFillsWithinAWeek'].map(
          firing,
        ),
      },
    ];
    const suite = scratch.write(
      'alerts.test.yml',
      JSON.stringify({ rule_files: [resolve('examples/alerts.yml')], tests }),
    );
    const { status, stdout, stderr } = spawnSync(PROMTOOL, ['test', 'rules', suite], { encoding: 'utf8' });
    expect(status, stdout + stderr).toBe(0);
  });
});
