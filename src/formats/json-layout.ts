// Which of the JSON layouts a dump has.
import type { Warning } from '../model/errors.ts';
import { Fields } from './json/fields.ts';
import { isRecord, parseItem } from './json/item.ts';
import { JsonFault, Splitter } from './json/splitter.ts';
import type { JsonLayout, TextStart } from './layout.ts';
import type { FormatOptions } from './options.ts';
import { AS_LIST } from './foreign.ts';
import { type Decision, excerpt, type Head } from './head.ts';

import { FLATTENED } from './json.ts';
import { keyWarnings } from './key-warnings.ts';
import { BYTE_UNIT, findName, meaningOf } from './names.ts';
import { cursorWarnings } from './redis-cli.ts';

const SAMPLE_ITEMS = 64;
const SCAN_REPLY = /^\s*\[\s*"(\d+)"\s*,\s*(?=\[)/;
/** Fields of a record that are not read. */
const OTHER_FIELDS = /^(values?|hash|entries|encoding|time|timestamp)$/;

type Shape = Pick<JsonLayout, 'items' | 'nesting' | 'start' | 'missing'>;

export function decideJson(head: Head, start: TextStart, options: FormatOptions): Decision {
  const { keyColumn, sizeColumn, escape, sizeUnits, decimalMark } = options;
  const shape = shapeOf(head, start, options);
  const layout: JsonLayout = {
    kind: 'json',
    ...shape,
    options: { keyColumn, sizeColumn, escape, sizeUnits, decimalMark },
  };
  if (shape.items === 'names') return { format: 'JSON of names and values', layout, warnings: [] };
  if (shape.items === 'strings') {
    const cursor = SCAN_REPLY.exec(head.text.slice(start.offset))?.[1];
    return {
      format: 'JSON array of keys',
      layout,
      warnings: [
        ...cursorWarnings(head, cursor),
        ...escapeWarnings(head, sample(head, shape).flat(), options),
      ],
    };
  }
  const format = shape.nesting === '' ? 'JSON Lines' : 'JSON array of records';
  const records = sample(head, layout).flat().filter(isRecord);
  const columns = chooseFields(head, records, layout);
  const keys = records.map((record) => record[columns?.key ?? '']);
  return { format, columns, layout, warnings: escapeWarnings(head, keys, options) };
}

/** The reader itself sees every key, and gives the other warnings. */
function escapeWarnings(head: Head, keys: unknown[], options: FormatOptions): Warning[] {
  const text = keys.filter((key) => typeof key === 'string').join('\n');
  return keyWarnings(head, text, options).filter(({ code }) => code === 'literal-escapes');
}

function shapeOf(head: Head, start: TextStart, { inputFormat, keyColumn }: FormatOptions): Shape {
  const text = head.text.slice(start.offset);
  const isNames = inputFormat === 'json-names';
  if (FLATTENED.test(text))
    return { items: 'names', nesting: '{', start, missing: { before: '{', after: '}' } };
  if (!/^\s*\[/.test(text))
    return isNames ? { items: 'names', nesting: '{', start } : { items: 'records', nesting: '', start };
  const cursor = SCAN_REPLY.exec(text)?.[0];
  if (cursor) {
    const keys = { offset: start.offset + cursor.length, line: start.line + cursor.split('\n').length - 1 };
    return { items: 'strings', nesting: '[[', start: keys, missing: { before: '[', after: '' } };
  }
  if (!/^\s*\[\s*\{/.test(text)) return { items: 'strings', nesting: '[', start };
  const names: Shape = { items: 'names', nesting: '[{', start };
  if (isNames || (keyColumn === undefined && !holdsRecords(head, names))) return names;
  return { items: 'records', nesting: '[', start };
}

/** Whether the objects of an array are records, rather than databases whose members are keys. */
function holdsRecords(head: Head, asNames: Shape): boolean {
  const objects = sample(head, asNames) as [string, unknown][][];
  const [first, second] = objects.map((members) => members.map(([name]) => name));
  if (!first) return OTHER_FIELDS.test(/"(\w*)"/.exec(head.text.slice(asNames.start.offset))?.[1] ?? '');
  if (objects[0].some(([name, value]) => typeof value === 'number' && meaningOf(name))) return true;
  if (second?.join() === first.join()) return true;
  const key = first.find((name) => meaningOf(name)?.role === 'key');
  const fields = first.filter((name) => meaningOf(name) ?? OTHER_FIELDS.test(name));
  return key !== undefined && (second?.includes(key) || fields.length > first.length / 2);
}

function chooseFields(
  head: Head,
  records: Record<string, unknown>[],
  layout: JsonLayout,
): Decision['columns'] {
  const { keyColumn, sizeColumn } = layout.options;
  if (typeof keyColumn === 'number' || typeof sizeColumn === 'number') {
    throw head.refusal(
      'bad-column',
      'JSON fields have no numbers. Give --key-column and --size-column a name.',
    );
  }
  if (records.length === 0) return undefined;
  const fields = new Fields(layout.options);
  for (const record of records) fields.learn(record);
  const names = [...new Set(records.flatMap((record) => Object.keys(record)))];
  const described = `Its fields are ${excerpt(names.map((name) => `"${name}"`).join(', '), 400)}.`;
  if (fields.names.key === undefined) {
    throw head.refusal(
      'no-key-column',
      `this JSON has no key field. ${described} Choose one with --key-column, or pass --input-format json-names if these names are the keys. ${AS_LIST}`,
    );
  }
  if (sizeColumn !== undefined && sizeColumn !== 'none' && findName(names, sizeColumn) < 0) {
    throw head.refusal('bad-column', `--size-column ${sizeColumn} matches no field. ${described}`);
  }
  if (
    sizeColumn === undefined &&
    fields.names.bytes &&
    records.some(({ unit }) => typeof unit === 'string' && !BYTE_UNIT.test(unit))
  ) {
    throw head.refusal(
      'no-size-column',
      `the unit field shows that not every size is in bytes. ${described} Choose one with --size-column, or pass --size-column none.`,
    );
  }
  return fields.names;
}

/** The first items, by container. A fault ends the sample, and is the reader's to report. */
function sample(head: Head, shape: Shape): unknown[][] {
  const containers = new Map<number, unknown[]>();
  let count = 0;
  const splitter: Splitter = new Splitter(shape, (bytes, line) => {
    if (count++ === SAMPLE_ITEMS) throw new JsonFault('the sample is full', line);
    const items = containers.get(splitter.containers) ?? [];
    containers.set(splitter.containers, [...items, parseItem(bytes, line, shape.items).value]);
  });
  try {
    splitter.write(Buffer.from(head.text.slice(shape.start.offset), 'latin1'));
  } catch (error) {
    if (!(error instanceof JsonFault)) throw error;
  }
  return [...containers.values()];
}
