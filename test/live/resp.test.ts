import { describe, expect, onTestFinished, test } from 'vitest';
import { Connection, ErrorReply } from '../../src/live/connection.ts';
import { readAccess } from '../../src/live/endpoint.ts';
import { Framer, Replies } from '../../src/live/resp.ts';
import { lacks, startServer } from '../support/servers.ts';

test('replies are the same wherever their bytes are cut', () => {
  const wire = Buffer.from(
    '+OK\r\n:-12\r\n$4\r\na\r\nb\r\n$0\r\n\r\n$-1\r\n*-1\r\n*3\r\n*0\r\n*1\r\n:7\r\n-ERR no\r\n',
  );
  const [ok, lines, empty] = ['OK', 'a\r\nb', ''].map((text) => Buffer.from(text));
  for (let size = 1; size <= wire.length; size++) {
    const replies = [];
    const framer = new Framer();
    const runs = [3, 1, 3];
    for (let at = 0; at < wire.length; at += size) {
      framer.push(wire.subarray(at, at + size));
      for (let bytes; !framer.isEmpty && (bytes = framer.take(runs[0]));) {
        const run = new Replies(bytes);
        replies.push(...Array.from({ length: runs.shift() }, () => run.value((text) => ({ text }))));
      }
    }
    expect(replies, `chunks of ${size}`).toEqual([
      ok,
      -12,
      lines,
      empty,
      null,
      null,
      [[], [7], { text: 'ERR no' }],
    ]);
  }
});

describe.skipIf(lacks('system'))('a connection', () => {
  async function open(timeout = 60) {
    const server = await startServer('system');
    onTestFinished(server.stop);
    const access = readAccess(server.url, { timeout });
    return { server, connection: await Connection.open(access.seed, access) };
  }

  test('carries text, numbers and bytes, and goes on after an error', async () => {
    const { server, connection } = await open();
    const large = Buffer.alloc(3_000_000, '\r\n\xff', 'latin1');
    const replies = await connection.attempt([['SET', 'clé😀', large], ['NOPE'], ['INCRBY', 'n', -5]]);
    expect(replies).toEqual([Buffer.from('OK'), expect.any(ErrorReply), -5]);
    expect(large.equals(await server.client.getBuffer('clé😀'))).toBe(true);
    expect(large.equals(await connection.call('GET', 'clé😀'))).toBe(true);
  });

  test('fails its commands when the server stays silent', async () => {
    const { connection } = await open(1);
    await expect(connection.call('BLPOP', 'nothing', 0)).rejects.toThrow(/No answer.*timed out/);
    expect(connection.closed).toBe(true);
  });
});
