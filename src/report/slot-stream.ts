// A report on more keys than memory holds, written a batch at a time.
import type { KeyLookup } from '../analysis/slot-lookup.ts';
import { InputError } from '../model/errors.ts';
import { formatCount } from '../model/quantities.ts';
import { slotDocument } from './commands/slot.ts';
import { render, type RenderOptions } from './render.ts';
import { toText } from './output/text/layout.ts';

/** A batch's report in three parts. The whole is the first opening, every body, and the last closing. */
interface Parts {
  opening: string;
  body: string;
  closing: string;
}

/** One batch gives the usual report. With more, the text report has its verdict last. */
export async function* renderBatches(
  batches: AsyncIterable<KeyLookup>,
  options: RenderOptions,
): AsyncGenerator<string> {
  let held: KeyLookup | undefined;
  let isFirst = true;
  const separator = options.format === 'json' ? ',' : '';
  for await (const batch of batches) {
    if (held) {
      const { opening, body } = await partsOf(held, options);
      yield (isFirst ? opening : separator) + body;
      isFirst = false;
    }
    held = batch;
  }
  if (!held) return;
  if (isFirst) yield await render(held, options);
  else yield await partsOf(held, options).then(({ body, closing }) => separator + body + closing);
}

async function partsOf(batch: KeyLookup, options: RenderOptions): Promise<Parts> {
  const { format = 'text' } = options;
  if (format === 'text') {
    const document = slotDocument(batch);
    const table = toText({ ...document, verdict: { tone: 'muted', text: '' }, advice: [] }, options);
    return { opening: '', body: `${table}\n`, closing: toText({ ...document, sections: [] }, options) };
  }
  if (format !== 'csv' && format !== 'json') {
    throw new InputError(
      'too-many-keys',
      `A report in ${format} lists up to ${formatCount(batch.keys.length)} keys. Use --format text, csv or json.`,
    );
  }
  const text = await render(batch, options);
  // The rows follow the CSV header, or lie within the JSON's only array.
  const start = format === 'csv' ? text.indexOf('\n') + 1 : text.indexOf('[') + 1;
  const end = format === 'csv' ? text.length : text.lastIndexOf('\n', text.lastIndexOf(']'));
  return { opening: text.slice(0, start), body: text.slice(start, end), closing: text.slice(end) };
}
