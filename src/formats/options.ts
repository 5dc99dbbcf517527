import { InputError } from '../model/errors.ts';

export const INPUT_FORMATS = [
  'auto',
  'list',
  'redis-cli',
  'csv',
  'tsv',
  'json',
  'jsonl',
  'json-names',
  'rdb',
  'profile',
] as const;
export type InputFormat = (typeof INPUT_FORMATS)[number];

export const EXPIRY_FORMATS = ['dmy', 'mdy', 'ttl', 'pttl', 'none'] as const;

/** Settles what a dump's first bytes leave open. Snapshots and profiles need none of it. */
export interface FormatOptions {
  /** `list` takes each line as it stands; `redis-cli` strips quotes and numbers. */
  inputFormat?: InputFormat;
  /** A column or JSON field name, or a column number counted from 1. */
  keyColumn?: string | number;
  /** As `keyColumn`; `none` leaves sizes unread. */
  sizeColumn?: string | number;
  /** False makes the first row data, whatever it holds. */
  header?: boolean;
  /** Whether `\xhh`, `\n` and the like stand for bytes. By default they do in redis-cli's quoted output only. */
  escape?: 'redis' | 'none';
  /** A WHATWG label such as `gbk` or `windows-1252`. The keys' UTF-8 form is hashed. */
  encoding?: string;
  /** The worth of `K` and `KB` in sizes. */
  sizeUnits?: 1000 | 1024;
  decimalMark?: '.' | ',';
  /** Expiries are dates with the day or the month first, the seconds or milliseconds left, or not to be read. */
  expiryFormat?: (typeof EXPIRY_FORMATS)[number];
  /** One ASCII character, or `tab`. */
  delimiter?: string;
}

const CHOICES = [
  ['inputFormat', '--input-format', INPUT_FORMATS],
  ['escape', '--escape', ['redis', 'none']],
  ['sizeUnits', '--size-units', [1000, 1024]],
  ['decimalMark', '--decimal-mark', ['.', ',']],
  ['expiryFormat', '--expiry-format', EXPIRY_FORMATS],
] as const;

/** Refuses impossible values and gives each of the rest one spelling. */
export function checkOptions(options: FormatOptions): FormatOptions {
  for (const [option, flag, choices] of CHOICES) {
    const value = options[option];
    if (value !== undefined && !choices.some((choice) => choice === value)) {
      throw badOption(`${flag} must be one of ${choices.map((choice) => `"${choice}"`).join(', ')}.`);
    }
  }
  return {
    ...options,
    inputFormat: options.inputFormat === 'auto' ? undefined : options.inputFormat,
    keyColumn: checkColumn(options.keyColumn, '--key-column'),
    sizeColumn: checkColumn(options.sizeColumn, '--size-column'),
    delimiter: checkDelimiter(options.delimiter ?? (options.inputFormat === 'tsv' ? '\t' : undefined)),
  };
}

function checkColumn(column: string | number | undefined, flag: string): string | number | undefined {
  if (column === undefined || (typeof column === 'string' && !/^-?\d*$/.test(column))) return column;
  const number = Number(column);
  if (Number.isInteger(number) && number >= 1) return number;
  throw badOption(`${flag} takes a column's name or its number, counted from 1.`);
}

function checkDelimiter(delimiter: string | undefined): string | undefined {
  if (delimiter === 'tab' || delimiter === '\\t') return '\t';
  if (delimiter === undefined || /^[^"\r\n\0\x80-\uffff]$/.test(delimiter)) return delimiter;
  throw badOption('--delimiter takes "tab" or one ASCII character other than a quote or a line end.');
}

function badOption(message: string): InputError {
  return new InputError('bad-option', message);
}
