import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { open as openFile } from 'node:fs/promises';
import { gzipSync, zstdCompressSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { openInput } from '../../src/formats/index.ts';
import { decompress } from '../../src/io/decompress.ts';
import { streamSource } from '../../src/io/source.ts';
import { fixture } from '../support/cli.ts';
import { allBytes, inputs, latin1, lines } from '../formats/support.ts';

const { open, path, save } = inputs();
const keys = (count) => Buffer.from(lines(count, (index) => `user:${index % 997}:cart`));
const expectBytes = async (opening, expected) =>
  expect((await allBytes(opening)).equals(expected)).toBe(true);

describe('gzip', () => {
  const text = keys(300_000);
  const packed = gzipSync(text);

  it('joins members and allows zero padding', async () => {
    await expectBytes(
      open(Buffer.concat([packed, gzipSync(''), packed, Buffer.alloc(200_000)])),
      Buffer.concat([text, text]),
    );
  });

  it.each([
    ['a cut header', packed.subarray(0, 2)],
    ['a cut body', packed.subarray(0, packed.length >> 1)],
    ['a cut trailer', packed.subarray(0, -1)],
    ['a wrong checksum', Buffer.concat([packed.subarray(0, -8), Buffer.alloc(4), packed.subarray(-4)])],
    ['text after the end', Buffer.concat([packed, latin1('more:keys\n')])],
    ['a member after a hole', Buffer.concat([packed, Buffer.alloc(9), packed])],
    ['a member after a long hole', Buffer.concat([packed, Buffer.alloc(3 << 20), packed])],
  ])('refuses %s', async (_, bytes) => {
    await expect(allBytes(open(bytes))).rejects.toThrow(/gzip data is damaged/);
  });
});

describe('zstd', () => {
  // Made by `zstd -19` from keys(30_000), which is several blocks.
  const packed = readFileSync(fixture('input/keys.txt.zst'));
  const text = keys(30_000);

  it('joins frames and passes over skippable ones', async () => {
    const skippable = Buffer.from('502a4d1803000000616263', 'hex');
    await expectBytes(
      open(Buffer.concat([skippable, packed, skippable, packed])),
      Buffer.concat([text, text]),
    );
  });

  it('refuses a file cut anywhere', async () => {
    for (const length of [4, 5, 9, 12, 100, packed.length - 5, packed.length - 4, packed.length - 1]) {
      await expect(allBytes(open(packed.subarray(0, length)))).rejects.toThrow(/zstd data is damaged/);
    }
  });

  it('never gives other bytes for a changed bit', async () => {
    for (let at = 5; at < packed.length; at += 13) {
      const changed = Buffer.from(packed);
      changed[at] ^= 1 << (at % 8);
      const outcome = await allBytes(open(changed, { inputFormat: 'list' })).then(
        (bytes) => (bytes.equals(text) ? 'same' : 'different'),
        (error) => error.code,
      );
      expect(outcome, `byte ${at}`).toMatch(/same|bad-zstd/);
    }
  });

  it('refuses a huge window before it allocates one', async () => {
    await expect(open(Buffer.from('28b52ffd00a00b000061', 'hex'))).rejects.toThrow(
      /window over 32 MiB.*zstd -dc/,
    );
  });

  describe.each([-1, 0, 1, 3, 5])('where a chunk ends %i bytes after a frame', (past) => {
    const content = randomBytes(100_000);
    const frame = zstdCompressSync(content);
    async function unpack(...parts) {
      const all = Buffer.concat(parts);
      async function* chunks() {
        yield all.subarray(0, frame.length + past);
        yield all.subarray(frame.length + past);
      }
      return allBytes(decompress(await streamSource('pipe', chunks())));
    }

    it('reads the next frame', async () => {
      expect((await unpack(frame, frame)).equals(Buffer.concat([content, content]))).toBe(true);
    });

    it.each([
      ['text', latin1('more:keys\n')],
      ['zeros', Buffer.alloc(9)],
      ['the start of a frame', frame.subarray(0, 2)],
    ])('refuses %s after it', async (_, rest) => {
      await expect(unpack(frame, rest)).rejects.toThrow(/zstd data is damaged/);
    });
  });

  it('unpacks a bomb a chunk at a time', async () => {
    const blocks = Buffer.alloc(4 * 100_000, Buffer.from('0200100a', 'hex'));
    const input = await open(Buffer.concat([Buffer.from('28b52ffd0038', 'hex'), blocks]));
    const chunks = input.chunks()[Symbol.asyncIterator]();
    expect((await chunks.next()).value.length).toBeLessThanOrEqual(1 << 20);
    await chunks.return();
  });
});

describe('encodings', () => {
  const text = lines(100_000, (index) => `🦉:${index}`);
  const wide = Buffer.from(`\ufeff${text}`, 'utf16le');

  it('decodes UTF-16 of either order, also under gzip and against the flag', async () => {
    await expectBytes(open(Buffer.from(wide).swap16()), Buffer.from(text));
    await expectBytes(open(gzipSync(wide), { encoding: 'gbk' }), Buffer.from(text));
  });

  it('decodes a named encoding', async () => {
    await expectBytes(open(latin1('\x80:caf\xe9\n'), { encoding: 'windows-1252' }), Buffer.from('€:café\n'));
  });

  it('leaves a snapshot alone', async () => {
    const snapshot = latin1('REDIS0009\xff\0\0\0\0\0\0\0\0');
    await expectBytes(open(gzipSync(snapshot), { encoding: 'gbk' }), snapshot);
  });

  it('refuses what does not decode', async () => {
    await expect(allBytes(open(wide.subarray(0, -1)))).rejects.toThrow(/ends inside a utf-16le character/);
    await expect(open(latin1('caf\xe9\n'), { encoding: 'utf-8' })).rejects.toThrow(/not valid utf-8/);
    await expect(open('a\n', { encoding: 'klingon' })).rejects.toThrow(/--encoding klingon is not known/);
  });
});

describe.skipIf(!existsSync('/proc/self/fd'))('sources', () => {
  it('decides the same when a pipe gives a few bytes at a time', async () => {
    const text = `Report\r\nkey;size\r\n${lines(9000, (index) => `k${index};${index}`)}`;
    const packed = gzipSync(text);
    execFileSync('mkfifo', [path('pipe')]);
    const opening = openInput(path('pipe'), {});
    const reading = allBytes(opening);
    const pipe = await openFile(path('pipe'), 'w');
    for (let at = 0, step = 1; at < packed.length; at += step++)
      await pipe.write(packed.subarray(at, at + step));
    await pipe.close();
    expect(String(await reading)).toBe(text);
    expect((await opening).dialect).toEqual((await open(text)).dialect);
  });

  it('holds no descriptor until it is read', async () => {
    const names = [save(keys(50_000)), save(gzipSync(keys(500_000), { level: 0 }))];
    const before = readdirSync('/proc/self/fd').length;
    for (let round = 0; round < 20; round++) for (const name of names) await openInput(name, {});
    expect(readdirSync('/proc/self/fd').length).toBe(before);
  });
});
