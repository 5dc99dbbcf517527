import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, readdirSync, readlinkSync, truncateSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { MEMORY_REPORT_HEADER, memoryReportRow, usualKeys, writeLines } from '../../src/bench/workload.ts';
import { Pool } from '../../src/scan/pool.ts';
import { FILE_READ_BYTES } from '../../src/io/reader.ts';
import { TABLE_FORMAT } from '../../src/formats/table/index.ts';
import { scan } from '../../src/index.ts';
import { expectHistogram, tableDialect } from '../support/scan.ts';
import { BIN, expectRefusal, scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';

const scratch = scratchFolder();

function largeReport(name, count) {
  const next = usualKeys(1);
  writeLines(scratch.path(name), count, (index) => memoryReportRow(next(index)), MEMORY_REPORT_HEADER);
  return scratch.path(name);
}

// Large enough to be split into ranges.
const large = largeReport('large.csv', 3_000_000);

/** The environment of a run whose main thread holds back until a worker has read a range and done `action`. */
function withWorker(name, action = '') {
  const mark = JSON.stringify(scratch.path(name));
  const preload = scratch.write(
    `${name}.cjs`,
    `
    const fs = require('node:fs'), { readSync } = fs;
    fs.readSync = (...args) => {
      if (args[3] < ${FILE_READ_BYTES} || !(args[1].buffer.byteLength > 2 ** 24)) return readSync(...args);
      if (!require('node:worker_threads').isMainThread) { fs.writeFileSync(${mark}, ''); ${action} }
      else if (!fs.existsSync(${mark})) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
      return readSync(...args);
    };
    require('node:module').syncBuiltinESMExports();`,
  );
  return { env: { NODE_OPTIONS: `--require "${preload}"` } };
}

test('the output is byte for byte the same on any number of threads', async () => {
  const args = ['analyze', large, '-n', '6', '-f', 'json', '--per', 'slot', '--threads'];
  const { stdout } = await slotscope([...args, '1']);
  expect(JSON.parse(stdout).totals.keys).toBe(3_000_000);
  for (const threads of ['2', '5']) {
    const run = await slotscope([...args, threads], withWorker(`read-by-${threads}`));
    expect(existsSync(scratch.path(`read-by-${threads}`)), 'a worker read a range').toBe(true);
    expect(run.stdout === stdout).toBe(true);
  }
});

test('a worker that cannot start is reported, and the answer is still whole', async () => {
  const env = { NODE_OPTIONS: '--permission --allow-fs-read=*' };
  const { totals, warnings } = await slotscopeJson(['analyze', large, '--threads', '2'], { env });
  expect(totals.keys).toBe(3_000_000);
  expect(warnings).toContainEqual({
    code: 'worker-failed',
    message: expect.stringMatching(/could not start/),
  });
});

test('rows past 4 GiB into a file, and totals past 2^32, are exact', async () => {
  const [path, offset] = [scratch.write('sparse.csv', ''), 2 ** 32 - 20];
  const rows = Array.from({ length: 9 }, (_, index) => ({ key: `{a}${index}`, bytes: 2 ** 32 + index }));
  const text = rows.map(({ key, bytes }) => `${key},${bytes}\n`).join('');
  truncateSync(path, offset);
  appendFileSync(path, text);
  const size = offset + text.length;
  const job = { pool: new Pool(1), settings: { name: 'sparse' } };
  const { counts } = await TABLE_FORMAT.readRanges(
    { path, size },
    tableDialect({ start: { offset, line: 1 } }),
    job,
    [
      [offset, offset + 50],
      [offset + 50, size],
    ],
  );
  expectHistogram(counts, rows);
});

test('a total too large to be exact is refused', () =>
  expectRefusal(['analyze', '-'], /add up to over/, { input: 'key,bytes\na,9007199254740991\nb,2\n' }));

test('a slow pipe gives the same answer as a file', async () => {
  const text = '\ufeffkey,bytes\r\n"a\r\n{b}",1\r\né,2\r\n';
  const child = spawn(process.execPath, [BIN, 'analyze', '-', '--format', 'json']);
  let stdout = '';
  child.stdout.on('data', (part) => (stdout += part));
  for (const byte of Buffer.from(text)) {
    await new Promise((resolve) => child.stdin.write(Buffer.of(byte), () => setTimeout(resolve, 10)));
  }
  child.stdin.end();
  await once(child, 'close');
  expect(JSON.parse(stdout).slots).toEqual(
    (await slotscopeJson(['analyze', scratch.write('slow.csv', text)])).slots,
  );
});

test.each([
  ['shrinks', (path) => truncateSync(path, 600_000)],
  ['grows', (path) => appendFileSync(path, '0,string,late,1,string,1,1,\n')],
])('a file that %s while it is read is refused', async (name, change) => {
  const path = largeReport(`${name}.csv`, 30_000);
  await expect(scan(path, { onProgress: () => change(path) })).rejects.toThrow(
    /changed while it was being read/,
  );
});

test('a worker that dies fails the run', () =>
  expectRefusal(
    ['analyze', large, '--threads', '2'],
    /A worker thread failed/,
    withWorker('died', 'process.exit(9);'),
  ));

test('an endless line is refused while it is still coming', async () => {
  const child = spawn(process.execPath, [BIN, 'analyze', '-']);
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  const chunk = Buffer.alloc(1 << 16, 'k');
  const pour = () => child.stdin.write(chunk, (error) => error || pour());
  child.stdin.on('error', () => {});
  pour();
  expect([(await once(child, 'close'))[0], stderr]).toEqual([
    2,
    expect.stringMatching(/line 1: .*the limit/),
  ]);
});

test.skipIf(process.platform !== 'linux')('a bad input ends the run while a pipe has no writer yet', () => {
  execFileSync('mkfifo', [scratch.path('idle')]);
  const bad = scratch.write('bad.csv', 'key,bytes\na,1\n"b,2\n');
  return expectRefusal(['analyze', bad, scratch.path('idle')], /bad\.csv.*quote/);
});

test('a compression bomb is refused at its first record', () => {
  const member = gzipSync(Buffer.alloc(64 << 20, 'k'));
  // 64 GiB once inflated.
  return expectRefusal(
    ['analyze', scratch.write('bomb.gz', Buffer.concat(Array(1024).fill(member)))],
    /the limit/,
  );
});

test.skipIf(process.platform !== 'linux')('a failed scan closes the inputs that it had opened', async () => {
  execFileSync('mkfifo', [scratch.path('silent')]);
  const bad = scratch.write('unclosed.csv', 'key,bytes\na,1\n"b,2\n');
  const openFiles = () =>
    readdirSync('/proc/self/fd')
      .map((fd) => `/proc/self/fd/${fd}`)
      .filter((link) => existsSync(link) && readlinkSync(link).startsWith(scratch.folder));
  await expect(scan([bad, scratch.path('silent'), large], { threads: 2 })).rejects.toThrow(/quote/);
  await expect.poll(openFiles, { timeout: 30_000 }).toEqual([]);
});
