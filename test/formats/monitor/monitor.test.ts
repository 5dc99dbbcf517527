import { gzipSync, zstdCompressSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { traffic } from '../../../dist/index.js';
import { READ_LOG_PART } from '../../../src/formats/monitor/part.ts';
import { LogSum } from '../../../src/formats/monitor/sum.ts';
import { createKernel } from '../../../src/kernel/kernel.ts';
import { expectRefusal, scratchFolder, slotscopeJson } from '../../support/cli.ts';
import { expectedSlot } from '../../support/oracle.ts';
import { logOf, times } from '../../traffic/support.ts';

const { write } = scratchFolder();
const read = (log, options = {}) => traffic(write('node.log', log), options);
const figures = ({ totals, hotKeys, slots, crossSlot }) => ({
  totals,
  hotKeys,
  slots,
  crossing: crossSlot.commands,
});

const SAMPLE = logOf(['SET user:1 Ann', 'get user:1', 'MGET user:1 user:2', 'PING']);

test('any bytes in keys and values give the counts of a plain tally', async () => {
  const word = fc.array(fc.constantFrom(0x5c, 0x5c, 0x22, 0x78, 0x20, 0x0a, 0x7b, 0x7d, 0x61, 0xff), {
    maxLength: 150,
    size: 'max',
  });
  const key = fc.oneof(word, fc.constantFrom([], [0x61], [0x7b, 0x61, 0x7d, 0x22]));
  const pairs = fc.array(fc.tuple(key, word), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(
    fc.array(fc.tuple(fc.boolean(), pairs), { maxLength: 30 }),
    async (generated) => {
      const slots = {
        commands: Array(16384).fill(0),
        writes: Array(16384).fill(0),
        bytes: Array(16384).fill(0),
      };
      const uses = new Map();
      let crossing = 0;
      const commands = generated.map(([writes, numbers]) => {
        const groups = numbers.map((pair) =>
          pair.slice(0, writes ? 2 : 1).map((bytes) => Buffer.from(bytes)),
        );
        const touched = new Set(groups.map(([name]) => expectedSlot(name)));
        crossing += Number(touched.size > 1);
        for (const slot of touched) slots.commands[slot]++;
        for (const slot of writes ? touched : []) slots.writes[slot]++;
        for (const name of new Set(groups.map(([name]) => name.toString('hex'))))
          uses.set(name, (uses.get(name) ?? 0) + 1);
        return [writes ? 'MSET' : 'MGET', ...groups.flat()];
      });
      const report = await read(logOf(commands), { top: 1000 });
      const bytes = commands.flat().reduce((total, { length }) => total + length, 0);
      const isSame = (figure) => report.slots[figure].join() === slots[figure].join();
      expect([isSame('commands'), isSame('writes'), report.crossSlot.commands]).toEqual([
        true,
        true,
        crossing,
      ]);
      expect([report.totals.bytes, report.slots.bytes.reduce((total, part) => total + part)]).toEqual([
        bytes,
        bytes,
      ]);
      expect(
        new Map(
          report.hotKeys.map((hot) => [hot.keyHex ?? Buffer.from(hot.key).toString('hex'), hot.commands]),
        ),
      ).toEqual(uses);
    },
  );
  await fc.assert(property, { seed: 19, numRuns: 40 });
});

test('each key gets the bytes of its own value', async () => {
  const { hotKeys } = await read(logOf([['MSET', 'a', '"\xe9"', 'b', 'x'.repeat(100), 'c', '']]));
  expect(hotKeys.map(({ key, bytes }) => [key, bytes])).toEqual([
    ['a', 9],
    ['b', 101],
    ['c', 1],
  ]);
});

test('a command may have more keys than a batch', async () => {
  const report = await read(
    logOf([
      ['DEL', ...times(5000, (index) => `{a}\n${index % 3000}`)],
      ['DEL', ...times(3000, '{a}'), 'b'],
    ]),
  );
  expect(report.hotSlots.map(({ slot, commands }) => [slot, commands])).toEqual([
    [expectedSlot('a'), 2],
    [expectedSlot('b'), 1],
  ]);
  expect(report.prefixes.reduce((total, { writes }) => total + writes, 0)).toBe(3002);
  expect(report.crossSlot.commands).toBe(1);
});

test('a busy key keeps exact counts among more keys than are held', async () => {
  const report = await read(
    logOf(times(90_000, (index) => (index % 3 ? `GET key:${index}` : index % 3000 ? 'GET hot' : 'DEL hot'))),
  );
  expect(report.hotKeys[0]).toMatchObject({ key: 'hot', commands: 30_000, writes: 30 });
  expect(report.hotKeys[0].missedCommands).toBeUndefined();
  expect(report.hotKeys).toHaveLength(1);
});

describe('a log gives the same figures', () => {
  test.each<[string, (log: string) => string | Buffer]>([
    ['with Windows line ends', (log) => log.replaceAll('\n', '\r\n')],
    ['with spaces at the ends of lines', (log) => log.replaceAll('\n', '  \n')],
    ['from PowerShell', (log) => Buffer.from(`\ufeff${log.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['as it comes over the wire', (log) => log.replace(/(.*)\n/g, '+$1\r\n')],
    [
      'copied from a terminal',
      (log) => `$ redis-cli\n127.0.0.1:6379> monitor\n${log}^C(4.20s)\n127.0.0.1:6379> \n`,
    ],
    ['without its first line and its last line feed', (log) => log.slice(3, -1)],
    ['from Redis 2.4', (log) => log.replace(/ \[.*?\]/g, '')],
    ['from a Unix socket', (log) => log.replaceAll('10.0.0.9:50000', 'unix:/run/my redis.sock')],
    ['over IPv6', (log) => log.replaceAll('10.0.0.9', '[::1]')],
    ['in gzip', (log) => gzipSync(log)],
    ['in zstd', (log) => zstdCompressSync(log)],
  ])('%s', async (_, change) => {
    const expected = figures(await read(SAMPLE));
    expect(expected).toMatchObject({ totals: { commands: 4, reads: 2, writes: 1 }, crossing: 1 });
    expect(figures(await read(change(SAMPLE)))).toEqual(expected);
  });

  test('from a pipe', async () => {
    expect(figures(await slotscopeJson(['traffic', '-'], { input: gzipSync(SAMPLE) }))).toEqual(
      figures(await read(SAMPLE)),
    );
  });

  test('in byte ranges that cut transactions and scripts anywhere', async () => {
    const other = (words) => ({ client: '10.0.0.8:1', words });
    const inside = (words) => ({ client: 'lua', words });
    // The first transaction begins further back than a range looks at first.
    const opening = logOf(['MULTI', ...times(12, other(['SET', 'filler', 'x'.repeat(100_000)]))]);
    const rest = logOf(
      [
        'MGET a b',
        'GET c',
        'EXEC',
        other('EVAL script 1 k'),
        inside('GET k'),
        inside('GET undeclared'),
        'MGET a b',
        'MULTI',
        other('GET z'),
        'GET a',
        'GET b',
        'EXEC',
      ],
      1_800_000_001,
    );
    const path = write('ranges.log', opening + rest);
    const size = opening.length + rest.length;
    const thread = { kernel: createKernel(), afterRead() {} };
    const sumOf = async (...ranges) => {
      const sum = new LogSum();
      for (const range of ranges)
        sum.add('log', await READ_LOG_PART.run({ path, size, range, settings: {} }, thread));
      const { findings, commands, logs, slots } = sum.result();
      return { findings, commands, logs, slots: slots.commands.join() };
    };
    const whole = await sumOf([0, size]);
    expect(
      whole.findings.map(({ kind, command, count, example }) => [kind, command, count, example.line]),
    ).toEqual([
      ['cross-slot', 'multi', 1, 16],
      ['undeclared-keys', 'eval', 1, 19],
      ['cross-slot', 'mget', 1, 22],
      ['cross-slot', 'multi', 1, 25],
    ]);
    for (let cut = opening.length; cut < size - 1; cut += 23)
      expect(await sumOf([0, cut], [cut, cut + 1], [cut + 1, size])).toEqual(whole);
  });
});

test('commands from an address that an earlier client left after MULTI still count', async () => {
  expect((await read(logOf(['MULTI', 'MGET a b', 'MGET a b', 'GET c']))).crossSlot.commands).toBe(2);
});

test('a value may be longer than the window', async () => {
  const report = await read(
    logOf([
      'GET a',
      ['MSET', 'big', '"\x01'.repeat(2 << 20), 'b', 'x'],
      ['SADD', 'set', ...times(1 << 20, 'member')],
      'GET a',
    ]),
  );
  expect(report.totals).toMatchObject({ commands: 4, bytes: 8 + (9 + (4 << 20)) + (7 + (6 << 20)) });
  expect(report.hotKeys.map(({ key }) => key)).toEqual(['a', 'b', 'big', 'set']);
});

test.each([10, 25, 45])(
  'a last line that is cut after %i bytes is left out, with a warning',
  async (length) => {
    const report = await read(SAMPLE + logOf(['SET user:3 Bob']).slice(3, 3 + length));
    expect(report).toMatchObject({ totals: { commands: 4 }, warnings: [{ code: 'cut-line' }] });
  },
);

test('unknown commands are counted and named', async () => {
  const report = await read(
    logOf(['JSON.GET doc:1 $', 'json.get doc:2', 'CLIENT SETNAME web', 'OBJECT FREQ a']),
  );
  expect(report.unknownCommands).toMatchObject([{ command: 'json.get', commands: 2 }]);
  expect(report.commands.map(({ command }) => command)).toEqual([
    'json.get',
    'client|setname',
    'object|freq',
  ]);
  expect(report.warnings).toMatchObject([{ message: expect.stringContaining('2 unknown commands') }]);
});

test.each([
  ['a list of keys', 'user:1\nuser:2\n', /line 1: this is not MONITOR output/],
  ['a CSV', '"key","bytes"\n"a","1"\n', /line 1: this is not MONITOR output/],
  ['an error', 'NOAUTH Authentication required.\n', /line 1: redis-cli saved an error here: "NOAUTH/],
  ['nothing', '', /empty/],
  ['a damaged line', SAMPLE.replace('"Ann"', '"Ann'), /line 2: this command is cut short or damaged\. Take/],
  ['two lines run together', SAMPLE.replace('"Ann"\n', ''), /line 2: this command is cut short or damaged/],
  ['too many keys', logOf([['DEL', ...times(300_000, 'k')]]), /line 2: this command has more keys/],
])('%s is refused', async (_, log, message) => {
  await expectRefusal(['traffic', write('bad.log', log)], message);
});
