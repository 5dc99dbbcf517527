// Logs, real and written by hand, and load for the tests of traffic.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'vitest';
import { eventually, program } from '../support/servers.ts';

const ESCAPES = {
  '\\': '\\\\',
  '"': '\\"',
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
  '\x07': '\\a',
  '\b': '\\b',
};

/** An argument as a server writes it in a log. */
function quote(word) {
  const bytes = Buffer.from(typeof word === 'number' ? String(word) : word).toString('latin1');
  return `"${bytes.replace(/["\\]|[^ -~]/g, (byte) => ESCAPES[byte] ?? `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`)}"`;
}

/** A command is a list of arguments or a string of them, or `{ client, database, words }`. They come 1 ms apart. */
export function logOf(commands, start = 1_800_000_000) {
  const lines = commands.map((command, index) => {
    const { client = '10.0.0.9:50000', database = 0, words = command } = command;
    const text = (typeof words === 'string' ? words.split(' ') : words).map(quote).join(' ');
    return `${(start + index / 1000).toFixed(6)} [${database} ${client}] ${text}\n`;
  });
  return `OK\n${lines.join('')}`;
}

export const times = (count, make) =>
  Array.from({ length: count }, (_, index) => (typeof make === 'function' ? make(index) : make));

/** What the build's own redis-cli prints for MONITOR while `work` runs. */
export async function monitorDuring(build, { host, port, client }, work) {
  const child = spawn(program(build, 'cli'), ['-h', host, '-p', port, 'monitor']);
  let log = '';
  child.stdout.setEncoding('latin1').on('data', (text) => (log += text));
  try {
    await eventually(() => expect(log).toMatch(/^OK/));
    await work();
    await client.echo('end of log');
    await eventually(() => expect(log).toContain('"end of log"\n'));
    return log.slice(0, log.lastIndexOf('\n') + 1);
  } finally {
    if (child.kill()) await once(child, 'exit');
  }
}

/** Sends the commands again and again until it is disposed of. It resolves once they have all been sent once. */
export async function keepSending(client, commands) {
  const sendAll = () => client.pipeline(commands).exec();
  let isSending = true;
  await sendAll();
  const loop = (async () => {
    while (isSending) {
      await sendAll();
      await new Promise((resolve) => setTimeout(resolve, 5));
    }
  })();
  return {
    async [Symbol.asyncDispose]() {
      isSending = false;
      await loop;
    },
  };
}
