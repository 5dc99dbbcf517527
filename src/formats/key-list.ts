// Keys one by one, for the `slot` command: from a list, from arguments, or typed at its prompt.
import { sourceReader } from '../io/reader.ts';
import { createKernel, type Kernel } from '../kernel/kernel.ts';
import { InputError, type Warning } from '../model/errors.ts';
import { MAX_RECORD_BYTES } from '../model/limits.ts';
import { type ByteString, toByteString } from '../model/name.ts';
import { unescapeKey } from './cells.ts';
import type { Input } from './format.ts';
import { openInput } from './index.ts';
import { faultError, LineScan } from './lines/scan.ts';
import type { ListDialect } from './list/dialect.ts';
import { LIST_LINES } from './list/index.ts';
import type { FormatOptions } from './options.ts';

export type KeyListOptions = Pick<FormatOptions, 'inputFormat' | 'escape' | 'encoding'>;

export interface KeyList {
  /** At least one batch, which is empty if there are no keys. */
  batches: AsyncIterable<Uint8Array[]>;
  warnings: Warning[];
}

const BATCH_KEYS = 10_000;

/** Opens a file, a pipe or `-` that holds a key on each line, bare or as redis-cli quotes it. */
export async function openKeyList(
  name: string,
  { inputFormat, escape, encoding }: KeyListOptions = {},
): Promise<KeyList> {
  const notList = new InputError(
    'not-a-list',
    'This input is not a plain list of keys. Give one key to a line, as from: cut -d, -f1. If each line is a key already, add --input-format list.',
  );
  const input = await openInput(name, { inputFormat, escape, encoding, header: false }).catch(
    (error: unknown) => {
      throw error instanceof InputError && error.code === 'ambiguous-table' ? notList : error;
    },
  );
  const { dialect, warnings } = input;
  if (dialect.kind === 'list') return { batches: batchesOf({ ...input, dialect }), warnings };
  await input[Symbol.asyncDispose]();
  throw notList;
}

/** The kernel reads the list just as it does for a scan, but hands the keys over instead of tallying them. */
async function* batchesOf(input: Input<ListDialect>): AsyncGenerator<Uint8Array[]> {
  const { dialect } = input;
  const kernel = createKernel();
  await using reader = sourceReader(input);
  reader.skip(dialect.start.offset);
  const scan = new LineScan(reader, { kernel, afterRead() {} }, LIST_LINES.begin(kernel, dialect, ''));
  kernel.beginListingKeys();
  let batch: Uint8Array[] = [];
  let batchBytes = 0;
  while (!scan.isDone) {
    await scan.next();
    if (scan.fault) throw faultError(LIST_LINES, input, scan.fault, dialect.start.line);
    const listed = Buffer.from(kernel.heap.subarray(kernel.LISTED_KEYS, kernel.takeListedKeys()));
    for (let at = 0; at < listed.length;) {
      if (batch.length === BATCH_KEYS || batchBytes > MAX_RECORD_BYTES) {
        yield batch;
        [batch, batchBytes] = [[], 0];
      }
      const length = listed.readUInt32LE(at);
      batch.push(listed.subarray(at + 4, (at += 4 + length)));
      batchBytes += length;
    }
  }
  yield batch;
}

type Escape = 'redis' | 'none';

const WORD = /"((?:[^"\\]|\\.)*)"(?=[ \t]|$)|'([^']*)'(?=[ \t]|$)|[^ \t]+/gs;

/** The bytes of a key given as an argument. */
export function keyFromArgument(text: string, escape?: Escape): Uint8Array {
  return keyBytes(typedBytes(text), escape === 'redis');
}

/** Keys typed with spaces between them. Quotes keep one together, and escapes work inside double quotes. */
export function keysFromLine(line: string, escape?: Escape): Uint8Array[] {
  return [...typedBytes(line).matchAll(WORD)].map(([word, double, single]) => {
    if (double !== undefined) return keyBytes(double, escape !== 'none');
    if (single !== undefined) return keyBytes(single, false);
    if (/^["']/.test(word)) {
      throw new InputError(
        'bad-key',
        'A quote is not closed. End the key with the same quote, then a space.',
      );
    }
    return keyBytes(word, escape === 'redis');
  });
}

/** Node has by now replaced any byte that is not UTF-8, which would change the slot. */
function typedBytes(text: string): ByteString {
  if (!text.includes('\ufffd')) return toByteString(text);
  throw new InputError(
    'bad-key',
    'A key has bytes that are not UTF-8, and they do not survive being typed. Write them as \\xhh with --escape redis, or pipe the key in.',
  );
}

let escapeKernel: Kernel | undefined;

/** `text` has one byte to a character. */
function keyBytes(text: string, isEscaped: boolean): Buffer {
  const bytes = Buffer.from(text, 'latin1');
  return isEscaped && text.includes('\\') ? unescapeKey((escapeKernel ??= createKernel()), bytes) : bytes;
}
