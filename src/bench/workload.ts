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

/** Keys average 28 bytes. A quarter have a hash tag, a few of them hot, and a fifth expire. */
export function usualKeys(seed: number): (index: number) => GeneratedKey {
  const random = seededRandom(seed);
  const below = (limit: number): number => Math.floor(random() * limit);
  const hex = (): string => (2 ** 32 + below(2 ** 32)).toString(16).slice(1);
  const expiries = Array.from({ length: 4096 }, () =>
    new Date(FIRST_EXPIRY + below(MONTH_MS)).toISOString().slice(0, -1),
  );
  return (index) => {
    const kind = random();
    const bytes = 48 + 8 * Math.floor(6 / (random() + 1e-6) ** 0.7);
    const make = (key: string, type: string, expiry = ''): GeneratedKey => ({
      key,
      type,
      bytes,
      expiry,
      elements: type === 'string' ? 1 : 1 + Math.floor(bytes / 40),
    });
    if (kind < 0.25) return make(`{tenant:${Math.floor(1e6 ** random())}}:order:${index}`, 'hash');
    if (kind < 0.45)
      return make(
        `session:${hex()}${hex()}${index.toString(16).padStart(8, '0')}`,
        'string',
        expiries[below(4096)],
      );
    if (kind < 0.7) return make(`user:${index}:profile`, 'hash');
    if (kind < 0.9) return make(`cache:product:${index}:price:${kind < 0.8 ? 'eur' : 'usd'}`, 'string');
    return make(
      `feed:${index}:${kind < 0.95 ? 'recent' : 'top-rated-items'}`,
      kind < 0.95 ? 'list' : 'sortedset',
    );
  };
}

export const MEMORY_REPORT_HEADER =
  'database,type,key,size_in_bytes,encoding,num_elements,len_largest_element,expiry';

/** A row as redis-rdb-tools writes it. */
export function memoryReportRow({ key, type, bytes, elements, expiry }: GeneratedKey): string {
  return `0,${type},${key},${bytes},${type === 'string' ? 'string' : 'ziplist'},${elements},${bytes % 61},${expiry}`;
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
