// The guide's recipes, run as they stand there.
import { execFile } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BIN, scratchFolder } from '../support/cli.ts';
import { expectedSlot } from '../support/oracle.ts';
import { lacks, program, startCluster } from '../support/servers.ts';

const scratch = scratchFolder();
const DUCKDB = join(homedir(), '.cache/slotscope/duckdb/bin');
const AWKWARD = [
  '',
  ' ',
  '"',
  "'",
  '\\',
  '\\x41',
  '\n',
  '\r\n',
  '\0',
  '\xff\xfe',
  ',;',
  '$(id)',
  '\xc3\xa9',
  '\x07\b\t',
];
const names = (prefix) =>
  [...AWKWARD, ...Array(300).keys()].map((ending) => Buffer.from(`${prefix}${ending}`, 'latin1'));
const [doomed, expiring, others] = [names('sess:'), names('sess:ttl:'), [...names('='), ...names('')]];
const sorted = (keys) => keys.map((key) => key.toString('hex')).sort();

function recipe(heading) {
  const section = readFileSync('docs/guide.md', 'utf8').split(`# ${heading}\n`)[1];
  return /```sh\n(.*?)```/s.exec(section)[1];
}

describe.skipIf(lacks('redis-8.8'))('on a cluster', () => {
  let cluster;
  const ownerOf = (key) => cluster.primaries[Math.min(2, Math.floor(expectedSlot(key) / 5461.5))].client;
  const liveKeys = async () =>
    (await Promise.all(cluster.nodes.map(({ client }) => client.keysBuffer('*')))).flat();

  async function shell(script) {
    const folders = [scratch.folder, dirname(program('redis-8.8', 'cli')), DUCKDB, process.env.PATH];
    const local = script.replaceAll('-h 10.0.0.1', `-h 127.0.0.1 -p ${cluster.nodes[0].port}`);
    const options = { cwd: scratch.folder, env: { ...process.env, PATH: folders.join(delimiter) } };
    return (await promisify(execFile)('bash', ['-euo', 'pipefail', '-c', local], options)).stdout;
  }

  beforeAll(async () => {
    cluster = await startCluster('redis-8.8');
    for (const key of [...doomed, ...others]) await ownerOf(key).set(key, 'v');
    for (const key of expiring) await ownerOf(key).set(key, 'v', 'EX', 86_400);
    chmodSync(scratch.write('slotscope', `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"\n`), 0o755);
    mkdirSync(scratch.path('backup'));
    await shell(`redis-cli --cluster backup ${cluster.nodes[0].address} backup`);
  });
  afterAll(() => cluster?.stop());

  test('text is quoted just as redis-cli quotes it', async () => {
    const scans = cluster.nodes.map(({ port }) => `redis-cli -p ${port} --no-raw --scan`).join('\n');
    const sortedLines = (text) => text.split('\n').sort();
    expect(sortedLines(await shell('slotscope keys backup'))).toEqual(sortedLines(await shell(scans)));
  });

  test.each(['scan', 'snapshot'])('its URL gives the keys that its backup does, via %s', async (via) => {
    const list = async (input) => {
      const text = await shell(`slotscope keys ${input} --without-ttl --exclude '=*' --format jsonl`);
      const rows = text
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line));
      return rows.map(({ key, keyHex, slot, node, type }) => [key, keyHex, slot, node, type].join()).sort();
    };
    const listed = await list(`${cluster.url} --via ${via}`);
    expect(listed).toHaveLength(2 * doomed.length);
    expect(listed).toEqual(await list('backup'));
  });

  test.skipIf(!existsSync(DUCKDB) && process.env.CI !== 'true')('DuckDB loads every key', async () => {
    await shell(recipe('Ask your own questions in DuckDB'));
    const query =
      'select lower(coalesce(key_hex, hex(key))) as name, expires_at > now() as expires from keys';
    const rows = JSON.parse(await shell(`duckdb -json keys.duckdb '${query}'`));
    expect(rows.map(({ name }) => name).sort()).toEqual(sorted(await liveKeys()));
    expect(rows.filter(({ expires }) => String(expires) === 'true')).toHaveLength(expiring.length);
  });

  test('redis-cli deletes the listed keys and no others', async () => {
    await shell(recipe('Delete the keys that leaked'));
    expect(sorted(await liveKeys())).toEqual(sorted([...expiring, ...others]));
  });
});
