// A made-up keyspace with the mix of a web shop's cache: the same keys for the same seed.
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { seededRandom } from '../model/random.ts';

export interface GeneratedKey {
  key: string;
  type: string;
  bytes: number;
  elements: number;
  /** ISO 8601, or empty. */
  expiry: string;
}

const FIRST_EXPIRY = Date.UTC(2030, 0, 1);
const MONTH_MS = 30 * 86_400_000;

const SEARCHES = ['boots, brown', '27" monitor', 'tea, green', 'größe 42', '运动鞋', 'crème brûlée'];
const TOKEN_CHARACTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';

/**
 * Nine families of keys, 28 bytes on average. A quarter have a hash tag, a few of them hot, and a quarter expire.
 * One in a hundred needs quotes in a CSV, and as many are not ASCII.
 */
export function usualKeys(seed: number): (index: number) => GeneratedKey {
  const random = seededRandom(seed);
  const below = (limit: number): number => Math.floor(random() * limit);
  const hex = (digits: number): string => (16 ** digits + below(16 ** digits)).toString(16).slice(1);
  const token = (length: number): string =>
    Array.from({ length }, () => TOKEN_CHARACTERS[below(64)]).join('');
  const expiries = Array.from({ length: 4096 }, () =>
    new Date(FIRST_EXPIRY + below(MONTH_MS)).toISOString().slice(0, -1),
  );
  const families: [percent: number, type: string, expires: boolean, name: (index: number) => string][] = [
    [25, 'hash', false, (index) => `{tenant:${Math.floor(1e6 ** random())}}:order:${index}`],
    [18, 'string', true, (index) => `session:${hex(8)}${hex(8)}${index.toString(16).padStart(8, '0')}`],
    [20, 'hash', false, (index) => `user:${index}:profile`],
    [16, 'string', false, (index) => `cache:product:${index}:price:${below(2) ? 'eur' : 'usd'}`],
    [8, 'list', false, (index) => `feed:${index}:${below(2) ? 'recent' : 'top-rated-items'}`],
    [4, 'sortedset', true, (index) => `rate:10.${below(256)}.${below(256)}.${below(256)}:${index}`],
    [4, 'set', false, () => `cart:${hex(8)}-${hex(4)}-${hex(4)}-${hex(4)}-${hex(6)}${hex(6)}`],
    [3, 'string', true, () => `token:${token(22)}`],
    [2, 'string', false, (index) => `search:${SEARCHES[below(SEARCHES.length)]}:${index}`],
  ];
  const byPercent = families.flatMap((family) => Array.from({ length: family[0] }, () => family));
  return (index) => {
    const [, type, expires, name] = byPercent[below(100)];
    const bytes = 48 + 8 * Math.floor(6 / (random() + 1e-6) ** 0.7);
    return {
      key: name(index),
      type,
      bytes,
      elements: type === 'string' ? 1 : 1 + Math.floor(bytes / 40),
      expiry: expires ? expiries[below(expiries.length)] : '',
    };
  };
}

export const MEMORY_REPORT_HEADER =
  'database,type,key,size_in_bytes,encoding,num_elements,len_largest_element,expiry';

/** A row with the columns of redis-rdb-tools. */
export function memoryReportRow({ key, type, bytes, elements, expiry }: GeneratedKey): string {
  return `0,${type},${csvCell(key)},${bytes},${type === 'string' ? 'string' : 'ziplist'},${elements},${bytes % 61},${expiry}`;
}

export function csvCell(text: string): string {
  return /[,"]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const LINES_PER_WRITE = 4096;

export function writeLines(
  path: string,
  count: number,
  line: (index: number) => string,
  header?: string,
): void {
  const descriptor = openSync(path, 'w');
  try {
    if (header !== undefined) writeFileSync(descriptor, `${header}\n`);
    for (let index = 0; index < count;) {
      let text = '';
      for (const end = Math.min(index + LINES_PER_WRITE, count); index < end; index++)
        text += `${line(index)}\n`;
      writeFileSync(descriptor, text);
    }
  } finally {
    closeSync(descriptor);
  }
}
