import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { render, traffic } from '../../dist/index.js';
import { expectRefusal, scratchFolder, slotscope } from '../support/cli.ts';
import { expectedSlot } from '../support/oracle.ts';
import { expectValidMetrics, lacksPromtool } from '../support/promtool.ts';
import { logOf, times } from './support.ts';

const { write } = scratchFolder();
const read = (commands, options = {}) => traffic(write('node.log', logOf(commands)), options);
const background = times(3000, (id) => `GET user:${id}`);
const onFirstNode = background.filter((command) => expectedSlot(command.slice(4)) < 5461);

describe('the verdict', () => {
  test.each([
    ['idle', false, times(50, 'GET a'), /Too little traffic/],
    ['even', false, background, /Traffic is even/],
    ['spread', true, [...background, ...onFirstNode, ...onFirstNode], /moving slots can even that out/],
    [
      'hot-key',
      false,
      [...background, ...times(20_000, 'GET a')],
      /Moving slots cannot help.*mostly read: cache it/,
    ],
    [
      'hot-key',
      true,
      [...background, ...times(3000, 'INCR a')],
      /only brings its primary down to about 1\.50x[^]*mostly written: split it/,
    ],
    [
      'hot-tag',
      false,
      [...background, ...times(20_000, (id) => `GET {acme}:${id}`)],
      /hash tag \{acme\}[^]*drop that hash tag/,
    ],
  ])('is %s, and moving helps: %s', async (kind, movingHelps, commands, words) => {
    const report = await read(commands, { nodes: 3 });
    expect(report.verdict).toMatchObject({ kind, movingHelps });
    expect((await render(report)).replace(/\s+/g, ' ')).toMatch(words);
  });

  test('does not depend on the length of the lists', async () => {
    const commands = [...background, ...times(3000, 'INCR a')];
    expect((await read(commands, { nodes: 3, top: 0 })).verdict).toEqual(
      (await read(commands, { nodes: 3 })).verdict,
    );
  });
});

describe('several logs', () => {
  const rest = background.filter((command) => !onFirstNode.includes(command));

  test('of different nodes cover the same time, and those of one node follow each other', async () => {
    const [first, later] = [
      write('1.log', logOf(onFirstNode)),
      write('1.later.log', logOf(onFirstNode, 1_800_000_100)),
    ];
    const second = write('2.log', logOf(rest, 1_800_000_200));
    expect((await traffic([first, second])).seconds).toBeCloseTo((rest.length - 1) / 1000, 5);
    expect((await traffic([first, later])).seconds).toBeCloseTo((2 * (onFirstNode.length - 1)) / 1000, 5);
  });

  test('are pointed out where one is missing or short', async () => {
    const codes = async (...logs) =>
      (
        await traffic(
          logs.map((log, at) => write(`${at}.log`, logOf(log))),
          { nodes: 3 },
        )
      ).warnings.map(({ code }) => code);
    expect(await codes(onFirstNode)).toEqual(['missing-logs']);
    expect(await codes([...onFirstNode, ...times(100, onFirstNode[0])], rest)).toEqual(['uneven-logs']);
  });
});

describe('a hash tag is proposed', () => {
  const uuid = (id) => `${String(id).padStart(8, 'a')}-12d3-4a56-b789-426614174000`;
  test.each([
    [(id) => `MGET user:${id}:name user:${id}:mail`, ['user:{100}:name', 'user:{100}:mail']],
    [(id) => `RENAME cart_${id} order:${id}:items`, ['cart_{100}', 'order:{100}:items']],
    [
      (id) => `DEL user:${id}:post:${id + 1000} user:${id}:post:${id + 2000}`,
      ['user:{100}:post:1100', 'user:{100}:post:2100'],
    ],
    [(id) => `DEL job:${uuid(id)} job:${uuid(id)}:lock`, [`job:{${uuid(100)}}`, `job:{${uuid(100)}}:lock`]],
    [(id) => `DEL {user}:${id} {cart}:${id}`, ['user:{100}', 'cart:{100}']],
    [(id) => `MGET user:${id} user:${id + 1}`, null],
    [(id) => `MGET user:${id}:name user:${id}:mail user:${id + 1}:name`, null],
    [(id) => `SMOVE a:${id} b:${id % 7 === 2 ? id : 1} x`, null],
  ])('%#', async (command, keys) => {
    const { groups } = (await read(times(200, (id) => command(100 + id)))).crossSlot;
    expect(groups).toHaveLength(1);
    expect(groups[0].cure && groups[0].cure.keys.map(({ key }) => key)).toEqual(keys);
  });
});

test('a key whose name begins those of others is not their pattern', async () => {
  const { crossSlot } = await read([
    ['GET', 'top'],
    ['GET', ''],
    ['MGET', 'd3', 'top1'],
  ]);
  expect(crossSlot.groups[0].patterns.map(({ pattern }) => pattern)).toEqual(['*', 'top*']);
});

test('the count stays exact where there are too many patterns to keep apart', async () => {
  const word = (number) => `w${number.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])}`;
  const pairs = times(22_500, (index) => [`${word(index % 150)}:x`, `${word(Math.floor(index / 150))}:y`]);
  const { crossSlot } = await read(pairs.map((keys) => ['MGET', ...keys]));
  expect(crossSlot.commands).toBe(pairs.filter(([a, b]) => expectedSlot(a) !== expectedSlot(b)).length);
});

describe('every format', () => {
  const commands = [
    ...times(300, 'SET {private}<b>hot VALUE'),
    ...times(300, (id) => `MSET private:${id}:a VALUE private:${id}:b VALUE`),
    'EVAL VALUE 0',
    { client: 'lua', words: 'GET private:undeclared' },
    'privatecommand VALUE',
  ];
  const log = write('formats.log', logOf(commands));
  const run = async (...flags) => (await slotscope(['traffic', log, '--nodes', '3', ...flags])).stdout;

  test.each(['text', 'markdown', 'html', 'json', 'csv', 'prometheus'])(
    '%s shows names, no values, and no names with --redact',
    async (format) => {
      const [plain, redacted] = await Promise.all([
        run('-v', '-f', format),
        run('-v', '-f', format, '--redact'),
      ]);
      expect(plain).toContain('private');
      expect(plain).not.toContain('VALUE');
      expect(redacted).toContain('node-3');
      expect(redacted).not.toMatch(/private/i);
    },
  );

  test('a CSV has a row for each slot, primary or prefix', async () => {
    const rows = async (...flags) => parse(await run('-f', 'csv', ...flags), { columns: true });
    const [slots, nodes, prefixes] = await Promise.all([
      rows(),
      rows('--per', 'node'),
      rows('--per', 'prefix'),
    ]);
    expect([slots.length, nodes.length, prefixes.length]).toEqual([16384, 3, 4]);
    expect(slots[expectedSlot('private')]).toMatchObject({ writes: '300', busy_key: '{private}<b>hot' });
  });

  test.skipIf(lacksPromtool)('the metrics are valid', async () => {
    const text = await run('-f', 'prometheus');
    expectValidMetrics(text);
    expect(text).toContain('slotscope_traffic_cross_slot_commands 300\n');
  });

  test.each([
    [[log, '--window', '5s'], /--window is for a running cluster/],
    [[log, log], /same file/],
    [[log, '-f', 'csv', '--per', 'node'], /--topology FILE or --nodes N/],
  ])('%# is refused', async (args, message) => {
    await expectRefusal(['traffic', ...args], message);
  });
});
