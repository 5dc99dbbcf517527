// Whether a dump is JSON at all, and in which dialect.
import type { Warning } from '../../model/errors.ts';
import { mayHoldAmbiguousSizes } from '../cells.ts';
import { AS_LIST } from '../foreign.ts';
import type { Detection } from '../format.ts';
import { excerpt, type Head, type TextStart } from '../head.ts';
import { keyWarnings } from '../key-warnings.ts';
import { BYTE_UNIT, findName, findRoughSize, meaningOf } from '../names.ts';
import type { FormatOptions } from '../options.ts';
import { cursorWarnings } from '../redis-cli.ts';
import { refuseElementRows, refusePrefixReport, roughSizes } from '../rows.ts';
import type { JsonDialect } from './dialect.ts';
import { Fields } from './fields.ts';
import { isRecord, JsonFault, parseItem, Splitter } from './splitter.ts';

const SAMPLE_LINES = 64;
const STRING = /"(?:[^"\\\n]|\\.)*"/g;
const OPENING = /^\s*(\{\s*"([^"\\\n]|\\.)*"\s*:|\[\s*([{"]|\]\s*$))/;
/** librdb's `--flatten`: members with nothing around them. */
const FLATTENED = /^\s*"([^"\\\n]|\\.)*" ?: ?["[{]/;

/** A key may begin like JSON, as `{"id":1}:cart` does; a list of such keys does not go on like it. */
function looksLikeJson(head: Head, start: TextStart): boolean {
  const text = head.text.slice(start.offset);
  if (!OPENING.test(text) && !FLATTENED.test(text) && !/^(\[\]\s+)+\["/.test(text)) return false;
  const lines = head.lines(start, SAMPLE_LINES).map((line) => line.text);
  if (/"key"\s*:/.test(lines[0])) return true;
  const hasTail = /^[^"]*[\]}]\s*[^\s,[\]{}]/.test(lines[0].replace(STRING, ''));
  const plain = lines.filter((line) => !/^([\s"\]}]|[[{]\s*(["[\]{}]|$))/.test(line));
  return !hasTail && plain.length < lines.length / 2;
}

/** Under a comment or a title, JSON would pass for a list of keys. */
function refuseBuriedJson(head: Head, start: TextStart): void {
  const [first, ...below] = head.lines(start, 4);
  const opening = below.find(
    (line) => /^\s*(\[\s*\{?\s*$|[[{].*"key"\s*:)/.test(line.text) && looksLikeJson(head, line),
  );
  if (!opening) return;
  throw head.error(
    'bad-json',
    `this is not JSON, but what follows from line ${opening.line} is. Remove what stands above it. ${AS_LIST}`,
    first,
  );
}

const SAMPLE_ITEMS = 64;
const SCAN_REPLY = /^\s*\[\s*"(\d+)"\s*,\s*(?=\[)/;
/** Fields of a record that are not read. */
const OTHER_FIELDS = /^(values?|hash|entries|encoding|time|timestamp)$/;

type Shape = Pick<JsonDialect, 'items' | 'nesting' | 'start' | 'missing'>;

export function detectJson(
  head: Head,
  start: TextStart,
  options: FormatOptions,
): Detection<JsonDialect> | undefined {
  if (!options.inputFormat && !looksLikeJson(head, start)) {
    refuseBuriedJson(head, start);
    return undefined;
  }
  const { keyColumn, sizeColumn, escape, sizeUnits, decimalMark, expiryFormat } = options;
  const shape = shapeOf(head, start, options);
  const dialect: JsonDialect = {
    kind: 'json',
    ...shape,
    sample: [],
    options: { keyColumn, sizeColumn, escape, sizeUnits, decimalMark, expiryFormat },
  };
  if (shape.items === 'names') return { format: 'JSON of names and values', dialect, warnings: [] };
  if (shape.items === 'strings') {
    const cursor = SCAN_REPLY.exec(head.text.slice(start.offset))?.[1];
    return {
      format: 'JSON array of keys',
      dialect,
      warnings: [
        ...cursorWarnings(head, cursor),
        ...escapeWarnings(head, sample(head, shape).flat(), options),
      ],
    };
  }
  const format = shape.nesting === '' ? 'JSON Lines' : 'JSON array of records';
  const records = sample(head, dialect).flat().filter(isRecord);
  dialect.sample = mayHoldAmbiguousSizes(head.text)
    ? sample(head, dialect, Infinity).flat().filter(isRecord)
    : records;
  const names = [...new Set(records.flatMap((record) => Object.keys(record)))];
  if (!names.some((name) => meaningOf(name)?.role === 'bytes'))
    dialect.options.sizeColumn ??= findRoughSize(names);
  const columns = chooseFields(head, names, records, dialect);
  const rows = { names, rows: records.map((record) => names.map((name) => record[name])) };
  const [key = 0, bytes, database] = [columns?.key, columns?.bytes, columns?.database].map((name) =>
    name === undefined ? undefined : names.indexOf(name),
  );
  refuseElementRows(head, rows, { key, bytes, database }, options);
  const keys = records.map((record) => record[columns?.key ?? '']);
  return {
    format,
    columns,
    dialect,
    roughSizes: roughSizes(rows, { key, bytes }),
    warnings: escapeWarnings(head, keys, options),
  };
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
  names: string[],
  records: Record<string, unknown>[],
  dialect: JsonDialect,
): Detection<JsonDialect>['columns'] {
  const { keyColumn, sizeColumn } = dialect.options;
  if (typeof keyColumn === 'number' || typeof sizeColumn === 'number') {
    throw head.error(
      'bad-column',
      'JSON fields have no numbers. Give --key-column and --size-column a name.',
    );
  }
  if (records.length === 0) return undefined;
  const fields = new Fields(dialect.options);
  for (const record of records) fields.learn(record);
  if (keyColumn === undefined) refusePrefixReport(head, names, fields.names.key !== undefined);
  const described = `Its fields are ${excerpt(names.map((name) => `"${name}"`).join(', '), 400)}.`;
  if (fields.names.key === undefined) {
    throw head.error(
      'no-key-column',
      `this JSON has no key field. ${described} Choose one with --key-column, or pass --input-format json-names if these names are the keys. ${AS_LIST}`,
    );
  }
  if (sizeColumn !== undefined && sizeColumn !== 'none' && findName(names, sizeColumn) < 0) {
    throw head.error('bad-column', `--size-column ${sizeColumn} matches no field. ${described}`);
  }
  if (
    sizeColumn === undefined &&
    fields.names.bytes &&
    records.some(({ unit }) => typeof unit === 'string' && !BYTE_UNIT.test(unit))
  ) {
    throw head.error(
      'no-size-column',
      `the unit field shows that not every size is in bytes. ${described} Choose one with --size-column, or pass --size-column none.`,
    );
  }
  return fields.names;
}

/** The first items, by container. A fault ends the sample, and is the reader's to report. */
function sample(head: Head, shape: Shape, limit = SAMPLE_ITEMS): unknown[][] {
  const containers = new Map<number, unknown[]>();
  let count = 0;
  const splitter: Splitter = new Splitter(shape, (bytes, line) => {
    if (count++ === limit) throw new JsonFault('the sample is full', line);
    const { value } = parseItem(bytes, line, shape.items);
    containers.getOrInsert(splitter.containers, []).push(value);
  });
  try {
    splitter.write(Buffer.from(head.text.slice(shape.start.offset), 'latin1'));
  } catch (error) {
    if (!(error instanceof JsonFault)) throw error;
  }
  return [...containers.values()];
}
