import { describe, expect, test } from 'vitest';
import { parseTopology, scan } from '../../src/index.ts';
import { expectHistogram, listDialect, scanInRanges } from '../support/scan.ts';
import { expectKeys, inputs, lines } from './support.ts';

const scratch = inputs();
const { save } = scratch;
const KEYS = ['user:1', 'user:2', 'cart:{7}:a', 'cart:{7}:b', 'feed:9', 'job:5'];
const SIZES = [72, 72, 4200, 310, 1_048_600, 96];
const each = (line) => lines(KEYS.length, (at) => line(KEYS[at], SIZES[at]));

describe('lines that are not key names', () => {
  test.each([
    [each((key, size) => `${size} ${key}`), /size.*--key-column 2/],
    [each((key, size) => `${String(size).padStart(9)}  ${key}`), /size.*--key-column 2/],
    [each((key, size) => `${key} ${size}`), /size.*--key-column 1/],
    [each((key, size) => `${key}: ${size} bytes`), /size/],
    [each((key, size) => `${key} => (integer) ${size}`), /size/],
    [each((key, size) => `Key: ${key}, Size: ${size}`), /size/],
    [each((key, size) => `${key} string ${size}`), /size/],
    [each((key, size) => `${key}|${size}`), /size/],
    [each((key, size) => `${key}=${size}`), /size/],
    [each((key, size) => `${key} uses ${size} bytes of memory`), /size/],
    [each((key, size) => `${key} ${size} -1`), /size/],
    [each((key, size) => `${size} song:Let It Be ${key}`), /size/],
    [each((key) => `${key} ttl=-1`), /number beside the key/],
    [each((key, size) => `${key} {"n":${size}}`), /look like rows/],
    [each((key, size) => `${key}\n{"n":${size}}`), /followed or preceded/],
    [each((key) => `MULTI\nINCR ${key}\nEXEC`), /commands/],
    [each((key) => `redis-cli -p 7000 set ${key} v`), /commands/],
    [each((key) => `${key},name,ann\n${key},city,oslo`), /each element/],
    [each((key, size) => `${key}\n${size}`), /line with its size/],
    [each((key, size) => `${size}\n${key}`), /line with its size/],
    [each((key, size) => `${key}\nhash\n(integer) ${size}`), /line with its size/],
    [each((key) => `${key} hash`), /look like rows/],
    [each((key) => `${key}\tsome value`), /look like rows/],
    [`SELECT 0\n${each((key) => `SET ${key} v`)}`, /commands/],
    [each((key) => `hset ${key} f v`), /commands/],
    [each((key) => `"RPUSH" "${key}" "x"`), /commands/],
    ['*2\n$6\nSELECT\n$1\n0\n', /commands/],
    [each((key) => `db=0 ${key} . name -> ann`), /each element/],
    [each((key) => `${key} name ann\n${key} city oslo`), /each element/],
    [`key,field,value\n${each((key) => `${key},name,ann\n${key},age,41`)}`, /each element/],
    [each((key) => `{"key":"${key}","member":"a"}\n{"key":"${key}","member":"b"}`), /each element/],
    [
      `OK\n${each((key) => `1700000000.000001 [0 10.0.0.9:50000] "GET" "${key}"`)}`,
      /MONITOR.*slotscope traffic/,
    ],
    [each((key) => `  ${key}`), /blanks/],
    ['Keys\n"a"\n"b"\n"c"\n', /in quotes, but not all/],
    ['17\na\nb\n', /cursor/],
    ['"17","a","b"\n', /cursor/],
    ['a,1\nkey,size\nz,2\n', /line 2: there are rows above/],
    ['key,size\n1.23457E+15,5\n', /rounded/],
    ['{"key":"a\\ufffd"}\n', /U\+FFFD/],
    ['[{"\\u00c3\\u00a9":"","\\u00ff!":""}]', /names are binary/],
    ['database,type,key_prefix,size_in_bytes,count\n0,string,user,144,2\n', /prefixes/],
    ['{"prefix":"user","size":144}\n', /prefixes/],
  ])('%j is refused', (text, message) => expect(scan(save(text))).rejects.toThrow(message));

  test('the flags that the message names read the sizes', () =>
    expectKeys(
      save(each((key, size) => `${size} ${key}`)),
      KEYS.map((key, at) => ({ key, bytes: SIZES[at] })),
      { keyColumn: 2, sizeColumn: 1, delimiter: ' ' },
    ));
});

test.each([
  [['SET of tools', '12 monkeys', '404', 'user:1', 'GET well soon', 'song:Let It Be', 'user:2']],
  [['room 1', 'room 2', 'room 3', 'hall 1', 'hall 2']],
  [['GET /users', 'GET /orders', 'GET /users/7']],
  [['log:2027-01-01 10:00', 'log:2027-01-01 11:00', 'log:2027-01-02 10:00', 'log:2027-01-02 11:00']],
  [['city:New York', 'city:New Delhi', 'city:San Jose', 'city:San Diego']],
  [['auth0|8273645', 'auth0|1209384', 'auth0|5550123']],
  [['SELECT * FROM users WHERE id = 1', 'SELECT * FROM users WHERE id = 2', 'SELECT name FROM shops']],
  [['GET example.com/users/1', 'GET example.com/users/2', 'GET example.com/']],
  [['film:Heat (1995)', 'film:Up (2009)', 'film:Alien (1979)']],
  [['search:iphone 15', 'search:galaxy tab 9', 'search:air max 90']],
  [['12 Baker Street', '7 Mill Lane', '221 High Road']],
  [['users::SimpleKey [ann,3]', 'users::SimpleKey [bob,3]', 'users::SimpleKey [cy,4]']],
  [['wish list 1', 'wish list 2', 'wish list 3']],
  [['lock:a:uid=1234', 'lock:b:uid=1235', 'lock:c:uid=99']],
  [['1001', '1002', '1003', '1004']],
])('these are keys: %j', (keys) => expectKeys(save(keys.join('\n')), keys));

describe('notices', () => {
  const NOTICES = [
    'Defaulted container "redis" out of: redis, metrics',
    'Defaulting container name to redis.',
    "Use 'kubectl describe pod/redis-0' to see all of the containers in this pod.",
    'Unable to use a TTY - input is not a terminal or the right kind of file',
    "Warning: Using a password with '-a' or '-u' option on the command line interface may not be safe.",
    'pod "redis-client" deleted',
    'Connection to cache-1 closed.',
    "E0105 10:00:00.123456   12345 memcache.go:287] couldn't get resource list for metrics.k8s.io/v1beta1",
  ];

  test.each(NOTICES)('%s is no key, and no node', async (notice) => {
    await expectKeys(save(`${notice}\na\n${notice}\r\nb\n${notice}`), ['a', 'b']);
    await expectKeys(save(`${notice}\n"a"\n${notice}\n"b"\n`), ['a', 'b']);
    await expectKeys(save(`${notice}\n["a"]\n`), ['a']);
    expect(parseTopology(`${notice}\nleft 0-99\n${notice}\nright 100-16383\n`).primaries).toHaveLength(2);
  });

  test('are skipped wherever a range ends, and still count as lines', async () => {
    const text = lines(KEYS.length, (at) => `${NOTICES[at]}\n${KEYS[at]}`);
    const dialect = listDialect({ mayHoldStrayLines: true });
    for (let rangeBytes = 11; rangeBytes < text.length; rangeBytes += 13) {
      const { counts } = await scanInRanges(scratch, text, dialect, { rangeBytes });
      expectHistogram(
        counts,
        KEYS.map((key) => ({ key })),
      );
      const failed = scanInRanges(scratch, `${text}command terminated with exit code 137\n`, dialect, {
        rangeBytes,
      });
      await expect(failed).rejects.toThrow(/line 13: there is an error among the keys/);
    }
  });
});

describe('sizes that are not MEMORY USAGE', () => {
  test.each([
    ['{"db":0,"key":"user:1","ttl":-1,"type":"string","value":"abc","size":3}\n', 3, /lengths of the values/],
    ['key,value,size\nuser:1,abc,3\n', 3, /lengths of the values/],
    ['key,value_length\nuser:1,300\n', 300, /lengths of the values/],
    ['key,rdb_size,expire_at\nuser:1,72,\\N\n', 72, /serialized/],
    ['{"key":"user:1","serializedlength":72}\n', 72, /serialized/],
  ])('%j is rough', async (text, bytes, kind) => {
    const { sources, warnings } = await expectKeys(save(text), [{ key: 'user:1', bytes }]);
    expect(sources[0].roughBytes).toBe(bytes);
    expect(warnings).toMatchObject([{ code: 'rough-sizes', message: expect.stringMatching(kind) }]);
  });

  test.each(['key,rdb_size,memory\nuser:1,4,56\n', '{"key":"user:1","size":56,"value":"abc"}\n'])(
    '%j is not',
    async (text) => {
      const { sources } = await expectKeys(save(text), [{ key: 'user:1', bytes: 56 }]);
      expect(sources[0].roughBytes).toBeUndefined();
    },
  );
});

test('a report that adds columns to those of redis-rdb-tools quotes no key either', () =>
  expectKeys(
    save(
      'database,type,key,size_in_bytes,encoding,num_elements,len_largest_element,expiry,idle,freq,slot_id\n' +
        '0,string,geo:48.1,11.5,72,string,1,3,Permanent,0,0,0\n',
    ),
    [{ key: 'geo:48.1,11.5', bytes: 72 }],
  ));

test.each(['key,type\na,ReJSON-RL\nb,hash\n', '{"key":"a","type":"ReJSON-RL"}\n'])(
  'the module types of %j are named',
  async (text) => {
    const { sources } = await scan([save(text), save('key,type\nc,set\n')], { threads: 1 });
    expect(sources.map(({ moduleTypes }) => moduleTypes)).toEqual([['ReJSON-RL'], undefined]);
  },
);
