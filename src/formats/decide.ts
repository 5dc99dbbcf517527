// The order in which the formats are tried.
import { isUtf8 } from 'node:buffer';
import type { Warning } from '../model/errors.ts';
import type { FormatOptions } from './options.ts';
import { refuseForeignBytes, refuseForeignText, refuseLineEnds } from './foreign.ts';
import type { Decision, Head } from './head.ts';
import { findHeader } from './header.ts';
import { looksLikeJson, refuseBuriedJson } from './json.ts';

import { skipPreamble } from './redis-cli.ts';

/** An opcode follows the version, where a key of that name would go on in text. A cut file has neither. */
const SNAPSHOT = /^(REDIS\d{4}|VALKEY\d{3})[^ -~\r\n]|^(REDIS|VALKEY)\d*$/;
/** A tool that sorts members moves the marker down, but never below a record's key. */
const PROFILE = /^\s*\{\s*(?="(?:(?!"key").)*?format"\s*:\s*"slotscope-profile")/s;

/** The formats that `--encoding` must not touch. */
export function decideUndecoded(head: Head, { inputFormat }: FormatOptions): Decision | undefined {
  if (inputFormat === 'rdb' || (inputFormat !== 'list' && SNAPSHOT.test(head.text))) {
    return { format: 'RDB', layout: { kind: 'snapshot' }, warnings: [] };
  }
  if (inputFormat !== 'list') refuseForeignBytes(head);
  return decideProfile(head);
}

export async function decideText(head: Head, options: FormatOptions): Promise<Decision> {
  const decision =
    decideProfile(head, options.inputFormat === 'profile') ?? (await decideDump(head, options));
  return { ...decision, warnings: [...encodingWarnings(head), ...decision.warnings] };
}

function decideProfile(head: Head, isNamed = false): Decision | undefined {
  if (!isNamed && !PROFILE.test(head.text.slice(head.start.offset))) return undefined;
  return { format: 'slotscope profile', layout: { kind: 'profile' }, warnings: [] };
}

/** Each family of formats is loaded when it is met, which keeps a plain run's start short. */
async function decideDump(head: Head, options: FormatOptions): Promise<Decision> {
  const { inputFormat, keyColumn, sizeColumn, delimiter } = options;
  if (inputFormat === 'list') return (await import('./key-list.ts')).bareList(head, head.start, options);
  refuseLineEnds(head);
  const start = skipPreamble(head);
  if (inputFormat === 'redis-cli')
    return (await import('./quoted-list.ts')).decideQuotedList(head, start, options);
  const isNamedJson = inputFormat?.startsWith('json');
  if (!isNamedJson) refuseForeignText(head, start, inputFormat !== undefined);
  if (isNamedJson ?? looksLikeJson(head, start))
    return (await import('./json-layout.ts')).decideJson(head, start, options);
  if (!inputFormat) refuseBuriedJson(head, start);
  const header = options.header === false ? undefined : await findHeader(head, start, options);
  if (header) return (await import('./table.ts')).decideHeadedTable(head, header, options);
  const isTable = (inputFormat ?? keyColumn ?? delimiter) !== undefined || (sizeColumn ?? 'none') !== 'none';
  if (isTable) return (await import('./table.ts')).decideHeaderlessTable(head, start, options);
  return (await import('./key-list.ts')).decideList(head, start, options);
}

function encodingWarnings(head: Head): Warning[] {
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
