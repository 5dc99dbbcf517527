import type { Counts } from '../profile/counts.ts';
import { totalLoad } from '../profile/counts.ts';
import { InputError } from '../model/errors.ts';
import { toBytes } from '../model/name.ts';
import type { Input } from './input.ts';

const TOTAL = /^\s*((grand |sub)?totale?s?|sum|summe|gesamt|somme|合计|总计|合計|итого)\s*:?\s*$/i;
/** Sizes with units are rounded, so a sum of them may be a little off. */
const ROUNDING = 0.01;

/** A spreadsheet's total lies far past the head, but shows afterwards as one key that weighs as much as the rest. */
export function refuseTotalRow({ name, layout }: Input, counts: Counts): void {
  const { topKeys } = counts;
  if (layout.kind !== 'table' || topKeys.length < 3) return;
  const largest = topKeys.reduce((best, key) => (key.bytes > best.bytes ? key : best));
  const rest = totalLoad(counts).bytes - largest.bytes;
  // The word may stand in another column, which leaves the key empty and the type too.
  const isUnlabelled = largest.nameLength === 0 && largest.type === 'unknown' && largest.bytes === rest;
  const isLabelled =
    TOTAL.test(toBytes(largest.name).toString()) && Math.abs(largest.bytes - rest) <= ROUNDING * rest;
  if (rest === 0 || !(isLabelled || isUnlabelled)) return;
  throw new InputError(
    'total-row',
    `${name}: one row is a total of the others, so every size would count twice. Remove that row.`,
  );
}
