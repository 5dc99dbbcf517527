// What a scanner tells the host besides how far it got. The host makes the messages.
import { TextFault } from '../../src/kernel/contract';

export let fault: i32;
/** The bytes at fault. */
export let faultStart: usize;
export let faultEnd: usize;

/** Lines that the last scan went past. */
export let scannedLines: u32;
/** Since the format was set. */
export let repeatedKeys: f64;
export let emptySizes: f64;

export function resetOutcome(): void {
  fault = TextFault.None;
  repeatedKeys = 0;
  emptySizes = 0;
}

/** Passes over a batch find faults out of order; the first in the file is the one to report. */
export function refuse(cause: i32, start: usize, end: usize): void {
  if (fault !== TextFault.None && faultStart <= start) return;
  fault = cause;
  faultStart = start;
  faultEnd = end;
}

export function setScannedLines(lines: u32): void {
  scannedLines = lines;
}

export function countRepeatedKey(): void {
  repeatedKeys++;
}

export function countEmptySize(): void {
  emptySizes++;
}
