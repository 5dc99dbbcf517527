// The kernel against TypeScript, on the same bytes and in the same process.
import { isDeepStrictEqual } from 'node:util';
import type { Dialect, DumpFormat } from '../formats/format.ts';
import type { ListDialect } from '../formats/list/dialect.ts';
import { LIST_FORMAT } from '../formats/list/index.ts';
import { TABLE_FORMAT } from '../formats/table/index.ts';
import { type Chunks, streamSource } from '../io/source.ts';
import { createKernel } from '../kernel/kernel.ts';
import type { TallySettings } from '../kernel/tally/index.ts';
import { CheckError } from '../model/errors.ts';
import { SLOT_COUNT, sumOver } from '../model/slots.ts';
import { slotHistogram } from './histogram.ts';
import type { Comparison } from './result.ts';
import type { Histograms, Sample } from './sample.ts';
import { histogramsByCsvParse } from './sample.ts';

/** Keys are repeated up to this size, so that the fixed cost of a run does not count. */
const KERNEL_LIST_BYTES = 64 << 20;
const LEAST_SECONDS = 0.6;
const LINE_FEED = Buffer.from('\n');

export interface Timed<Value> {
  value: Value;
  seconds: number;
}

/** The best of several runs, the first of which warm up the compilers. */
export async function fastest<Value>(run: () => Promise<Value> | Value): Promise<Timed<Value>> {
  let best: Timed<Value> | undefined;
  for (let runs = 0, spent = 0; runs < 2 || spent < LEAST_SECONDS; runs++) {
    const start = performance.now();
    const value = await run();
    const seconds = (performance.now() - start) / 1000;
    if (!best || seconds < best.seconds) best = { value, seconds };
    spent += seconds;
  }
  return best!;
}

export function requireEqual(what: string, left: Histograms, right: Histograms): void {
  const sameBytes = !left.bytes || !right.bytes || isDeepStrictEqual(left.bytes, right.bytes);
  if (isDeepStrictEqual(left.keys, right.keys) && sameBytes) return;
  throw new CheckError(
    'histograms-differ',
    `The histograms of ${what} differ. This is a fault in slotscope: please report it.`,
  );
}

export async function compareKernel({ keys }: Sample): Promise<Comparison> {
  const lines = keys.filter((key) => !key.includes(0x0a) && key.at(-1) !== 0x0d);
  // The scanner counts a key once if it follows itself, and the last key is followed by the first.
  const distinct = lines.filter((key, index) => Buffer.compare(key, lines[(index + 1) % lines.length]) !== 0);
  const once = Buffer.concat(
    (distinct.length > 0 ? distinct : [Buffer.from('a'), Buffer.from('b')]).flatMap((key) => [
      key,
      LINE_FEED,
    ]),
  );
  const list = Buffer.alloc(once.length * Math.ceil(KERNEL_LIST_BYTES / once.length), once);
  const dialect: ListDialect = {
    kind: 'list',
    start: { offset: 0, line: 1 },
    style: 'bare',
    unescape: false,
  };
  const wasm = await timeScan(LIST_FORMAT, list, dialect, { name: 'sample', histogramOnly: true });
  return compare(
    'the kernel and TypeScript',
    list,
    wasm,
    await fastest(() => ({ keys: slotHistogram(list) })),
  );
}

export async function compareEndToEnd(sample: Sample): Promise<Comparison> {
  const wasm = await timeScan(TABLE_FORMAT, sample.text, sample.dialect, {
    name: 'sample',
    slotSets: [[[0, SLOT_COUNT - 1]]],
  });
  return compare(
    'the scanner and csv-parse',
    sample.text,
    wasm,
    await fastest(() => histogramsByCsvParse(sample)),
  );
}

function timeScan<D extends Dialect>(
  format: DumpFormat<D>,
  text: Buffer,
  dialect: D,
  settings: TallySettings,
): Promise<Timed<Histograms>> {
  const thread = { kernel: createKernel(), afterRead: () => {} };
  async function* chunks(): Chunks {
    yield text;
  }
  return fastest(async () => {
    const input = {
      ...(await streamSource(settings.name, chunks())),
      format: 'sample',
      dialect,
      warnings: [],
    };
    return (await format.read(input, settings, thread)).counts.slots;
  });
}

function compare(
  what: string,
  text: Buffer,
  wasm: Timed<Histograms>,
  typeScript: Timed<Histograms>,
): Comparison {
  requireEqual(what, wasm.value, typeScript.value);
  const keys = sumOver(wasm.value.keys);
  return {
    keys,
    inputBytes: text.length,
    wasmKeysPerSecond: Math.round(keys / wasm.seconds),
    tsKeysPerSecond: Math.round(keys / typeScript.seconds),
  };
}
