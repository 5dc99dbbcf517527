// The last step of every text scanner: its keys are tallied, or else listed for the host.
import { TextFault, WINDOW_CAPACITY } from '../../src/kernel/contract';
import { Bytes } from '../bytes';
import { MAX_KEY_BYTES } from '../limits';
import { tallyBatch } from '../tally';
import { Batch } from '../tally/batch';
import { releaseDecoded, unescapeKey } from './decode';
import { fault, refuse } from './outcome';

let unescaping: bool;

/** The keys of one window, each after its length in four bytes. */
export const LISTED_KEYS = memory.data(2 * WINDOW_CAPACITY, 64);
export let isListing: bool;
let listedEnd = LISTED_KEYS;

export function beginKeys(unescape: bool): void {
  unescaping = unescape;
  isListing = false;
}

export function beginListingKeys(): void {
  isListing = true;
  listedEnd = LISTED_KEYS;
}

/** Returns the end of the list, which the next scan overwrites. */
export function takeListedKeys(): usize {
  const end = listedEnd;
  listedEnd = LISTED_KEYS;
  return end;
}

/** Takes the keys that were found in the text from `start` to `end`. */
export function takeKeys(rows: u32, start: usize, end: usize): void {
  if (unescaping) for (let row: u32 = 0; row < rows; row++) inline.always(unescapeKey(row));
  if (end - start > MAX_KEY_BYTES) refuseLongKeys(rows, start);
  if (fault === TextFault.None) {
    if (isListing) listKeys(rows);
    else tallyBatch(rows);
  }
  releaseDecoded();
}

function listKeys(rows: u32): void {
  for (let row: u32 = 0; row < rows; row++) {
    const length = <u32>(Batch.keyEnd(row) - Batch.keyStart(row));
    store<u32>(listedEnd, length);
    Bytes.copy(listedEnd + 4, Batch.keyStart(row), length);
    listedEnd += 4 + length;
  }
}

function refuseLongKeys(rows: u32, start: usize): void {
  for (let row: u32 = 0; row < rows; row++) {
    if (Batch.keyEnd(row) - Batch.keyStart(row) > MAX_KEY_BYTES) refuse(TextFault.KeyTooLong, start, start);
  }
}
