// The keys of a list, one by one and repeats included, for looking each of them up.
import { InputError, type Warning } from '../../model/errors.ts';
import { MAX_KEY_BYTES, MAX_RECORD_BYTES } from '../../model/limits.ts';
import { formatBytes } from '../../model/quantities.ts';
import { errorAmongKeys, knownErrorIn, PROMPT } from '../redis-cli.ts';
import type { Input } from '../input.ts';
import type { ListLayout } from '../layout.ts';
import { openInput } from '../open.ts';
import type { FormatOptions } from '../options.ts';
import { keyBytes } from './spelling.ts';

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
  if (input.layout.kind === 'list')
    return { batches: batchesOf(input, input.layout), warnings: input.warnings };
  await input.close();
  throw notList;
}

async function* batchesOf(input: Input, layout: ListLayout): AsyncGenerator<Uint8Array[]> {
  let batch: Uint8Array[] = [];
  let batchBytes = 0;
  let line = layout.start.line;
  const refusal = (cause: string, code = 'bad-key'): InputError =>
    new InputError(code, `${input.name}, line ${line}: ${cause}`);
  try {
    for await (const lines of linesOf(input, layout.start.offset)) {
      for (const text of lines) {
        if (text.length > (layout.style === 'bare' ? MAX_KEY_BYTES : MAX_RECORD_BYTES)) {
          throw refusal(
            `this is longer than ${formatBytes(MAX_KEY_BYTES)}, the limit for a key. Give one key to a line.`,
          );
        }
        if (layout.mayHoldErrors && knownErrorIn(text)) throw refusal(errorAmongKeys(text), 'server-error');
        const spellings = keysOn(text, layout);
        if (!spellings) throw refusal('this line is not quoted like those before it. Dump the keys again.');
        for (const spelling of spellings) {
          if (batch.length === BATCH_KEYS || batchBytes > MAX_RECORD_BYTES) {
            yield batch;
            [batch, batchBytes] = [[], 0];
          }
          batch.push(keyBytes(spelling, layout.unescape));
          batchBytes += spelling.length;
        }
        line++;
      }
    }
    yield batch;
  } finally {
    await input.close();
  }
}

/** Lines with one byte to a character. One that is past the limit is given before its end. */
async function* linesOf(input: Input, offset: number): AsyncGenerator<string[]> {
  let rest = '';
  for await (const chunk of input.chunks()) {
    const text = Buffer.from(chunk).toString('latin1', offset);
    offset = Math.max(0, offset - chunk.length);
    rest += text;
    if (!text.includes('\n') && rest.length <= MAX_RECORD_BYTES) continue;
    const lines = rest.split(/\r?\n/);
    rest = lines.length > 1 ? lines.pop()! : '';
    yield lines;
  }
  yield [rest];
}

function keysOn(line: string, { style }: ListLayout): string[] | undefined {
  if (line === '') return [];
  if (style === 'bare') return [line];
  if (PROMPT.test(line) || /^[ \d)]*\(empty [a-z ]+\)$/.test(line)) return [];
  if (style === 'row') return [...line.matchAll(/"([^"\\]*(?:\\.[^"\\]*)*)"/gs)].map(([, key]) => key);
  return /^[ \d)]*"(.*)"$/s.exec(line)?.slice(1);
}
