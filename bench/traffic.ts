// Times `slotscope traffic` on MONITOR logs beside DuckDB, and prints a Markdown table.
// npm run build && node bench/traffic.ts [LINES...]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { measure, SLOTSCOPE } from './measure.ts';
import { writeMonitorLog } from './monitor-log.ts';
import { peerCommand } from './peers.ts';

const ROUNDS = 5;
const counts = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1000, 1_000_000, 10_000_000];

console.log("| Lines | MB | slotscope | Peak | DuckDB | Its peak | slotscope's speed |");
console.log('| ---: | ---: | ---: | ---: | ---: | ---: | ---: |');
const folder = mkdtempSync(join(tmpdir(), 'slotscope-bench-'));
try {
  for (const count of counts) {
    const path = join(folder, 'monitor.log');
    writeMonitorLog(path, count);
    execFileSync('sync');
    const both = measure(
      [[...SLOTSCOPE, 'traffic', path, '--nodes', '6'], peerCommand('duckdb', 'commands', 'monitor', path)],
      ROUNDS,
    );
    const cells = both.flatMap(({ seconds, megabytes }) => [
      `${seconds.toFixed(2)} s`,
      `${Math.round(megabytes)} MB`,
    ]);
    const speed = `${(both[1].seconds / both[0].seconds).toFixed(1)}x`;
    console.log(
      `| ${[count.toLocaleString('en'), (statSync(path).size / 1e6).toFixed(1), ...cells, speed].join(' | ')} |`,
    );
  }
} finally {
  rmSync(folder, { recursive: true });
}
