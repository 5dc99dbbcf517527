// The sections about what was read and what it is made of.
import type { Amount, Analysis, AnalyzedInput, ExpiryClass } from '../../../analysis/result.ts';
import { counted, formatBytes, formatPercent } from '../../../model/quantities.ts';
import { serverName } from '../../../servers/version.ts';
import { bytesCell, code, countCell, figures, formatTime, names, paragraph, table } from '../../cells.ts';
import type { Block, Cell, Section, Span } from '../../document.ts';
import type { View } from './view.ts';
import { formatAmount } from './view.ts';
import { DAY_SECONDS } from '../../../model/quantities.ts';
import { formatRanges } from '../../../model/slots.ts';

const NAMED_FORMATS = 3;

export const EXPIRY_NAMES: Record<ExpiryClass, string> = {
  expired: 'already expired',
  hour: 'within an hour',
  day: '1 to 24 hours',
  week: '1 to 7 days',
  month: '7 to 30 days',
  later: 'over 30 days',
};

export function summarySection({ totals, inputs, filter }: View): Section {
  const source = inputs.length === 1 ? code(inputs[0].name) : counted(inputs.length, 'input');
  const formats = [...new Set(inputs.map(describeFormat))];
  const more = formats.length > NAMED_FORMATS ? [counted(formats.length - NAMED_FORMATS, 'more format')] : [];
  const text: Span[] = [
    `${formatAmount(totals)} from `,
    source,
    `, read as ${[...formats.slice(0, NAMED_FORMATS), ...more].join('; ')}.`,
  ];
  if (totals.bytes === null && totals.keys > 0) text.push(...missingSizes(inputs));
  if (totals.bytes && totals.roughBytes) {
    const part = formatPercent(totals.roughBytes / totals.bytes);
    text.push(` ${part} of the bytes are a rough estimate.`);
  }
  if (filter)
    text.push(' Filter: ', code(filterFlags(filter)), `, which left out ${formatAmount(filter.leftOut)}.`);
  return { id: 'summary', title: '', blocks: [paragraph(text)] };
}

function missingSizes(inputs: readonly AnalyzedInput[]): Span[] {
  const unsized = inputs.filter(({ bytes, keys }) => bytes === null && keys > 0);
  if (!inputs.some(({ bytes }) => bytes) || unsized.length === 0)
    return [' Without sizes, only key counts are compared.'];
  const others = unsized.length > 1 ? ` and ${counted(unsized.length - 1, 'more input')} have` : ' has';
  return [' Only key counts are compared, since ', code(unsized[0].name), `${others} no sizes.`];
}

function describeFormat({ format, server, columns = {} }: AnalyzedInput): string {
  const writer = server ? ` from ${serverName(server)}` : '';
  const used = Object.entries(columns).map(([fact, column]) =>
    fact === column ? fact : `${column} as ${fact}`,
  );
  return `${format}${writer}${used.length > 0 ? ` (columns: ${used.join(', ')})` : ''}`;
}

export function filterFlags({
  match = [],
  exclude = [],
  ...filter
}: Omit<NonNullable<Analysis['filter']>, 'leftOut'>): string {
  const { slots, databases, types, minSize, withoutTtl, expired, idle } = filter;
  return [
    ...[match].flat().map((glob) => `--match ${glob}`),
    ...exclude.map((glob) => `--exclude ${glob}`),
    slots && `--slot ${formatRanges(slots)}`,
    databases && `--db ${databases.join(',')}`,
    types && `--type ${types.join(',')}`,
    minSize !== undefined && `--min-size ${minSize}`,
    withoutTtl && '--without-ttl',
    expired && `--expired ${expired}`,
    idle !== undefined && `--idle ${idle % DAY_SECONDS === 0 ? `${idle / DAY_SECONDS}d` : `${idle}s`}`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function inputSection({ inputs }: View): Section {
  const columns = [...names('Input', 'Format'), { title: 'Taken (UTC)' }, ...figures('Keys', 'Bytes')];
  const rows = inputs.map((input) => [
    code(input.name),
    describeFormat(input),
    input.takenAt === undefined ? '-' : formatTime(input.takenAt),
    countCell(input.keys),
    bytesCell(input.bytes),
  ]);
  return { id: 'inputs', title: 'Inputs', detail: true, blocks: [table(columns, rows)] };
}

export function breakdownSections(view: View): Section[] {
  const { byType, bySize, byExpiry } = view;
  const modules = [...new Set(view.inputs.flatMap(({ moduleTypes = [] }) => moduleTypes))].join(', ');
  const types = byType?.map((row) => ({
    ...row,
    name: row.type === 'module' && modules ? `module (${modules})` : row.type,
  }));
  const sizes = bySize?.map((row) => ({ ...row, name: { value: row.from, text: sizeClass(row) } }));
  const expiry =
    byExpiry &&
    [
      ...byExpiry.remaining.map((row) => ({ ...row, name: EXPIRY_NAMES[row.within] })),
      ...byExpiry.byDate.map((row) => ({ ...row, name: row.date })),
      { ...byExpiry.never, name: 'never' },
    ].map((row, order) => ({ ...row, name: { value: order, text: row.name } }));
  return [
    types && { id: 'types', title: 'By type', blocks: [breakdown(view, 'Type', types)] },
    sizes && { id: 'sizes', title: 'By size of key', blocks: [breakdown(view, 'Size', sizes)] },
    expiry && { id: 'expiry', title: 'By expiry', blocks: [breakdown(view, 'Expires', expiry)] },
  ].flatMap((section) => (section ? { ...section, detail: true } : []));
}

function sizeClass({ from, to }: { from: number; to: number }): string {
  return from === to
    ? formatBytes(from)
    : `${formatBytes(from)} to under ${formatBytes(to + 1)}`.replaceAll(/\.0+ /g, ' ');
}

function breakdown(view: View, heading: string, classes: (Amount & { name: Cell })[]): Block {
  const scale = Math.max(...classes.map(view.load));
  const columns = [{ title: heading }, { title: '' }, ...view.amountColumns, ...figures('Of all')];
  const rows = classes.map((row) => [
    row.name,
    { bar: view.load(row) / scale },
    ...view.amountCells(row),
    view.shareCell(row),
  ]);
  return table(columns, rows);
}
