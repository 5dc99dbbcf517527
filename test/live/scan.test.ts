import { describe, expect, onTestFinished, test } from 'vitest';
import { groupBySize } from '../../src/live/apply/groups.ts';
import { RecentKeys } from '../../src/live/collect/recent-keys.ts';
import { reconcile } from '../../src/live/collect/reconcile.ts';
import { emptyCounts } from '../../src/profile/counts.ts';
import { eventually, lacks, startServer } from '../support/servers.ts';
import { range, run } from './support.ts';

describe.skipIf(lacks('system'))("SCAN's repeats", () => {
  test('are dropped when the table shrinks under the cursor', async () => {
    const { client, stop } = await startServer('system', {
      config: { hz: 100, 'enable-debug-command': 'yes' },
    });
    onTestFinished(stop);
    let attempt = 0;
    // A shrink repeats a key only if one lies just behind the cursor, so it may take several sets of keys.
    await eventually(async () => {
      attempt++;
      const kept = range(1, 1000).map((number) => `kept:${attempt}:${number}`);
      await run(client, [
        ['FLUSHALL'],
        ['DEBUG', 'POPULATE', 60_000, 'gone'],
        ...kept.map((key) => ['SET', key, '']),
      ]);
      const [cursor, first] = await client.scanBuffer(0, 'MATCH', 'kept:*', 'COUNT', 20_000);
      await client.eval("for i = 0, 59999 do redis.call('DEL', 'gone:' .. i) end", 0);
      await eventually(async () =>
        expect(await client.call('DEBUG', 'HTSTATS', 0)).toMatch(/table size: (?:1024|2048|4096)\n/),
      );
      const [end, rest] = await client.scanBuffer(cursor, 'COUNT', 1e6);
      const returned = [...first, ...rest];
      expect(String(end)).toBe('0');
      expect(returned.length).toBeGreaterThan(kept.length);
      const recent = new RecentKeys();
      expect(
        returned
          .filter((key) => recent.admit(key))
          .map(String)
          .sort(),
      ).toEqual(kept.toSorted());
    });
  });
});

test('recent keys are remembered, and old ones forgotten', () => {
  const recent = new RecentKeys();
  const admit = (number) => recent.admit(Buffer.from(`key:${number}`));
  expect(range(1, 200_000).filter((number) => !admit(number))).toEqual([]);
  expect([170_000, 200_000, 1].map(admit)).toEqual([false, false, true]);
});

test("an unseen key is not taken to be as large as its slot's largest", () => {
  const counts = emptyCounts();
  const { keys, bytes, largestBytes } = counts.slots;
  [keys[1], bytes[1], largestBytes[1]] = [3, 1_000_100, 1_000_000];
  [keys[2], bytes[2], largestBytes[2]] = [1, 50, 50];
  expect(reconcile(counts, [1, 2, 3], [4, 0, 2])).toBe(4);
  expect([...bytes.subarray(1, 4)]).toEqual([1_000_150, 0, 100]);
  expect(largestBytes[2]).toBe(0);
});

test('a big key travels alone, and small ones in batches of bounded length', () => {
  expect(groupBySize([1, 2, 50, 3, 8, 1, 1, 1, 1], (size) => size, 10, 3)).toEqual([
    [1, 2],
    [50],
    [3],
    [8, 1, 1],
    [1, 1],
  ]);
});
