// Files that were joined bring their headers along, and their byte order marks.
import { HEADER_CAPACITY } from '../../src/kernel/contract';
import { Bytes } from '../bytes';
import { PADDING } from '../tally/batch';

/** The host writes the header line here, so that its repeats can be skipped. */
export const HEADER = memory.data(HEADER_CAPACITY + PADDING, 64);
export const BYTE_ORDER_MARK: u32 = 0xbfbbef;

export let headerLength: u32;

export function setHeaderLength(length: u32): void {
  headerLength = length;
}

export function isHeader(start: usize, end: usize): bool {
  if ((load<u32>(start) & 0xffffff) === BYTE_ORDER_MARK) start += 3;
  return headerLength > 0 && start + headerLength === end && Bytes.equal(start, HEADER, headerLength);
}
