// Prints a table in docs/accuracy.md: `plan` beside redis-cli on generated workloads.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { PlanOptions } from '../src/index.ts';
import { evenTopology, load, plan } from '../src/index.ts';
import { formatPercent } from '../src/model/quantities.ts';
import { seededRandom } from '../src/model/random.ts';

type Row = (index: number, random: () => number) => [key: string, bytes: number];

const KEYS = 500_000;
const usualSize = (random: () => number): number => 100 + Math.floor(random() * 400);

const WORKLOADS: Record<string, Row> = {
  Uniform: (index, random) => [`user:${index}`, usualSize(random)],
  'Zipf tags': (index, random) => [`{tenant:${Math.floor(2000 ** random())}}:${index}`, usualSize(random)],
  'Three hot tags': (index, random) => [
    random() < 0.3 ? `{hot:${index % 3}}:${index}` : `user:${index}`,
    usualSize(random),
  ],
  'Heavy-tailed sizes': (index, random) => [`blob:${index}`, Math.floor(100 / (1 - random()) ** 0.9)],
};

const REQUESTS: [title: string, nodes: number, options: PlanOptions][] = [
  ['6, in place', 6, {}],
  ['6 to 8', 6, { add: 2 }],
  ['6 to 5', 6, { remove: ['node-6'] }],
];

const printRow = (...cells: (string | number)[]): void => console.log(`| ${cells.join(' | ')} |`);

const folder = mkdtempSync(join(tmpdir(), 'slotscope-plans-'));
try {
  printRow(
    'Workload',
    'Primaries',
    'Heaviest: plan',
    'redis-cli',
    'Moved: plan',
    'redis-cli',
    'Above least',
    'Ranges',
  );
  printRow('---', '---', ...Array<string>(6).fill('--:'));
  for (const [name, row] of Object.entries(WORKLOADS)) {
    const random = seededRandom(1);
    const dump = join(folder, 'keys.csv');
    writeFileSync(
      dump,
      ['key,size', ...Array.from({ length: KEYS }, (_, index) => row(index, random).join()), ''].join('\n'),
    );
    const { profile } = await load([dump], { threads: 1 });
    for (const [title, nodes, options] of REQUESTS) {
      const { imbalance, moved, totals, redisCli, bounds, ranges } = plan(
        profile,
        evenTopology(nodes),
        options,
      );
      printRow(
        name,
        title,
        ...[imbalance.after, redisCli.imbalance].map((ratio) => `${ratio.toFixed(2)}x`),
        ...[moved, redisCli.moved].map(({ bytes }) => formatPercent(bytes! / totals.bytes!)),
        formatPercent(bounds.moved.gap ?? 0),
        ranges,
      );
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
