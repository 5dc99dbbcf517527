// Folding a key costs more than all the rest of its tally, so past the first keys only a sample is folded:
// one small key at random from each run of ONE_IN, which stands for the run, and every large key, for itself.
import { PREFIX_SAMPLE_ONE_IN } from '../../src/kernel/contract';
import { LISTED_BYTES, ROW_LIST, Rows } from '../rows';
import { Crc16 } from '../slot/crc16';
import { Batch, BYTES } from './batch';
import { foldIds, PATTERN } from './fold-ids';
import { PREFIXES } from './heavy-hitters';
import { Load } from './load';

/** A dump may begin with its largest keys, and those must not pass for small. */
const HIGHEST_FIRST_BAR: u64 = 4096;

let exactKeysLeft: f64;
let random: u32;
/** Rows until the next one that is sampled, and from there to the end of its run. */
let untilSample: u32;
let afterSample: u32;
/** Keys above this are large. It follows the data from batch to batch, so that they stay few. */
let largeBytes: u64;
/** The highest that bar has stood, or -1 if every key was counted. */
export let largestSampledBytes: f64;

export function resetPrefixes(exactKeys: f64, seed: u32): void {
  PREFIXES.reset();
  exactKeysLeft = exactKeys;
  random = seed;
  afterSample = 0;
  untilSample = nextGap();
  largeBytes = 0;
  largestSampledBytes = -1;
}

export function countPrefixes(rows: u32): void {
  const exactRows = <u32>min<f64>(rows, exactKeysLeft);
  exactKeysLeft -= exactRows;
  for (let row: u32 = 0; row < exactRows; row++) countPrefix(row, 1);

  if (exactRows === rows) return;

  if (largestSampledBytes < 0) largeBytes = firstBar(rows);
  let bar = largeBytes - (largeBytes >> 5);
  let listEnd = Rows.above(BYTES, rows, bar);
  // By one step only, so that a run of really large keys is still counted.
  if (areMany(listEnd, rows)) listEnd = Rows.above(BYTES, rows, (bar = raised(bar)));
  largeBytes = bar;
  largestSampledBytes = max(largestSampledBytes, <f64>bar);
  for (let list = ROW_LIST; list < listEnd; list += LISTED_BYTES) {
    if (Rows.at(list) >= exactRows) countPrefix(Rows.at(list), 1);
  }
  let row = exactRows + untilSample;
  for (; row < rows; row += 1 + nextGap()) {
    if (Batch.bytes(row) <= bar) countPrefix(row, PREFIX_SAMPLE_ONE_IN);
  }
  untilSample = row - rows;
}

/** Climbing a step for each batch, the bar would let thousands of small keys through at first. */
function firstBar(rows: u32): u64 {
  let bar: u64 = 0;
  while (bar < HIGHEST_FIRST_BAR && areMany(Rows.above(BYTES, rows, bar), rows)) bar = raised(bar);
  return bar;
}

function areMany(listEnd: usize, rows: u32): bool {
  return ((listEnd - ROW_LIST) / LISTED_BYTES) * PREFIX_SAMPLE_ONE_IN > rows / 2;
}

function raised(bar: u64): u64 {
  return bar + (bar >> 3) + 1;
}

function nextGap(): u32 {
  random = random * 1664525 + 1013904223;
  const place = <u32>((<u64>random * PREFIX_SAMPLE_ONE_IN) >> 32);
  const gap = afterSample + place;
  afterSample = PREFIX_SAMPLE_ONE_IN - 1 - place;
  return gap;
}

function countPrefix(row: u32, weight: f64): void {
  const length = foldIds(Batch.keyStart(row), Batch.keyEnd(row));
  const residue = length === 0 ? i64x2.splat(0) : Crc16.residue(PATTERN, PATTERN + length);
  PREFIXES.add(PATTERN, length, residue, 0, f64x2.mul(Load.ofKey(Batch.bytes(row)), f64x2.splat(weight)));
}
