// Writes examples/keys.csv: a small shop whose largest tenant and one big key land on the same primary.
import { MEMORY_REPORT_HEADER, memoryReportRow, writeLines } from '../src/bench/workload.ts';
import type { GeneratedKey } from '../src/bench/workload.ts';
import { seededRandom } from '../src/model/random.ts';

const random = seededRandom(7);
const between = (least: number, most: number): number => Math.floor(least * (most / least) ** random());
const TENANTS = [
  'harbor',
  'juniper',
  'lantern',
  'meadow',
  'orchard',
  'pebble',
  'quarry',
  'saffron',
  'thistle',
];

function key(name: string, type: string, bytes: number, expiry = ''): GeneratedKey {
  return { key: name, type, bytes, expiry, elements: type === 'string' ? 1 : Math.ceil(bytes / 90) };
}

function shopKey(index: number): GeneratedKey {
  if (index === 0) return key('leaderboard:all-time', 'sortedset', 9_600_000);
  const kind = random();
  if (kind < 0.25) return key(`{megamart}:order:${10_000 + index}`, 'hash', between(5000, 45_000));
  if (kind < 0.35)
    return key(`{${TENANTS[index % TENANTS.length]}}:order:${10_000 + index}`, 'hash', between(4000, 30_000));
  if (kind < 0.6) return key(`user:${index}:profile`, 'hash', between(2000, 24_000));
  if (kind < 0.8)
    return key(
      `cache:page:${index}`,
      'string',
      between(6000, 60_000),
      `2030-01-0${1 + (index % 7)}T12:00:00`,
    );
  return key(
    `session:${between(2 ** 36, 2 ** 40).toString(16)}`,
    'string',
    between(400, 4000),
    '2030-01-01T00:30:00',
  );
}

writeLines('examples/keys.csv', 3000, (index) => memoryReportRow(shopKey(index)), MEMORY_REPORT_HEADER);
