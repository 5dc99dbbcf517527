// Files that are plainly no key dump. Any line can be a key, so each sign here is one that a real list never shows.
import { looksLikeTopology } from '../topology/recognize.ts';
import type { Head, TextStart } from './head.ts';
import type { InputFormat } from './options.ts';

export const AS_LIST = 'If each line really is a key, pass --input-format list.';
export const RDB_NAME = /\.rdb(\.gz|\.zst)?$/i;
const UNPACK = 'Unpack it first; only gzip and zstd are read directly.';
const SAVE_AS_CSV = 'Save the sheet as CSV (UTF-8).';
const EXPORT = 'Export the keys as CSV or JSON Lines.';
export const USE_DUMP = 'Give an RDB file, a memory report or the output of redis-cli --no-raw --scan.';
const AS_TOPOLOGY = 'Pass it with --topology, and give a key dump as the input.';

type Sign = [pattern: RegExp, what: string, remedy: string];

/* oxlint-disable no-control-regex -- magic numbers are made of control characters */
const BINARY_SIGNS: Sign[] = [
  [
    /^PK\x03\x04.*(\[Content_Types\]\.xml|xl\/|opendocument)/s,
    'a spreadsheet (xlsx or ods, a zip archive)',
    SAVE_AS_CSV,
  ],
  [/^\xd0\xcf\x11\xe0\xa1\xb1/, 'an Excel workbook (xls)', SAVE_AS_CSV],
  [/^PK(\x03\x04|\x05\x06|\x07\x08)/, 'a zip archive (or an xlsx workbook)', UNPACK],
  [/^.{257}ustar(\0| {2}\0)/s, 'a tar archive', 'Unpack it, and name the folder.'],
  [/^BZh\d(1AY&SY|\x17rE8P)/, 'bzip2 data', UNPACK],
  [/^\xfd7zXZ\0/, 'xz data', UNPACK],
  [/^\x04"M\x18/, 'LZ4 data', UNPACK],
  [/^(7z\xbc\xaf'\x1c|Rar!\x1a\x07)/, 'a 7z or RAR archive', UNPACK],
  [/^(\x1f\x8b\x08|\(\xb5\/\xfd)/, 'gzip or zstd data, compressed many times over', 'Unpack it first.'],
  [/^PAR1(\x15|.*PAR1$)/s, 'a Parquet file', EXPORT],
  [/^SQLite format 3\0/, 'an SQLite database', EXPORT],
  [/^%PDF-\d\.\d/, 'a PDF document', USE_DUMP],
  [/^(\x89PNG\r\n|\xff\xd8\xff[\xdb\xe0-\xef]|GIF8[79]a.*\0)/s, 'an image', USE_DUMP],
  [/^\x7fELF[\x01\x02]/, 'a program', USE_DUMP],
  [/^(\xff\xfe\0\0|\0\0\xfe\xff)/, 'UTF-32 text', 'Save it as UTF-8.'],
  [
    /\xfa(\x09redis|\x0avalkey)-ver|^\xff\xfeR\0E\0D\0I\0S\0(\d\0){4}[^\r\n]/,
    'an RDB file with a damaged start',
    'Copy it again as binary, with nothing else written to it.',
  ],
  [
    /^(#TS:\d+\r\n)?\*\d+\r\n\$\d+\r\n[A-Za-z]+\r\n/,
    'an append-only file (AOF) of commands',
    'Only a server can replay it: load it, run BGSAVE and give the RDB file.',
  ],
];
/* oxlint-enable no-control-regex */

const SAVED_RESULT = [
  /^\s*\{\s*"kind"\s*:\s*"(analysis|capacity|plan|impact|slot|bench|collect|apply)"/,
  /^(slot|id,address,slots|(\w+,){0,2}from\w*,(\w+,){0,2}to\w*,\S*slots?),(\w+,)*keys,bytes\b/,
  /^# [A-Z][a-z ]+\s+\*\*.+\*\*\s/,
  // The verdict, and under it advice or a table.
  /^\S+ .*(\r?\n.+){0,3}\.\r?\n\r?\n[^]*(\n\xe2\x86\x92 |\n {2}\S+ {2,}\S)/,
];

const TEXT_SIGNS: Sign[] = [
  [/^\+?\d{9,10}\.\d{6} (\[\d+ \S+\] |\(db \d+\) )?"\w/m, 'a MONITOR log', 'Read it with slotscope traffic.'],
  [/^\s*```\w*\r?\n/, 'a Markdown code block', 'Remove the lines of backticks.'],
  [/^\s*<(\?xml |!doctype html|html[ >].*<\/)/is, 'an XML or HTML document', EXPORT],
  [
    /^# Scanning the entire keyspace to find|^-+ summary -+\s+Sampled \d+ keys/m,
    'a summary from redis-cli --bigkeys, --memkeys or --hotkeys, which names only a few keys',
    USE_DUMP,
  ],
  [
    /^(.\[[\d;]+m)?>>> Calling\b/,
    "the output of redis-cli --cluster call, which joins each node's address to a key",
    'Run redis-cli --no-raw --scan on each primary.',
  ],
  [/^# (Server|Memory|Keyspace)\r?\n(redis_version|used_memory|db\d+):/, 'the output of INFO', USE_DUMP],
  [
    /^[\W\d]*(integer\) \d+[\W\d]+)?key-count[\W\d]+(integer\) \d+|\d)/,
    'the output of CLUSTER SLOT-STATS',
    USE_DUMP,
  ],
  [/^file \S+ seq \d+ type [bhi]\b/, 'the manifest of an append-only folder', 'Name the folder itself.'],
];

export function refuseForeignBytes(head: Head): void {
  refuseSigns(head, head.text, BINARY_SIGNS);
  if (RDB_NAME.test(head.name) && (head.text === '' || head.text.includes('\0'))) {
    const cause = head.text === '' ? 'it is empty' : 'it does not start with REDIS or VALKEY';
    throw head.error('not-a-dump', `this RDB file is truncated or damaged: ${cause}. Copy or save it again.`);
  }
}

/** The more exactly `inputFormat` says what the text is, the less of this applies. */
export function refuseForeignText(head: Head, start: TextStart, inputFormat?: InputFormat): void {
  if (inputFormat === 'list' || inputFormat === 'profile') return;
  refuseLineEnds(head);
  if (inputFormat === 'redis-cli' || inputFormat?.startsWith('json')) return;
  const text = head.text.slice(start.offset);
  if (text.includes('\0')) refuseWideText(head, text);
  if (!inputFormat && isBinary(text))
    throw head.error('not-a-dump', `this is binary data, not a key dump. ${USE_DUMP} ${AS_LIST}`);
  const opening = text.slice(0, 8192);
  refuseSigns(head, opening, TEXT_SIGNS);
  if (SAVED_RESULT.some((sign) => sign.test(opening))) {
    throw head.error(
      'not-a-dump',
      'this is a saved plan or report, not a key dump. Give the dump that it was made from, or a profile saved with slotscope profile.',
    );
  }
  if (looksLikeTopology(text)) {
    throw head.error('not-a-dump', `this is a cluster topology, not a key dump. ${AS_TOPOLOGY}`);
  }
}

function refuseLineEnds(head: Head): void {
  const isBare = /^[^\r\n\0]*\r[^\n\0]+\n?$/.test(head.text);
  if (!isBare && !/^([^\r\n]*\r\r\n){2}/.test(head.text)) return;
  const ends = isBare ? 'CR alone' : 'CR CR LF';
  throw head.error(
    'bad-line-ends',
    `its lines end in ${ends}. Save it with LF or CRLF line ends. ${AS_LIST}`,
  );
}

function refuseSigns(head: Head, text: string, signs: Sign[]): void {
  const sign = signs.find(([pattern]) => pattern.test(text));
  if (sign) throw head.error('not-a-dump', `this is ${sign[1]}, not a key dump. ${sign[2]}`);
}

/** In UTF-16 every other byte of Latin text is zero, and hardly any of the rest. */
function refuseWideText(head: Head, text: string): void {
  const zeros = [0, 0];
  for (let at = 0; at < text.length; at++) if (text[at] === '\0') zeros[at & 1]++;
  const [few, many] = zeros.toSorted((a, b) => a - b);
  if (many < text.length / 4 || few > many / 8) return;
  const encoding = zeros[1] > zeros[0] ? 'utf-16le' : 'utf-16be';
  throw head.error(
    'bad-encoding',
    `this looks like UTF-16 with no byte order mark. Pass --encoding ${encoding}. ${AS_LIST}`,
  );
}

/** Binary keys hold control characters too, but come in short lines. */
function isBinary(whole: string): boolean {
  const text = whole.slice(0, 8192);
  // oxlint-disable-next-line no-control-regex
  const controls = text.length - text.replace(/[\0-\x08\x0e-\x1a\x1c-\x1f]+/g, '').length;
  return controls > text.length / 20 && text.length / text.split('\n').length > 128;
}
