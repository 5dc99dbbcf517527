import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { analyze, render, scan } from '../../src/index.ts';
import { expectRefusal, slotscopeJson } from '../support/cli.ts';
import { expectedHistogram } from '../support/oracle.ts';
import { expectKeys, inputs, latin1, lines } from './support.ts';

const { save, open } = inputs();
const ID = 'a1'.repeat(20);
const WARNING =
  "Warning: Using a password with '-a' or '-u' option on the command line interface may not be safe.\n";
const RDB_TOOLS = 'database,type,key,size_in_bytes,encoding,num_elements,len_largest_element,expiry\n';
const warningsOf = async (text, options = {}) => (await open(text, options)).warnings.map(({ code }) => code);

describe('lists', () => {
  it.each([
    ['a BOM and CRLF', '\ufeffa\r\nb\r\n', ['a', 'b']],
    ['the password warning', `${WARNING}a\n`, ['a']],
    ['a shell prompt', 'me@box:~$ redis-cli --no-raw --scan\n"a\\n"\n', ['a\n']],
    [
      'a session',
      'db:6379> auth x\nOK\ndb:6379[2]> keys *\n1) "a" \n2) "b"\n(1.20s)\n  \ndb:6379[2]>',
      ['a', 'b'],
    ],
    ['pages of SCAN', '1) "7"\n2) 1) "a"\nh:6379> scan 7\n1) "0"\n2) 1) "b"\n', ['a', 'b']],
    ['a raw SCAN reply', '$ redis-cli --raw scan 0\n0\n7\na\n', ['7', 'a']],
    ['a padded paste', '  "a "  \n  "b"\t\n', ['a ', 'b']],
    ['an empty reply', 'h:6379> keys *\n(empty array)\n', []],
    ['--csv replies', '"a","key","b","size"\n', ['a', 'key', 'b', 'size']],
    ['--csv replies of two nodes', '"a","b"\n"c"\n', ['a', 'b', 'c']],
    ["a key column's name alone", '#TYPE x\n"Key"\n"a""b"\n', ['a"b']],
  ])('reads %s', (_, text, keys) => expectKeys(save(text), keys));

  it('reads a --csv reply that is longer than the head', () => {
    const keys = Array.from({ length: 9000 }, (_, index) => `user:${index}`);
    return expectKeys(save(`"${keys.join('","')}"\n`), keys);
  });

  it.each([
    [['REDIS0011', 'b']],
    [['{"id":1}:cart', '{"id":2}:cart']],
    [['{"id":1}', 'a', 'b']],
    [['["a"]x', '[1]']],
    [['[]', 'a']],
    [['<html>', 'a']],
    [['<user:12>', '<user:13>']],
    [['user:12>', 'user:13>']],
    [['ERR count', 'a']],
    [['OK', 'a']],
    [['PK', 'BZh', 'PAR1']],
    [['the key to memory', 'a|key|size']],
    [['"a"', 'b']],
    [['1', '2', 'x', '3', ID]],
    [['year 2020-2024', 'pages 0-100']],
    [['a\rb', 'c']],
    [['\xac\xed\0\x05t\0\x01a', '\xac\xed\0\x05t\0\x01b']],
  ])('takes %j for the keys they are', (keys) =>
    expectKeys(save(latin1(`${keys.join('\n')}\n`)), keys.map(latin1)),
  );
});

describe('tables', () => {
  it.each([
    ['a title that holds a known name', 'Size, by node\n\nKey Name,Memory Usage (Bytes)\na,5\n', {}, 5],
    ['sep=', 'sep=|\nkey|n|size\na|1|5\n', {}, 5],
    ['bars', 'key|size\na|5\n', {}, 5],
    ['memory before size', 'key,size,memory\na,3,500\n', {}, 500],
    ['an exact size before a rounded one', 'key,memory,size\na,2.5K,2560\n', {}, 2560],
    ['a unit in the header', 'key\tSize (KiB)\na\t1.5\n', {}, 1536],
    ['--size-units', 'key,size_kb\na,2\n', { sizeUnits: 1000 }, 2000],
    ['grouping with commas', 'key,size\na,"1,234"\n', {}, 1234],
    ['grouping with points', 'key;size\na;1.234\n', {}, 1234],
    ['--decimal-mark', 'key;size\na;1,500 KiB\n', { decimalMark: ',' }, 1536],
    ["rct's decimal units", `${RDB_TOOLS}0,set,"a","1,5kB",hash,6,"1 B",""\n`, {}, 1500],
    ['a report that a spreadsheet grouped', `${RDB_TOOLS}0,set,a,"600,000",hash,6,1,\n`, {}, 600_000],
    ['named columns', 'Report\nid;weight\na;5\n', { keyColumn: 'ID', sizeColumn: 'weight' }, 5],
    ['numbered columns', '5 a\n', { keyColumn: '2', sizeColumn: 1, delimiter: ' ' }, 5],
    ['no sizes on request', 'key,size,unit\na,5,count\n', { sizeColumn: 'none' }, 0],
  ])('reads %s', (_, text, options, bytes) => expectKeys(save(text), [{ key: 'a', bytes }], options));

  it.each([
    ['rct', '"1,5kB",hash,6,"1 B",""', 'say ""hi"",x', 1500],
    ['rct without units', '"1500",hash,6,"1",""', 'say ""hi"",x', 1500],
    ['a spreadsheet', '"1,500",hash,6,"1,200","Jan 5, 2027"', 'say "hi",x', 1500],
  ])('reads the quotes in a key as %s writes them', (_, cells, key, bytes) =>
    expectKeys(save(`${RDB_TOOLS}0,set,"say ""hi"",x",${cells}\n`), [{ key, bytes }]),
  );

  it('keeps a row whose key is a column name', () =>
    expectKeys(save('a,1\nkey,2\nb,3\n'), ['a', 'key', 'b'], { keyColumn: 1 }));

  it('takes the first row for data under --no-header', () =>
    expectKeys(save('key\na\n'), ['key', 'a'], { header: false }));

  it('names the columns it uses, and leaves one that only shares a name', async () => {
    const { columns, dialect } = await open('DB,Key,Type,items,PTTL\nmain,a,hash,3,500\n');
    expect(columns).toEqual({ key: 'Key', type: 'Type', elements: 'items', expiry: 'PTTL' });
    expect(dialect).toMatchObject({ timeLeftUnit: 1 });
    expect((await open('key,ttl\na,4102444800000\n')).dialect).toMatchObject({ timeLeftUnit: 0 });
  });
});

it.each([
  ['a\\x41\n', 'literal-escapes'],
  ['"caf\\u00e9"\n', 'literal-escapes'],
  [latin1('caf\xe9\n'), 'not-utf8'],
  ['key,size\na,5 KB\n', 'assumed-size-units'],
  ['1) "7"\n2) 1) "a"\n', 'partial-dump'],
  [`key,size\n${lines(100, (index) => `k${index},${900 - index}`)}`, 'partial-dump'],
  ['["\\\\xff"]', 'literal-escapes'],
  ['', 'empty-input'],
])('warns: $1', async (text, code) => {
  expect(await warningsOf(text)).toEqual([code]);
});

it('does not warn of a character that the head cuts in two', async () => {
  for (const pad of ['', 'a', 'ab', 'abc'])
    expect(await warningsOf(`${pad}${'🦉'.repeat(20_000)}\n`)).toEqual([]);
});

it.each([
  ['PK\x03\x04....[Content_Types].xml', /xlsx.*CSV/],
  ['PK\x03\x04....keys.csv', /zip archive/],
  [gzipSync(`${'dump.rdb'.padEnd(257, '\0')}ustar\0`), /tar archive/],
  [gzipSync(gzipSync(gzipSync('a'))), /many times over/],
  ['\xfd7zXZ\0', /xz/],
  ['PAR1\x15\x04', /Parquet/],
  ['<?xml version="1.0"?><keys/>', /XML/],
  [Buffer.from(Array.from({ length: 4096 }, (_, index) => index * 37)), /binary data.*--input-format list/],
  [Buffer.from('user:1\r\nuser:2\r\n', 'utf16le'), /--encoding utf-16le/],
  ['SYNC sent\nREDIS0011\xfa\x09redis-ver', /RDB file with a damaged start/],
  ['*2\r\n$6\r\nSELECT\r\n$1\r\n0\r\n', /AOF/],
  ['a\rb\rc\r', /CR alone/],
  ['h:6379> keys *\r1) "a"\r', /CR alone/],
  ['a\r\r\nb\r\r\n', /CR CR LF/],
  ['```\na\n```\n', /Markdown/],
  ['\n# Scanning the entire keyspace to find biggest keys as well as\n', /--memkeys/],
  ['database,prefix,size,size_readable,key_count\n0,a,1,1B,1\n', /prefix has no slot/],
  [`${WARNING}(error) NOPERM this user has no permissions\n`, /line 2.*NOPERM/],
  ['a\nb\nError: Server closed the connection\n', /line 3.*Server closed/],
  ['>>> Calling keys *\n127.0.0.1:7000: a\nb\n', /--cluster call/],
  ['\x1b[29;1m>>> Calling\x1b[0m keys *\n127.0.0.1:7000: a\nb\n', /--cluster call/],
  ['ERROR,"LOADING Redis is loading"\n', /LOADING/],
  [`h:7000> cluster nodes\n${ID} h:7000@17000 myself,master - 0 0 1 connected 0-16383\n`, /--topology/],
  [`0\n16383\n10.0.0.1\n7000\n${ID}\n`, /--topology/],
  [`[{"slots":[0,16383],"nodes":[{"id":"${ID}"}]}]`, /--topology/],
  [`[\n {\n  "name": "${ID}",\n  "host": "h"}]`, /--topology/],
  ['# planned\na 0-8000,8002\nb 8001,8003-16383\n', /--topology/],
  ['{\n  "kind": "plan",\n  "moves": []\n}', /plan or report/],
  ['a,1\nb,2\n', /--key-column/],
  ['key,1\nb,2\n', /--key-column/],
  ['id;weight\na;1\nb;2\n', /--key-column/],
  ['"a","x"\n"b","y"\n', /--key-column.*--input-format redis-cli/],
  ['name,size\na,1\n', /1 "name", 2 "size".*--key-column/],
  ['key,key,size\na,b,1\n', /more than one.*--key-column/],
  ['key,size,unit\na,5,count\n', /--size-column none/],
  ['key,size\n,1\n,2\n', /key column is empty/],
  ['size, key\n1, a\n', /padded/],
  ['a\nsort,key\nb\n', /line 2.*--input-format list/],
  ['"a"\n"b"\n"c', /line 3.*cut short/],
  ['1) "a"\n2) "b"\n3) "c"\nd"\n', /line 4/],
  [`key,size${',c'.repeat(5000)}\n`, /limit is 4096/],
])('refuses what is no dump, or reads two ways: $1', async (text, message) => {
  await expect(scan(save(typeof text === 'string' ? latin1(text) : text))).rejects.toThrow(message);
});

it.each([
  [{ keyColumn: 'id' }, /--key-column id matches no column.*1 "key"/],
  [{ keyColumn: 0 }, /counted from 1/],
  [{ sizeColumn: 3 }, /--size-column 3 matches no column/],
  [{ sizeColumn: 1 }, /both the key and the size/],
  [{ delimiter: '::' }, /--delimiter/],
  [{ inputFormat: 'xlsx' }, /--input-format must be one of/],
])('refuses %j', async (options, message) => {
  await expect(open('key,size\na,1\n', options)).rejects.toThrow(message);
});

it.each(['text', 'markdown', 'csv', 'json'] as const)('refuses a report saved as %s', async (format) => {
  const report = await render(analyze(await scan(save('key,size\na,1\nb,20\n')), undefined, {}), { format });
  await expect(scan(save(report))).rejects.toThrow(/plan or report/);
});

it.each(['Total,60', ',60'])('refuses the row of totals %j', async (row) => {
  await expect(scan(save(`key,size\na,10\nb,20\nc,30\n${row}\n`))).rejects.toThrow(/total of the others/);
  await expectKeys(save(`key,size\na,10\nb,20\nc,3\n${row}\n`), ['a', 'b', 'c', row.split(',')[0]]);
});

it('knows a profile that was indented, sorted or saved as UTF-16', async () => {
  const text = '\ufeff{\r\n  "byType": {},\r\n  "format": "slotscope-profile"\r\n}';
  for (const bytes of [text, Buffer.from(text, 'utf16le')])
    expect((await open(bytes)).dialect.kind).toBe('profile');
});

it('reads standard input and refuses from the command line', async () => {
  const input = gzipSync(Buffer.from('\ufeffid\tn\r\ncafé\t7\r\n', 'utf16le'));
  const { slots } = await slotscopeJson(['analyze', '-', '--key-column', 'id', '--size-column', 'n'], {
    input,
  });
  expect(slots).toMatchObject(expectedHistogram([{ key: 'café', bytes: 7 }]));
  await expectRefusal(['analyze', '-'], /standard input.*gzip/, { input: input.subarray(0, -3) });
});

it.each([
  ['a file', (text) => text],
  ['gzip', gzipSync],
])('refuses a long scan with an error among its keys, as %s', async (_, pack) => {
  const keys = (count) => lines(count, (index) => `user ${index}`);
  const path = save(pack(`${keys(200_000)}\nI/O error\n${keys(30_000)}`));
  await expect(scan(path)).rejects.toThrow(/line 200002: .*error among the keys.*I\/O error/);
  expect((await scan(path, { inputFormat: 'list' })).sources[0].keys).toBe(230_001);
});

it.each([
  '(error) CLUSTERDOWN The cluster is down',
  '-NOAUTH Authentication required.',
  'WRONGPASS invalid username-password pair or user is disabled.',
  'Warning: AUTH failed',
  'Could not connect to Valkey at 127.0.0.1:7001: Connection refused',
  'Error: Server closed the connection',
  'SCAN error: ERR unknown command',
])('finds "%s" far into a list', async (error) => {
  const keys = lines(20_000, (index) => `${index % 9000 === 0 ? 'Top ten' : 'User'}:${index}`);
  await expect(scan(save(`${keys}${error}\nlast\n`))).rejects.toThrow(/line 20001: .*error among the keys/);
});
