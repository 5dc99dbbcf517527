// Signs that keys were changed on their way from the server.
import { isUtf8 } from 'node:buffer';
import type { Warning } from '../model/errors.ts';
import type { Head } from './head.ts';
import type { FormatOptions } from './options.ts';

/** `keys` has a key on each line. Throws if a spreadsheet has rounded some. */
export function keyWarnings(head: Head, keys: string, { escape, inputFormat }: FormatOptions): Warning[] {
  if (!inputFormat && /^\d([.,]\d+)?E\+\d\d\r?$/m.test(keys)) {
    throw head.error(
      'rounded-keys',
      'a spreadsheet has rounded keys that are long numbers, as in 1.23E+15, which changes their slots. Use the original export. If the keys are really spelled so, name the format with --input-format.',
    );
  }
  const signs: [applies: boolean, code: string, message: string][] = [
    [
      escape === undefined && /\\x[0-9a-f]{2}/i.test(keys),
      'literal-escapes',
      'some keys hold \\xhh, which was hashed as text. If it stands for a byte, pass --escape redis; if not, --escape none.',
    ],
    [
      escape !== 'none' && /\\u00[0-9a-f]{2}/i.test(keys),
      'literal-escapes',
      'some keys hold \\u00hh, which was hashed as text. If the exporter wrote it for a byte, give the RDB file instead.',
    ],
    [
      keys.includes('\xef\xbf\xbd'),
      'replaced-bytes',
      'some keys hold U+FFFD, which was hashed as it stands. If a tool put it in place of binary bytes, give the RDB file instead.',
    ],
  ];
  return signs.filter(([applies]) => applies).map(([, code, message]) => head.warning(code, message));
}

export function encodingWarnings(head: Head): Warning[] {
  // The head may end inside a character.
  const text = head.isWhole
    ? head.text
    : head.text.slice(0, -4) + head.text.slice(-4).replace(/[\xc2-\xf4][\x80-\xbf]*$/, '');
  if (isUtf8(Buffer.from(text, 'latin1'))) return [];
  return [
    head.warning(
      'not-utf8',
      'this is not valid UTF-8, and its bytes were hashed as they stand. That is right for binary keys; ' +
        'if the file was saved in another encoding, name it with --encoding.',
    ),
  ];
}
