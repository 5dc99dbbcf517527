// The last step of every text scanner.
import { TextFault } from '../../src/kernel/contract';
import { MAX_KEY_BYTES } from '../limits';
import { tallyBatch } from '../tally';
import { Batch } from '../tally/batch';
import { releaseDecoded, unescapeKey } from './decode';
import { fault, refuse } from './outcome';

let unescaping: bool;

export function setUnescaping(enabled: bool): void {
  unescaping = enabled;
}

/** Tallies the keys that were found in the text from `start` to `end`. */
export function tallyKeys(rows: u32, start: usize, end: usize): void {
  if (unescaping) for (let row: u32 = 0; row < rows; row++) inline.always(unescapeKey(row));
  if (end - start > MAX_KEY_BYTES) refuseLongKeys(rows, start);
  if (fault === TextFault.None) tallyBatch(rows);
  releaseDecoded();
}

function refuseLongKeys(rows: u32, start: usize): void {
  for (let row: u32 = 0; row < rows; row++) {
    if (Batch.keyEnd(row) - Batch.keyStart(row) > MAX_KEY_BYTES) refuse(TextFault.KeyTooLong, start, start);
  }
}
