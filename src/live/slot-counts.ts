import type { Connection } from './connection.ts';

// Short pipelines let the server's other clients take turns.
const SLOTS_AT_ONCE = 1024;

/** The keys in each of `slots`. COUNTKEYSINSLOT sees only the selected database, so each is asked. */
export async function countKeys(
  connection: Connection,
  slots: readonly number[],
  databases: Iterable<number>,
): Promise<number[]> {
  const counts = slots.map(() => 0);
  for (const database of databases) {
    await connection.select(database);
    for (let start = 0; start < slots.length; start += SLOTS_AT_ONCE) {
      const part = slots.slice(start, start + SLOTS_AT_ONCE);
      const replies = await connection.all(part.map((slot) => ['CLUSTER', 'COUNTKEYSINSLOT', slot]));
      replies.forEach((count, index) => (counts[start + index] += count as number));
    }
  }
  return counts;
}
