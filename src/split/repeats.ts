// Finds, exactly and in bounded memory, a key that two inputs both gave. A server does not start from such a file.
//
// Only a slot that has keys from two inputs can hold one, so the shards of one cluster need no search at all.
// Otherwise the finished file is read again. The hashes of its names are sorted, a part at a time, and names
// with equal hashes are then compared.
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { listInputs } from '../formats/folder/index.ts';
import { scanInputs } from '../formats/scan-inputs.ts';
import { doublesAt } from '../kernel/kernel.ts';
import type { KeyBatch } from '../kernel/tally/sink.ts';
import { InputError } from '../model/errors.ts';
import { keySlot } from '../model/key-slot.ts';
import { type SlotRange, slotsIn, sumOver, toRanges } from '../model/slots.ts';
import type { Keyspace } from './router.ts';

const HASHES_PER_PART = 1 << 21;
const HASHES_PER_WRITE = 1 << 12;
const SUSPECTS_PER_PASS = 64;
const QUOTED_KEY_BYTES = 100;

export interface FinishedFile {
  path: string;
  slots: SlotRange[];
}

/** `slotKeys` has the number of keys in each slot. */
export async function refuseRepeatedKeys(
  { path, slots }: FinishedFile,
  keyspaces: Keyspace[],
  slotKeys: Float64Array,
  hashesPerPart = HASHES_PER_PART,
): Promise<void> {
  const holdersOf = (slot: number): Keyspace[] => keyspaces.filter(({ occupied }) => occupied[slot]);
  const shared = { path, slots: toRanges(slotsIn(slots).filter((slot) => holdersOf(slot).length > 1)) };
  if (shared.slots.length === 0) return;
  const parts = await writeHashes(shared, Math.ceil(sumOver(slotKeys, shared.slots) / hashesPerPart));
  for (const suspects of repeatedHashes(parts)) {
    const seen = new Set<string>();
    await scanHashes(shared, (hashes, { kernel }) =>
      hashes.forEach((hash, row) => {
        if (!suspects.has(hash)) return;
        const key = kernel.heap.subarray(kernel.rowKeyStart(row), kernel.rowKeyEnd(row));
        if (seen.has(key.toString('latin1'))) throw repeatError(key, holdersOf(keySlot(key)));
        seen.add(key.toString('latin1'));
      }),
    );
  }
}

async function scanHashes(
  { path, slots }: FinishedFile,
  take: (hashes: Float64Array, batch: KeyBatch) => void,
): Promise<void> {
  await scanInputs(await listInputs([path]), { slots, allowOverlap: true }, undefined, {
    take(batch) {
      batch.kernel.hashKeys(batch.rows);
      take(doublesAt(batch.kernel, batch.kernel.KEY_HASHES, batch.rows), batch);
    },
  });
}

/** Shares the hashes out among this many files, so that equal ones meet, and returns their paths. */
async function writeHashes(file: FinishedFile, count: number): Promise<string[]> {
  const parts = Array.from({ length: count }, (_, index) => ({
    path: `${file.path}.hashes-${index}`,
    waiting: new Float64Array(HASHES_PER_WRITE),
    length: 0,
  }));
  const flush = (part: (typeof parts)[number]): void => {
    appendFileSync(part.path, new Uint8Array(part.waiting.buffer, 0, 8 * part.length));
    part.length = 0;
  };
  await scanHashes(file, (hashes) => {
    for (const hash of hashes) {
      const part = parts[Math.floor((hash / 2 ** 53) * count)];
      part.waiting[part.length++] = hash;
      if (part.length === HASHES_PER_WRITE) flush(part);
    }
  });
  parts.forEach(flush);
  return parts.map(({ path }) => path);
}

/** Yields them a few at a time, and removes each file once it is read. */
function* repeatedHashes(paths: string[]): Generator<Set<number>, void> {
  let found = new Set<number>();
  for (const path of paths) {
    const { buffer, byteOffset, length } = readFileSync(path);
    rmSync(path);
    const hashes = new Float64Array(buffer, byteOffset, length / 8).sort();
    for (let at = 1; at < hashes.length; at++) {
      if (hashes[at] !== hashes[at - 1] || found.add(hashes[at]).size < SUSPECTS_PER_PASS) continue;
      yield found;
      found = new Set();
    }
  }
  if (found.size > 0) yield found;
}

function repeatError(key: Buffer, holders: Keyspace[]): InputError {
  const isOneDatabase = holders.every(({ database }) => database === 0);
  const places = holders.map(({ name, database }) =>
    isOneDatabase ? name : `database ${database} of ${name}`,
  );
  const where =
    places.length === 2 ? `both ${places.join(' and ')}` : `more than one of ${places.join(', ')}`;
  const shown = key.toString('utf8', 0, QUOTED_KEY_BYTES) + (key.length > QUOTED_KEY_BYTES ? '…' : '');
  return new InputError(
    'repeated-key',
    `The same key, ${JSON.stringify(shown)}, is in ${where}, and a cluster can hold only one. Give one snapshot of each shard, or leave such keys out with --exclude.`,
  );
}
