import { describe, expect, test } from 'vitest';
import { InputError } from '../../../src/model/errors.ts';
import { MAX_KEY_BYTES } from '../../../src/model/limits.ts';
import { seededRandom } from '../../../src/model/random.ts';
import { rounds } from '../../support/fuzz.ts';
import { bytes, length, listpack, record, redis74, snapshot, string } from './build.ts';
import { ALL_FORMS } from './forms.ts';
import { read, snapshotFixture } from './read.ts';

const ROUNDS = rounds(150);
const key = record(0, 'key', string('value'));

test.each([
  ['a wrong header', bytes('REDIS00x2', 255), /offset 0: this is not the header/],
  ['version 0', snapshot('REDIS0000'), /offset 0: this is not the header/],
  [
    'an unknown type',
    snapshot('REDIS0012', key, record(99, 'key')),
    /offset 20: unknown type or opcode 99 in RDB 12/,
  ],
  [
    "Redis's type in Valkey's format",
    snapshot('VALKEY080', record(24, 'key')),
    /unknown type or opcode 24 in Valkey RDB 80/,
  ],
  [
    'a type of a newer format',
    snapshot('REDIS0016', record(34, 'key')),
    /opcode 34 in RDB 16.*newer than slotscope/,
  ],
  [
    'a module without tags',
    snapshot('REDIS0008', record(6, 'key')),
    /offset 9: type or opcode 6 cannot be read/,
  ],
  ['an early function', snapshot('REDIS0010', 246), /opcode 246 cannot be read/],
  ['a bad length', snapshot('REDIS0012', record(0, 'key', 0x90)), /offset 14: impossible length/],
  ['a bad string form', redis74(record(0, 'key', 0xc4)), /impossible length/],
  ['a huge string', redis74(record(0, 'key', length(2 ** 62))), /impossible length of 4611686018427387904/],
  ['a huge hash', redis74(record(4, 'key', length(2 ** 50))), /impossible length/],
  ['more than LZF can hold', redis74(record(0, 'key', 0xc3, 2, length(2 ** 30), 0, 0)), /impossible length/],
  [
    'a value past the end',
    redis74(record(0, 'key', length(2 ** 39), 'x'.repeat(100))),
    /truncated.*needs 549,755,813,779 more bytes/,
  ],
  ['a long key', redis74(0, length(MAX_KEY_BYTES + 1)), /key of 1,048,577 bytes is past the limit/],
  ['an LZF match before the start', redis74(0, 0xc3, 2, 3, 0x20, 5, 0), /does not decompress/],
  ['an LZF key of the wrong length', redis74(0, 0xc3, 2, 3, 0, 'a', 0), /does not decompress/],
  [
    'a listpack of the wrong size',
    redis74(record(20, 'key', string(bytes(listpack([]), 0)))),
    /packed value/,
  ],
  ['an unknown list node', redis74(record(18, 'key', 1, 3, 0)), /unknown kind/],
  [
    'an import of slots that do not exist',
    snapshot('VALKEY080', 243, 0, 1, 0, length(16384)),
    /slots that do not exist/,
  ],
])('%s is refused', async (_, data, message) => {
  for (const options of [{}, { piece: 1 }]) {
    await expect(read(data, options)).rejects.toThrow(message);
  }
});

test('a changed byte gives a bad checksum, unless there is none', async () => {
  const data = snapshot('REDIS0012', key);
  data.write('V', data.indexOf('value'));
  await expect(read(data)).rejects.toThrow(/dump.rdb, offset 21: bad checksum/);
  expect(Object.keys((await read(data.fill(0, data.length - 8))).keys)).toEqual(['key']);
});

test('a snapshot cut at any byte is refused as truncated', async () => {
  const data = snapshotFixture('redis88-module.rdb');
  for (let size = 0; size < data.length; size++) {
    await expect(read(data.subarray(0, size))).rejects.toThrow(`offset ${size}: the snapshot is truncated`);
  }
});

describe.each([
  ['rare records', ALL_FORMS],
  ...['redis62-cli-stdout', 'redis74-lru', 'redis88-cli', 'redis88-module', 'valkey91-aof-base'].map(
    (name) => [name, snapshotFixture(`${name}.rdb`).subarray(0, name.endsWith('stdout') ? -40 : undefined)],
  ),
])('random damage to %s', (_, original) => {
  const random = seededRandom(original.length);
  const below = (limit) => Math.floor(random() * limit);
  const TELLING_BYTES = [0, 0x3f, 0x7f, 0x80, 0x81, 0xc0, 0xc3, 0xf3, 0xf7, 0xfa, 0xfc, 0xff];

  function damaged() {
    const body = Buffer.from(original.subarray(0, -8));
    for (let count = 1 + below(3); count > 0; count--) {
      const at = 9 + below(body.length - 9);
      const kind = below(4);
      if (kind === 0) body[at] ^= 1 << below(8);
      else if (kind === 1) body[at] = below(30);
      else if (kind === 2)
        body.fill(TELLING_BYTES[below(TELLING_BYTES.length)], at, Math.min(at + 1 + below(3), body.length));
      else body.copyWithin(at, below(body.length), at + below(200));
    }
    return body.equals(original.subarray(0, -8)) ? damaged() : body;
  }

  /** Anything but a result or a refusal, such as a trap, fails the test. */
  const outcome = (data, options) =>
    read(data, options).catch((error) => {
      if (error instanceof InputError) return { refusal: error.code };
      throw error;
    });

  test('is refused', async () => {
    for (let round = 0; round < ROUNDS; round++) {
      const result = await outcome(bytes(damaged(), original.subarray(-8)));
      // Damage may spell an end with no checksum, and then what follows is reported.
      expect(
        result.refusal ?? result.warnings.find(({ code }) => code === 'bytes-after-snapshot'),
      ).toBeDefined();
    }
  });

  test('has one outcome without a checksum, however the bytes arrive', async () => {
    for (let round = 0; round < ROUNDS; round++) {
      const data = bytes(damaged(), Buffer.alloc(8));
      expect(JSON.stringify(await outcome(data, { piece: 1 + below(300) }))).toBe(
        JSON.stringify(await outcome(data)),
      );
    }
  });
});
