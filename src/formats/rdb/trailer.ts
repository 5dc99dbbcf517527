// What may follow a snapshot in the same file.
import type { Warning } from '../../model/errors.ts';
import { snapshotError } from './faults.ts';

/** No more than this is looked at. */
export const TRAILER_BYTES = 64 << 10;

/** Marks the end of a diskless transfer. `redis-cli --rdb -` cannot cut it off what it has written to a pipe. */
const END_MARKER = /^[0-9a-f]{40}/;
const KEYLESS_COMMANDS = ['select', 'multi', 'exec', 'ping', 'script', 'function'];

/** `trailer` holds a byte in each character, and lies at `offset`. */
export function checkTrailer(trailer: string, name: string, offset: number): Warning[] {
  const rest = trailer.replace(END_MARKER, '');
  const restOffset = offset + trailer.length - rest.length;
  if (/^\s*(REDIS|VALKEY)\d/.test(rest)) {
    const cause = 'a second snapshot follows the first. Give each as a file of its own.';
    throw snapshotError('joined-snapshots', name, restOffset, cause);
  }
  if (/^[*#]/.test(rest)) {
    if (trailer.length < TRAILER_BYTES && leavesKeysAlone(rest)) return [];
    const cause =
      'this is an AOF, and the commands after its RDB preamble change the keys. ' +
      'Take a snapshot with BGSAVE or `redis-cli --rdb`, and give that.';
    throw snapshotError('aof-commands', name, restOffset, cause);
  }
  if (/^[\s\0]*$/.test(rest)) return [];
  const message = `${name}: the bytes from offset ${restOffset} on follow the end of the snapshot, and were ignored.`;
  return [{ code: 'bytes-after-snapshot', message }];
}

/** Whether the text is nothing but an AOF's annotations and whole commands that touch no key. */
export function leavesKeysAlone(commands: string): boolean {
  const token = /#.*\r\n|\*(\d+)\r\n|\$(\d+)\r\n/y;
  let expectsName = false;
  while (token.lastIndex < commands.length) {
    const match = token.exec(commands);
    if (!match) return false;
    const [, wordCount, wordLength] = match;
    if (wordLength !== undefined) {
      const word = commands.slice(token.lastIndex, token.lastIndex + Number(wordLength));
      if (expectsName && !KEYLESS_COMMANDS.includes(word.toLowerCase())) return false;
      token.lastIndex += word.length + 2;
    }
    expectsName = wordCount !== undefined;
  }
  return true;
}
