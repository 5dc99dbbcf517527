// Which column holds what.
import { mayBeExpiry } from '../expiry.ts';
import { AS_LIST } from '../foreign.ts';
import { excerpt, type Head } from '../head.ts';
import { BYTE_UNIT, findName, findRoughSize, meaningOf, type Role } from '../names.ts';
import type { FormatOptions } from '../options.ts';
import { refusePrefixReport } from '../rows.ts';
import type { TableDialect } from './dialect.ts';

export interface Sample {
  /** Empty for a table with no header. */
  names: string[];
  width: number;
  rows: string[][];
}

const COUNT = /^ *(\d[\d,.' \xc2\xa0\xe2\x80\xaf]*)? *$/;

/** A column that only shares a name with a fact is left unread. */
const PLAUSIBLE: Partial<Record<Role, Pick<RegExp, 'test'>>> = {
  serializedBytes: /^ *(\d|$)/,
  type: /^\D|^$/,
  elements: COUNT,
  expiry: { test: mayBeExpiry },
  database: /^ *(\d+(\.0+)?)? *$/,
};

export function chooseColumns(head: Head, sample: Sample, options: FormatOptions): TableDialect['columns'] {
  const key = chooseKey(head, sample, options);
  const bytes = chooseSize(head, sample, options);
  if (key === bytes) {
    throw head.error(
      'bad-column',
      `column ${key + 1} cannot be both the key and the size. Check --key-column and --size-column.`,
    );
  }
  const columns: TableDialect['columns'] = bytes === undefined ? { key } : { key, bytes };
  for (const [role, plausible] of Object.entries(PLAUSIBLE) as [Role, RegExp][]) {
    if (role === 'expiry' && options.expiryFormat === 'none') continue;
    const column = ranked(sample.names, role).find(
      (at) =>
        at !== key &&
        (at !== bytes || role === 'serializedBytes') &&
        sample.rows.every((row) => plausible.test(row[at])),
    );
    if (column !== undefined) columns[role] = column;
  }
  return columns;
}

function chooseKey(head: Head, sample: Sample, { keyColumn }: FormatOptions): number {
  if (keyColumn !== undefined) return namedColumn(head, sample, keyColumn, '--key-column');
  const { names, width } = sample;
  if (width === 1) return 0;
  const found = ranked(names, 'key');
  refusePrefixReport(head, names, found.length > 0);
  if (found.length > 0 && !isTie(names, found)) return found[0];
  const cause =
    found.length === 0 ? 'no column is known to hold the keys' : 'more than one column could hold the keys';
  throw head.error('no-key-column', `${cause}. ${describe(sample)} Choose one with --key-column. ${AS_LIST}`);
}

function chooseSize(head: Head, sample: Sample, { sizeColumn }: FormatOptions): number | undefined {
  if (sizeColumn === 'none') return undefined;
  if (sizeColumn !== undefined) return namedColumn(head, sample, sizeColumn, '--size-column');
  const { names, rows } = sample;
  const all = ranked(names, 'bytes');
  const isRounded = (at: number): boolean =>
    meaningOf(names[at])?.unit !== undefined || rows.some((row) => /\d ?[kmgt]/i.test(row[at]));
  const exact = all.length > 1 ? all.filter((at) => !isRounded(at)) : all;
  const found = exact.length > 0 ? exact : all;
  const remedy = `${describe(sample)} Choose one with --size-column, or pass --size-column none.`;
  if (isTie(names, found))
    throw head.error('no-size-column', `more than one column could hold the sizes. ${remedy}`);
  const unit = findName(names, 'unit');
  if (found.length > 0 && unit >= 0 && rows.some((row) => !BYTE_UNIT.test(row[unit]))) {
    throw head.error('no-size-column', `the unit column shows that not every size is in bytes. ${remedy}`);
  }
  const rough = findRoughSize(names);
  return found[0] ?? (rough === undefined ? undefined : names.indexOf(rough));
}

function namedColumn(head: Head, sample: Sample, column: string | number, flag: string): number {
  const at = typeof column === 'number' ? column - 1 : findName(sample.names, column);
  if (at < 0 || at >= sample.width) {
    throw head.error('bad-column', `${flag} ${column} matches no column. ${describe(sample)}`);
  }
  if (typeof column === 'string' && sample.names.lastIndexOf(sample.names[at]) !== at) {
    throw head.error(
      'bad-column',
      `${flag} ${column} matches more than one column: give its number. ${describe(sample)}`,
    );
  }
  return at;
}

/** The columns whose names fit a role, best first. */
function ranked(names: string[], role: Role): number[] {
  return names
    .map((name, at) => ({ at, ...meaningOf(name) }))
    .filter((column) => column.role === role)
    .sort((a, b) => Number(a.rank) - Number(b.rank))
    .map(({ at }) => at);
}

function isTie(names: string[], [first, second]: number[]): boolean {
  return second !== undefined && meaningOf(names[first])?.rank === meaningOf(names[second])?.rank;
}

function describe({ names, width }: Sample): string {
  if (names.length === 0) return `No header was found, so columns go by number, from 1 to ${width}.`;
  return `The columns are ${excerpt(names.map((name, at) => `${at + 1} "${name}"`).join(', '), 400)}.`;
}
