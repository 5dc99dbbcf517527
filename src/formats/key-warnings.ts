import type { Warning } from '../model/errors.ts';
import type { FormatOptions } from './options.ts';
import type { Head } from './head.ts';

/** Signs that keys, given one to a line, were changed on their way from the server. */
export function keyWarnings(head: Head, keys: string, { escape }: FormatOptions): Warning[] {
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
      /^\d([.,]\d+)?E\+\d\d\r?$/m.test(keys),
      'rounded-keys',
      'some keys look like long numbers that a spreadsheet has rounded, which changes their slots. Use the original export.',
    ],
  ];
  const warnings = signs
    .filter(([applies]) => applies)
    .map(([, code, message]) => head.warning(code, message));
  return keys.includes('\xef\xbf\xbd') ? [...warnings, replacedBytes(head.name)] : warnings;
}

export function replacedBytes(name: string): Warning {
  return {
    code: 'replaced-bytes',
    message: `${name}: some keys hold U+FFFD, which exporters put in place of binary bytes, so their slots may be wrong. The RDB file has the true keys.`,
  };
}
