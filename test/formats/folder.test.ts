import { linkSync, mkdirSync, symlinkSync, utimesSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { listInputs } from '../../src/formats/folder/index.ts';
import { inputs, latin1 } from './support.ts';

const { path, write } = inputs();
const RDB = latin1('REDIS0009\xff\0\0\0\0\0\0\0\0');
const CSV = 'key,size\na,1\n';
const NOW = 1_800_000_000;
let count = 0;

function savedAt(seconds) {
  const time = Buffer.alloc(4);
  time.writeUInt32LE(seconds);
  return Buffer.concat([latin1('REDIS0009\xfa\x05ctime\xc2'), time, RDB.subarray(9)]);
}

function folder(files) {
  const name = `folder-${count++}`;
  for (const [file, contents] of Object.entries(files)) {
    mkdirSync(dirname(path(`${name}/${file}`)), { recursive: true });
    write(`${name}/${file}`, contents);
  }
  return path(name);
}

async function list(files, options = {}) {
  const { names, skipped, ...rest } = await listInputs([folder(files)], options);
  return {
    names: names.map((name) => basename(name)),
    skipped: skipped.map(({ name }) => basename(name)),
    ...rest,
  };
}

it('reads only the snapshots, by content and in order', async () => {
  const files = { 'b.rdb': RDB, a: gzipSync(RDB), 'keys.csv': CSV, 'temp-17.rdb': RDB, '._b.rdb': '\0' };
  expect(await list(files)).toMatchObject({
    names: ['a', 'b.rdb'],
    skipped: ['._b.rdb', 'keys.csv', 'temp-17.rdb'],
    wholeCluster: false,
  });
});

it('otherwise reads profiles and tables with a header', async () => {
  const files = {
    'a.csv': CSV,
    'b.json': '{"format":"slotscope-profile"}',
    README: 'Dumps of May\n',
    'keys.txt': 'a\nb\n',
  };
  expect(await list(files)).toMatchObject({ names: ['a.csv', 'b.json'], skipped: ['README', 'keys.txt'] });
});

it('knows a header by the named column', async () => {
  expect((await list({ 'a.csv': 'id,n\na,1\n', README: 'Dumps\n' }, { keyColumn: 'id' })).names).toEqual([
    'a.csv',
  ]);
});

it.each([
  [{ 'a.rdb': RDB, 'b.rdb': '' }, /b\.rdb.*empty/],
  [{ 'a.csv': CSV, 'b.csv.gz': gzipSync(CSV).subarray(0, 20) }, /b\.csv\.gz.*gzip/],
  [{ 'a.csv': CSV, 'b.csv': 'from_key,to_key,size\na,b,1\n' }, /b\.csv.*--key-column/],
  [{ 'keys.txt': 'a\n' }, /key list must be named/],
  [{ 'x.aof.1.base.rdb': RDB, 'x.aof.1.incr.aof': '*1\r\n$8\r\nFLUSHALL\r\n' }, /incr\.aof.*holds commands/],
])('refuses a folder that would give short or stale totals: $1', async (files, message) => {
  await expect(list(files)).rejects.toThrow(message);
});

it('reads an append-only folder with nothing after its base', async () => {
  expect((await list({ 'x.aof.1.base.rdb': RDB, 'x.aof.1.incr.aof': '' })).names).toEqual([
    'x.aof.1.base.rdb',
  ]);
});

describe('a backup folder', () => {
  const node = (letter, slots, replicate = null) => ({
    name: letter.repeat(40),
    host: 'h',
    port: 1,
    replicate,
    slots,
    flags: replicate ? 'slave' : 'master',
  });
  const file = (letter, host = 'h') => `redis-node-${host}-1-${letter.repeat(40)}.rdb`;
  const nodes = [
    node('a', [[0, 99]]),
    node('b', [[100, 16383]]),
    node('c', []),
    node('d', [], 'a'.repeat(40)),
  ];
  const backup = (files) => list({ 'nodes.json': JSON.stringify(nodes), ...files });
  const whole = { [file('a')]: savedAt(NOW), [file('b')]: savedAt(NOW) };

  it('is whole if each primary with slots is there', async () => {
    expect(await backup(whole)).toMatchObject({
      wholeCluster: true,
      skipped: [],
      topologyPath: expect.stringMatching(/nodes\.json$/),
    });
  });

  it.each([
    ['a node that failed over', file('d')],
    ['a node that was removed', file('e')],
    ['a node at its earlier address', file('a', 'earlier')],
    ['no node', 'dump.rdb'],
  ])('skips the file of %s, even a damaged one', async (_, name) => {
    for (const contents of [savedAt(NOW - 60), ''])
      expect(await backup({ ...whole, [name]: contents })).toMatchObject({
        names: Object.keys(whole),
        skipped: [name],
      });
  });

  it.each([
    ['no file', {}],
    ["only the file of a replica's time as a primary", { [file('d')]: savedAt(NOW - 60) }],
  ])('is refused if a primary has %s', async (_, files) => {
    await expect(backup({ [file('b')]: savedAt(NOW), ...files })).rejects.toThrow(/no file of h:1 \(a{40}\)/);
  });

  it("takes a replica's recent snapshot for its primary's", async () => {
    const { holders, wholeCluster } = await backup({
      [file('b')]: savedAt(NOW),
      [file('d')]: savedAt(NOW + 5),
    });
    expect([...holders.values()].map(({ id }) => id[0])).toEqual(['b', 'a']);
    expect(wholeCluster).toBe(true);
  });

  it('reads files that were renamed, as of no known node', async () => {
    expect(await backup({ '1.rdb': RDB, '2.rdb': RDB, [file('e')]: RDB })).toMatchObject({
      names: ['1.rdb', '2.rdb'],
      holders: new Map(),
      wholeCluster: false,
    });
  });
});

describe('a data directory', () => {
  const [BASE, INCREMENT] = ['aof/a.aof.2.base.rdb', 'aof/a.aof.2.incr.aof'];
  const SET = '*3\r\n$3\r\nSET\r\n$1\r\na\r\n$1\r\nb\r\n';
  const SELECT = '*2\r\n$6\r\nSELECT\r\n$1\r\n0\r\n';
  const aof = (commands) => ({
    [BASE]: savedAt(NOW),
    [INCREMENT]: commands,
    'aof/a.aof.1.base.rdb': savedAt(NOW - 600),
    'aof/a.aof.1.incr.aof': SET,
    'aof/a.aof.manifest':
      'file a.aof.2.base.rdb seq 2 type b\nfile a.aof.1.incr.aof seq 1 type h\nfile a.aof.2.incr.aof seq 2 type i\n',
  });
  /** The AOF was last written a minute after its base. */
  const read = async (files, lastWrite = NOW + 60) => {
    const directory = folder(files);
    for (const name of Object.keys(files)) utimesSync(`${directory}/${name}`, lastWrite, lastWrite);
    return (await listInputs([directory])).names.map((name) => relative(directory, name));
  };

  it.each([
    ['a base with no later writes', { ...aof(SELECT), 'dump.rdb': savedAt(NOW - 1) }, BASE],
    ['a base alone', aof(''), BASE],
    ['a snapshot saved after the last write', { ...aof(SET), 'dump.rdb': savedAt(NOW + 61) }, 'dump.rdb'],
    [
      'a snapshot beside an AOF that was turned off',
      { ...aof(''), 'dump.rdb': savedAt(NOW + 1) },
      'dump.rdb',
    ],
    [
      'a newer single AOF',
      { 'appendonly.aof': savedAt(NOW), 'dump.rdb': savedAt(NOW - 1) },
      'appendonly.aof',
    ],
    [
      'a snapshot beside an older single AOF',
      { 'appendonly.aof': SET, 'dump.rdb': savedAt(NOW + 61) },
      'dump.rdb',
    ],
  ])('gives %s', async (_, files, current) => {
    expect(await read(files)).toEqual([current]);
  });

  it.each([
    ['an old snapshot', { ...aof(SET), 'dump.rdb': savedAt(NOW - 1) }, undefined],
    ['a snapshot between the base and the writes', { ...aof(SET), 'dump.rdb': savedAt(NOW + 30) }, undefined],
    ['a snapshot, once file times are lost', { ...aof(SET), 'dump.rdb': savedAt(NOW + 30) }, 0],
    ['a snapshot, in a single file', { 'appendonly.aof': SET, 'dump.rdb': savedAt(NOW) }, undefined],
    [
      'a snapshot, with a damaged manifest',
      { ...aof(SET), 'aof/a.aof.manifest': '', 'dump.rdb': savedAt(NOW) },
      undefined,
    ],
    ['only the base', aof(SET), undefined],
  ])('refuses writes beside %s', async (_, files, lastWrite) => {
    await expect(read(files, lastWrite)).rejects.toThrow(/this AOF holds commands.*BGSAVE/);
  });

  const config = (me, end = 99) =>
    [
      `a h:1@2 master - 0 0 1 connected 0-${end}`,
      `b h:2@3 master - 0 0 2 connected ${end + 1}-16383`,
      'c h:3@4 slave a 0 0 1 connected',
    ]
      .map((line) => (line.startsWith(me) ? line.replace(/master|slave/, 'myself,$&') : line))
      .join('\n');

  it("ties a replica's snapshot to its primary", async () => {
    const { holders } = await list({ 'dump.rdb': RDB, 'nodes-6379.conf': config('c') });
    expect([...holders.values()]).toMatchObject([{ id: 'a', slots: [[0, 99]] }]);
  });

  it('ties none of several snapshots to the node of nodes.conf', async () => {
    expect(await list({ '1.rdb': RDB, '2.rdb': RDB, 'nodes.conf': config('a') })).toMatchObject({
      holders: new Map(),
      topologyPath: expect.stringMatching(/nodes\.conf$/),
    });
  });

  it('takes the topology of several only if they agree', async () => {
    const [a, b, later] = [config('a'), config('b'), config('b', 50)].map((text) =>
      folder({ 'dump.rdb': RDB, 'nodes.conf': text }),
    );
    expect((await listInputs([a, b])).topologyPath).toBe(`${a}/nodes.conf`);
    expect(await listInputs([a, later])).toMatchObject({ topologyPath: undefined, skipped: { length: 2 } });
  });
});

it('refuses the same file twice, naming both', async () => {
  const parent = folder({ 'a.csv': CSV });
  const file = `${parent}/a.csv`;
  linkSync(file, path('hard'));
  symlinkSync(file, path('soft'));
  await expect(listInputs([file, path('hard')])).rejects.toThrow(/a\.csv and .*hard are the same file/);
  await expect(listInputs([path('soft'), parent])).rejects.toThrow(/soft and .*a\.csv are the same file/);
  await expect(listInputs(['-', '-'])).rejects.toThrow(/standard input/);
});
