import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { evenTopology, findTags, lookUpKeys, parseTopology, render } from '../../src/index.ts';
import { keysFromLine, openKeyList } from '../../src/formats/key-list.ts';
import { BIN, expectRefusal, scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';
import { bitwiseCrc16, expectedSlot, expectedTag } from '../support/oracle.ts';

const { write, path } = scratchFolder();
const PARTLY_COVERED = parseTopology('a 0-5460\nb 9191\nc');
const latin1 = (keys) => keys.map((key) => Buffer.from(key).toString('latin1'));

describe('keys', () => {
  test('known answers', () => {
    const { keys } = lookUpKeys(['user:01', 'order:{01}:details', '123456789'], PARTLY_COVERED);
    expect(keys).toMatchObject([
      { hashed: 'user:01', hasTag: false, crc16: 49839, slot: 687, owner: { id: 'a' } },
      { hashed: '01', hasTag: true, slot: 9191, owner: { id: 'b' } },
      { crc16Hex: '0x31C3', owner: null },
    ]);
  });

  test('any bytes agree with the oracle, and can be had back', async () => {
    const byte = fc.oneof(fc.constantFrom(0x7b, 0x7d), fc.nat(255));
    const agrees = (bytes) => {
      const key = Buffer.from(bytes);
      const [found] = lookUpKeys([key]).keys;
      expect(found.slot).toBe(expectedSlot(key));
      expect(found.crc16).toBe(bitwiseCrc16(Buffer.from(expectedTag(key) ?? key, 'latin1')));
      expect(found.keyHex ? Buffer.from(found.keyHex, 'hex') : Buffer.from(found.key)).toEqual(key);
    };
    await fc.assert(fc.property(fc.array(byte), agrees), { seed: 2, numRuns: 500 });
  });

  test.each([
    [['user:01'], /^user:01 is in slot 687, on a\./],
    [['order:02'], /slot 11575, which no primary owns/],
    [['order:{01}:details', 'order:{01}:summary'], /^All 2 keys are in slot 9191, on b\. They can share/],
    [['user:01', 'b'], /^CROSSSLOT: these 2 keys are in 2 slots/],
    [['\x1b[2J'], /^\\x1b\[2J is in/],
  ])('the verdict on %j', async (keys, verdict) => {
    expect(await render(lookUpKeys(keys, PARTLY_COVERED))).toMatch(verdict);
  });

  test('a typed line is split as redis-cli splits it', () => {
    expect(latin1(keysFromLine(String.raw` a\n "b c" 'd\n' "\xff\"" "" à`))).toEqual([
      'a\\n',
      'b c',
      'd\\n',
      '\xff"',
      '',
      '\xc3\xa0',
    ]);
    expect(() => keysFromLine('"a b')).toThrow(/quote is not closed/);
  });
});

describe('hash tags', () => {
  test('every slot has one of at most four characters', () => {
    const { tags } = findTags({ slots: '0-16383' });
    expect(tags.map(({ tag }) => expectedSlot(`x{${tag}}`))).toEqual([...Array(16384).keys()]);
    expect(tags.filter(({ tag }) => !/^[a-z\d]{1,4}$/.test(tag))).toEqual([]);
  });

  test('every primary that owns slots has one', () => {
    const [a, b, ...rest] = findTags({ nodes: ['all'] }, PARTLY_COVERED).tags.map(({ tag }) =>
      expectedSlot(tag),
    );
    expect([a <= 5460, b, rest]).toEqual([true, 9191, []]);
  });

  test.each([
    [{ slots: '16384' }, evenTopology(3), /not a list of slots/],
    [{ nodes: ['c'] }, PARTLY_COVERED, /c owns no slots/],
    [{ nodes: ['z'] }, PARTLY_COVERED, /No primary is called/],
    [{ nodes: ['a'] }, undefined, /needs a topology/],
  ])('refuses %j', (targets, topology, message) => {
    expect(() => findTags(targets, topology)).toThrow(message);
  });
});

describe('lists', () => {
  async function keysOf(contents, options = {}) {
    const keys = [];
    for await (const batch of (await openKeyList(write('keys', contents), options)).batches)
      keys.push(...batch);
    return latin1(keys);
  }

  test.each([
    [
      'bytes, with repeats',
      Buffer.from('a\xff\n b \n b \n\\x41', 'latin1'),
      ['a\xff', ' b ', ' b ', '\\x41'],
    ],
    ['a Windows file', '\ufeffkey\r\n\r\nb\r\n', ['key', 'b']],
    ['UTF-16', Buffer.from('\ufeffé\r\n', 'utf16le'), ['\xc3\xa9']],
    ['a pasted reply', '127.0.0.1:6379> keys *\n1) "a\\xff"\n2) ""\n127.0.0.1:6379> ', ['a\xff', '']],
    ['a --csv reply', '"a,b","c\\"d"\n', ['a,b', 'c"d']],
  ])('reads %s', async (_, contents, keys) => {
    expect(await keysOf(contents)).toEqual(keys);
  });

  test('refuses an error from redis-cli far into a list', () => {
    const keys = Array.from({ length: 9000 }, (_, index) => `user:${index}:profile\n`).join('');
    const input = `${keys}Error: Server closed the connection\n`;
    return expectRefusal(['slot', '-'], /line 9001: .*Server closed/, { input });
  });

  test('refuses a table and an endless key', async () => {
    await expect(keysOf('key,size\na,1\nb,2\n')).rejects.toThrow(/not a plain list/);
    expect(await keysOf('a,1\nb,2\n', { inputFormat: 'list' })).toEqual(['a,1', 'b,2']);
    await expect(keysOf(`a\n${'b'.repeat(9 << 20)}`)).rejects.toThrow(/line 2: .*the limit/);
  });
});

describe('the command', () => {
  test('takes binary keys as arguments', async () => {
    const { keys } = await slotscopeJson(['slot', '--escape', 'redis', 'a\\xff', '--nodes', '1']);
    expect(keys).toMatchObject([
      { keyHex: '61ff', slot: expectedSlot([0x61, 0xff]), owner: { id: 'node-1' } },
    ]);
  });

  test('reads the topology from a pipe', async () => {
    const { tags } = await slotscopeJson(['slot', '--tag-for-node', 'b', '--topology', '-'], {
      input: 'a 0-9\nb 10',
    });
    expect(expectedSlot(tags[0].tag)).toBe(10);
  });

  test('gives one whole report on a list of several batches', async () => {
    const keys = Array.from({ length: 20_001 }, (_, index) => `k[${index}]`);
    const input = keys.join('\n');
    const slots = keys.map(expectedSlot);
    expect(
      (await slotscope(['slot', '-f', 'json'], { input })).stdout ===
        (await render(lookUpKeys(keys), { format: 'json' })),
    ).toBe(true);
    await slotscope(['slot', '--out', path('slots.csv')], { input });
    expect(parse(readFileSync(path('slots.csv')), { columns: true }).map(({ slot }) => Number(slot))).toEqual(
      slots,
    );
    const { stdout } = await slotscope(['slot'], { input });
    expect(stdout.match(/k\[\d+\]/g)).toEqual(keys);
    expect(stdout.match(/CROSSSLOT: these \S+/g)).toEqual(['CROSSSLOT: these 20,001']);
  });

  test.each([
    [['a\ufffd'], /--escape redis/],
    [['a', '--tag-for-slot', '1'], /not both/],
    [['--topology', '-'], /keys as arguments/],
  ])('refuses %j', (args, message) => expectRefusal(['slot', ...args], message));

  // util-linux's script lends the command a terminal.
  test.skipIf(spawnSync('script', ['--version']).status !== 0)('prompts on a terminal', () => {
    const { stdout, status } = spawnSync('script', ['-qec', '"$NODE" "$BIN" slot', '/dev/null'], {
      input: '"open\nuser:01 order:02\nexit\n',
      env: { ...process.env, NODE: process.execPath, BIN, SHELL: '/bin/sh', NO_COLOR: '1' },
      encoding: 'utf8',
      timeout: 30_000,
    });
    expect(stdout).toMatch(/slot> .*quote is not closed.*CROSSSLOT.*687.*11575/s);
    expect(status).toBe(0);
  });
});
