// A row for each key, in the order of the input.
//
// This is a scan with a sink (kernel/tally/sink.ts). row-writer.ts has the kernel write each batch as text, in the
// columns that columns.ts chooses, and holds the scan back while the rows wait to be taken.
import { type LoadOptions, loadInto } from '../load.ts';
import { InputError, type Warning } from '../model/errors.ts';
import type { KeyType } from '../model/key-facts.ts';
import { counted } from '../model/quantities.ts';
import type { Profile } from '../profile/profile.ts';
import { KEY_FORMATS, type KeyFormat } from './columns.ts';
import { RowWriter, type WriteRows } from './row-writer.ts';

/** The options of `load` that choose and read keys. */
export type KeysOptions = Omit<
  LoadOptions,
  'top' | 'skip' | 'redact' | 'byNode' | 'groups' | 'dropTags' | 'prefixDelimiter' | 'prefixDepth'
>;

export interface WrittenKeys {
  keys: number;
  /** Every file that was read. */
  files: string[];
  warnings: Warning[];
}

/** A line of `--format jsonl`. A field that may be absent is so where the input does not tell. */
export interface KeyRow {
  key: string;
  /** The true bytes of a key that has U+FFFD in it, as one does that is not UTF-8. */
  keyHex?: string;
  slot: number;
  /** The address of the slot's primary, given a topology. */
  node?: string | null;
  type: KeyType | null;
  bytes: number | null;
  serializedBytes?: number;
  elements?: number;
  /** In ISO 8601. */
  expiresAt?: string | null;
  /** In place of `expiresAt`, for a dump that gives only the time left. */
  ttlMs?: number | null;
  database?: number;
  idleSeconds?: number | null;
  frequency?: number | null;
}

export interface WriteKeysOptions extends KeysOptions {
  format?: KeyFormat;
}

/** Gives `write` the rows as text, a run of whole rows at a time. If it fails, the scan ends with its error. */
export function writeKeys(
  inputs: string | string[],
  write: WriteRows,
  options: WriteKeysOptions = {},
): Promise<WrittenKeys> {
  // A caller may hand the rows to a stream that keeps them.
  return lendKeys(inputs, (rows) => write(Buffer.from(rows)), options);
}

/** As `writeKeys`, but faster: the rows are overwritten once `write` is done. */
export async function lendKeys(
  inputs: string | string[],
  write: WriteRows,
  { format = 'text', ...options }: WriteKeysOptions,
): Promise<WrittenKeys> {
  if (!KEY_FORMATS.includes(format))
    throw new InputError('bad-option', `--format takes ${KEY_FORMATS.join(', ')}.`);
  const writer = new RowWriter(format, write);
  const { profile, files } = await loadInto((topology) => writer.withTopology(topology), inputs, options);
  const omissions = await writer.end(profile.sources[0].facts);
  const warnings = [
    ...profile.warnings,
    ...omissions,
    ...(format === 'text' ? databaseWarnings(profile) : []),
  ];
  return { keys: writer.keys, files, warnings };
}

/** Yields the rows as objects. Leaving the loop ends the scan. */
export async function* listKeys(
  inputs: string | string[],
  { onWarning, ...options }: KeysOptions & { onWarning?: (warning: Warning) => void } = {},
): AsyncGenerator<KeyRow, void> {
  const { readable, writable } = new TransformStream<string, string>();
  const runs = writable.getWriter();
  const finish = ({ warnings }: WrittenKeys): Promise<void> => {
    for (const warning of warnings) onWarning?.(warning);
    return runs.close();
  };
  void lendKeys(inputs, (rows) => runs.write(rows.toString()), { ...options, format: 'jsonl' })
    .then(finish)
    .catch((error: unknown) => runs.abort(error));
  for await (const rows of readable) {
    for (const line of rows.trimEnd().split('\n')) yield JSON.parse(line) as KeyRow;
  }
}

/** A command that is made of a bare name goes to database 0, where it may find another key. */
function databaseWarnings({ outsideDatabase0: { keys }, scope }: Profile): Warning[] {
  if (keys === 0 || scope.databases?.length === 1) return [];
  const message = `${counted(keys, 'listed key is', 'listed keys are')} outside database 0, which a name alone does not show. Give --db to list one database, or use --format csv.`;
  return [{ code: 'outside-database-0', message }];
}
