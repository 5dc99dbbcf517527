// From names of files to a Profile.
//
// Each format is a row of FORMATS, and a folder with its detection, reading and messages; format.ts says what
// a row provides. folder.ts turns the arguments into a list of files. `openInput` opens one, and offers its
// first 64 KiB (a Head) to each row in turn. The row that accepts it returns a Dialect, which its reader then
// follows. scan-inputs.ts has every input read, and adds up the results.
//
// The other files hold the rules that formats share: what columns are called (names.ts), how sizes and times
// are read (cells.ts, expiry.ts), what the first rows show (rows.ts), what redis-cli prints around keys (redis-cli.ts), which files are no dumps at all
// (foreign.ts), and the reading of any format that has a record on each line (lines/).
import { decode } from '../io/decode.ts';
import { decompress } from '../io/decompress.ts';
import { type ByteSource, openSource } from '../io/source.ts';
import { refuseForeignBytes, refuseForeignText } from './foreign.ts';
import type { Detection, Format, Input } from './format.ts';
import { Head } from './head.ts';
import type { JsonDialect } from './json/dialect.ts';
import { JSON_FORMAT } from './json/index.ts';
import { encodingWarnings } from './key-warnings.ts';
import type { ListDialect } from './list/dialect.ts';
import { LIST_FORMAT } from './list/index.ts';
import { checkOptions, type FormatOptions } from './options.ts';
import { PROFILE_FORMAT, type ProfileDialect } from './profile.ts';
import { RDB_FORMAT, type RdbDialect } from './rdb/index.ts';
import { skipPreamble } from './redis-cli.ts';
import type { TableDialect } from './table/dialect.ts';
import { TABLE_FORMAT } from './table/index.ts';

/** In the order in which they are tried. Any text can be a list of keys, so that comes last. */
export const FORMATS: Record<AnyDialect['kind'], Format<AnyDialect>> = {
  rdb: RDB_FORMAT,
  profile: PROFILE_FORMAT,
  json: JSON_FORMAT,
  table: TABLE_FORMAT,
  list: LIST_FORMAT,
};

export type AnyDialect = RdbDialect | ProfileDialect | JsonDialect | TableDialect | ListDialect;
export type AnyInput = Input<AnyDialect>;

/** A dump is compressed once, or twice by mistake; an archive that holds itself never ends. */
const MAX_COMPRESSION_LAYERS = 2;

/** Opens a file, a pipe or `-`. */
export async function openInput(
  path: string,
  options: FormatOptions,
  signal?: AbortSignal,
): Promise<AnyInput> {
  const checked = checkOptions(options);
  return detectInput(await openSource(path, signal), checked);
}

/** Takes the source over, and releases it if no format accepts it. */
async function detectInput(source: ByteSource, options: FormatOptions): Promise<AnyInput> {
  try {
    for (let layer = 0; layer < MAX_COMPRESSION_LAYERS; layer++) source = await decompress(source);
    const detection = detectBytes(new Head(source), options);
    if (detection) return { ...source, ...detection };
    source = await decode(source, options.encoding);
    return { ...source, ...detectText(new Head(source), options) };
  } catch (error) {
    await source[Symbol.asyncDispose]();
    throw error;
  }
}

function detectBytes(head: Head, options: FormatOptions): Detection<AnyDialect> | undefined {
  for (const format of Object.values(FORMATS)) {
    const detection = format.detectBytes?.(head, options);
    if (detection) return detection;
  }
  if (options.inputFormat !== 'list') refuseForeignBytes(head);
  return undefined;
}

function detectText(head: Head, options: FormatOptions): Detection<AnyDialect> {
  const { inputFormat } = options;
  const start = inputFormat === 'list' ? head.start : skipPreamble(head);
  refuseForeignText(head, start, inputFormat);
  for (const format of Object.values(FORMATS)) {
    if (inputFormat && !format.inputFormats.includes(inputFormat)) continue;
    const detection = format.detectText?.(head, start, options);
    if (detection) return { ...detection, warnings: [...encodingWarnings(head), ...detection.warnings] };
  }
  throw new Error(
    `No format took ${head.name}, though a list and any format that is asked for take all text.`,
  );
}
