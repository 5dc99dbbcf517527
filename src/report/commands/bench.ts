import type { Benchmark, Comparison } from '../../bench/result.ts';
import { counted, formatBytes } from '../../model/quantities.ts';
import type { Cell, Column, Document, NumberCell, Section } from '../document.ts';
import { countCell, muted, strong } from '../cells.ts';

const RATE_COLUMNS: Column[] = [
  { title: '' },
  { title: 'Keys a second', align: 'right' },
  { title: 'Speed', align: 'right' },
];

export function benchDocument({ input, comparedOnInput, kernel, endToEnd, scaling }: Benchmark): Document {
  const fastest = Math.max(...scaling.map(({ keysPerSecond }) => keysPerSecond), 1);
  const standIn = comparedOnInput
    ? []
    : ['csv-parse has no rows to read in this input, so both comparisons ran on generated keys.'];
  return {
    title: 'Benchmark',
    verdict: {
      tone: 'good',
      text: [
        'The WASM kernel runs at ',
        strong(times(kernel.wasmKeysPerSecond / kernel.tsKeysPerSecond).text),
        ' the speed of tuned TypeScript, with the same histogram.',
      ],
    },
    advice: standIn,
    warnings: [],
    sections: [
      comparison('kernel', 'Slot histogram of a key list, one thread', kernel, [
        'WASM kernel',
        'Tuned TypeScript',
      ]),
      comparison('end-to-end', 'From the text of the dump, one thread', endToEnd, [
        'slotscope, full report',
        'csv-parse and TypeScript',
      ]),
      {
        id: 'scaling',
        title: 'Whole scan, by threads',
        blocks: [
          {
            kind: 'table',
            columns: [{ title: 'Threads' }, ...RATE_COLUMNS, { title: 'Seconds', align: 'right' }],
            rows: scaling.map(({ threads, keysPerSecond, seconds }) => [
              String(threads),
              { bar: keysPerSecond / fastest },
              countCell(keysPerSecond),
              times(scaling[0].seconds / seconds),
              { value: seconds, text: seconds.toFixed(3) },
            ]),
          },
          {
            kind: 'paragraph',
            text: muted(
              `${counted(input.keys, 'key')} from ${input.name ?? 'a generated file'} (${input.format}).`,
            ),
          },
        ],
      },
    ],
  };
}

function comparison(
  id: string,
  title: string,
  compared: Comparison,
  [ours, theirs]: [string, string],
): Section {
  const { wasmKeysPerSecond, tsKeysPerSecond, keys, inputBytes } = compared;
  const row = (label: string, rate: number): Cell[] => [
    label,
    { bar: rate / Math.max(wasmKeysPerSecond, tsKeysPerSecond) },
    countCell(rate),
    times(rate / tsKeysPerSecond),
  ];
  return {
    id,
    title,
    blocks: [
      {
        kind: 'table',
        columns: [{ title: 'Reader' }, ...RATE_COLUMNS],
        rows: [row(ours, wasmKeysPerSecond), row(theirs, tsKeysPerSecond)],
      },
      {
        kind: 'paragraph',
        text: muted(
          `${counted(keys, 'key')}, ${formatBytes(inputBytes)} in memory; the best of several runs.`,
        ),
      },
    ],
  };
}

function times(ratio: number): NumberCell {
  return { value: ratio, text: `${ratio.toFixed(1)}x` };
}
