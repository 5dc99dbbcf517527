// Adds up tables of usages by name, in little memory and without garbage.
//
// A row that is added is only appended to a log, linked to the one before it of the same name. Whenever the log has
// doubled, each name's entries are merged into one. So the work for a row does not grow with what its name holds.
import type { ByteString } from '../model/name.ts';
import { copyCells } from './cells.ts';
import { Packer, release, Unpacker } from './packing.ts';
import { kindSum, loadOf, placeSum, readUsage, type UsageTable } from './usage.ts';

/** In place of an entry's link: none came before it. Links count from 1. */
const FIRST = 0;
const LEAST_LOG_BYTES = 1 << 20;
const FEW_CELLS = 256;

/** Where there is no room for all the places, the lightest rows lose theirs for good. */
export class UsageSum {
  /** The link to each name's latest entry, which is a link and then a row of a table without its name. */
  readonly #latest = new Map<ByteString, number>();
  readonly #mostPlaces: number;
  #log = new Packer();
  #mergeAt = LEAST_LOG_BYTES;

  constructor(mostPlaces: number) {
    this.#mostPlaces = mostPlaces;
  }

  get size(): number {
    return this.#latest.size;
  }

  names(): MapIterator<ByteString> {
    return this.#latest.keys();
  }

  has(name: ByteString): boolean {
    return this.#latest.has(name);
  }

  add(table: UsageTable): void {
    for (const from = new Unpacker(table); from.hasMore;) {
      const name = from.name();
      this.#beginEntry(this.#log, name, this.#latest.get(name));
      copyUsage(from, this.#log);
    }
    if (this.#log.length >= this.#mergeAt) this.#mergeLog();
  }

  /** Sorted by name. It leaves the sum empty. */
  takeTable(): UsageTable {
    this.#mergeLog();
    const log = new Unpacker(this.#log.view());
    const table = new Packer();
    for (const name of [...this.names()].sort()) {
      seek(log, this.#latest.get(name)!);
      table.name(name);
      copyUsage(log, table);
    }
    this.#latest.clear();
    release(this.#log.view());
    this.#log = new Packer();
    return table.finish();
  }

  /** Adds the rows of `others` to that of `name`, and removes them. */
  protected absorb(name: ByteString, others: readonly ByteString[]): void {
    const log = new Unpacker(this.#log.view());
    let hasPlaces = true;
    for (const other of others) {
      hasPlaces = sumEntries(log, this.#latest.get(other)!) && hasPlaces;
      this.#latest.delete(other);
    }
    this.#beginEntry(this.#log, name, this.#latest.get(name));
    moveSums(this.#log, hasPlaces);
  }

  #beginEntry(log: Packer, name: ByteString, link = FIRST): void {
    this.#latest.set(name, log.length + 1);
    log.number(link);
  }

  #mergeLog(losers?: Set<ByteString>): void {
    const [log, merged] = [new Unpacker(this.#log.view()), new Packer()];
    let places = 0;
    this.#latest.forEach((link, name) => {
      const hasPlaces = sumEntries(log, link) && !losers?.has(name);
      if (hasPlaces) places += placeSum.count;
      this.#beginEntry(merged, name);
      moveSums(merged, hasPlaces);
    });
    release(this.#log.view());
    this.#log = merged;
    this.#mergeAt = Math.max(2 * merged.length, LEAST_LOG_BYTES);
    if (places > this.#mostPlaces && !losers) this.#mergeLog(this.#lightest(places - this.#mostPlaces));
  }

  /** The names to take places from, to free this many cells. The log must have just been merged. */
  #lightest(excess: number): Set<ByteString> {
    const log = new Unpacker(this.#log.view());
    const candidates = [...this.#latest].flatMap(([name, link]) => {
      seek(log, link);
      const usage = readUsage(log);
      const cells = usage.places ? new Unpacker(usage.places).number() : 0;
      const { keys, bytes } = loadOf(usage);
      return cells > 1 ? [{ name, cells, worth: (keys + bytes) / cells }] : [];
    });
    // A small row frees little, and is often part of a heavy prefix, whose load by node would go with it.
    candidates.sort((a, b) => Number(a.cells < FEW_CELLS) - Number(b.cells < FEW_CELLS) || a.worth - b.worth);
    const losers = new Set<ByteString>();
    for (const { name, cells } of candidates) {
      if (excess > 0) losers.add(name);
      excess -= cells;
    }
    return losers;
  }
}

/** Goes to the usage in an entry, and returns the link to the entry before. */
function seek(log: Unpacker, link: number): number {
  log.at = link - 1;
  return log.number();
}

function copyUsage(from: Unpacker, to: Packer): void {
  copyCells(from, to);
  const hasPlaces = from.number();
  to.number(hasPlaces);
  if (hasPlaces) copyCells(from, to);
}

/** Adds an entry and all before it to the two sums. Returns whether they all have their places. */
function sumEntries(log: Unpacker, link: number): boolean {
  let hasPlaces = true;
  while (link !== FIRST) {
    link = seek(log, link);
    kindSum.addFrom(log);
    if (log.number()) placeSum.addFrom(log);
    else hasPlaces = false;
  }
  return hasPlaces;
}

function moveSums(to: Packer, hasPlaces: boolean): void {
  kindSum.moveTo(to);
  to.number(Number(hasPlaces));
  const end = to.length;
  placeSum.moveTo(to);
  if (!hasPlaces) to.length = end;
}
