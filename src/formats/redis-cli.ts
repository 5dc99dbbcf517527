// Finds the keys among what redis-cli and the shell print around them, and refuses errors saved in their place.
import type { Warning } from '../model/errors.ts';
import { CLI_PROMPT, ERROR_LINE, NOTICE } from '../model/redis-cli.ts';
import { AS_LIST } from './foreign.ts';
import { excerpt, type Head, type Line, readable, type TextStart } from './head.ts';

/** Above bare keys, one of which might look like a prompt, it takes a command to be sure. */
const COMMAND = /> +(keys|scan|auth|select|ping|dbsize|readonly|cluster|$)( |$)/i;
const SHELL_PROMPT = /^(.{0,200}[$#>%] )(\S+ ){0,8}\S*(redis|valkey)-cli(\.exe)?( |$)/;
const REDIRECT = /^-> Redirected to slot \[/;

/** Messages that no key spells out by chance. Each must be a sentence to the kernel's `findSentence`. */
export const KNOWN_ERROR =
  /^(?:\(error\) [A-Z]+ |-?NOAUTH Authentication required|-?WRONGPASS invalid|(Warning: )?AUTH failed|Could not connect to (Redis|Valkey) at |Error: (Server closed|Connection reset)|I\/O error$|SCAN error: |Error from server[ :]|command terminated with exit code \d|the input device is not a TTY)/m;

/** Where the reply starts: past any notices, the prompts, the `OK` of an `AUTH`, and the cursor of a raw `SCAN`. */
export function skipPreamble(head: Head): TextStart {
  let start = head.start;
  let previous = '';
  for (;;) {
    const [line]: (Line | undefined)[] = head.lines(start, 1);
    if (!line) return start;
    const isSession = CLI_PROMPT.test(previous) || REDIRECT.test(previous);
    const isChatter = isSession && (line.text === 'OK' || REDIRECT.test(line.text));
    const isCursor = / scan \d/i.test(previous) && /^\d+$/.test(line.text);
    if (!isChatter && !isCursor && !isNoise(line.text) && !SHELL_PROMPT.test(line.text)) return start;
    previous = line.text;
    start = head.after(line);
  }
}

export function cursorWarnings(head: Head, cursor = '0'): Warning[] {
  if (cursor === '0') return [];
  return [
    head.warning(
      'partial-dump',
      'this SCAN reply has a cursor other than 0, so it holds only some of the keys. Use redis-cli --no-raw --scan.',
    ),
  ];
}

export function isNoise(text: string): boolean {
  return (CLI_PROMPT.test(text) && COMMAND.test(text)) || NOTICE.test(text);
}

/** Raw and --csv output do not set a cursor apart from the keys. */
export function refuseBareCursor(head: Head, items: string[]): void {
  if (items.length < 2 || !items.every((item, at) => /^\d+$/.test(item) === (at === 0))) return;
  throw head.error(
    'not-key-names',
    'it starts with a number, as a reply to SCAN starts with its cursor. Remove that, or dump with redis-cli --no-raw --scan. If the number is a key, name the format with --input-format.',
  );
}

export function refuseServerError(head: Head, lines: Line[]): void {
  const isOnlyErrors = lines.every(({ text }) => ERROR_LINE.test(text));
  if (!isOnlyErrors && !KNOWN_ERROR.test(head.text)) return;
  const line = lines.find(({ text }) => isOnlyErrors || KNOWN_ERROR.test(text));
  if (!line) return;
  throw head.error(
    'server-error',
    `there is an error in place of the keys: "${excerpt(readable(line.text))}". Mend its cause and dump again. ${AS_LIST}`,
    line,
  );
}

export function errorAmongKeys(text: string): string {
  return `there is an error among the keys, so some are missing: "${excerpt(readable(text))}". Mend its cause and dump again. ${AS_LIST}`;
}
