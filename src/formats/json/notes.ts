// What reading JSON shows besides the counts, and what the user is told of it.
import { InputError, type Warning } from '../../model/errors.ts';
import type { Fact } from '../../model/key-facts.ts';
import { assumedUnitsWarning } from '../cells.ts';
import { type ExpiryNotation, settleExpiries } from '../expiry.ts';
import type { ReadResult } from '../format.ts';
import type { Fields } from './fields.ts';

export const REPLACED_REMEDY =
  'The RDB file has the true keys. To take them as they stand, pass --escape none.';

export interface JsonNotes {
  /** What the records were taken to mean. Parts of a file add up only if they agree on it. */
  reading: { fields: Fields['names']; expiries?: ExpiryNotation };
  facts: Fact[];
  moduleTypes: Set<string>;
  expiriesSeen: number;
  unsized: number;
  assumedUnits: boolean;
  lostBytes: boolean;
}

export function addNotes(a: JsonNotes, b: JsonNotes): JsonNotes {
  return {
    ...a,
    moduleTypes: a.moduleTypes.union(b.moduleTypes),
    expiriesSeen: a.expiriesSeen | b.expiriesSeen,
    unsized: a.unsized + b.unsized,
    assumedUnits: a.assumedUnits || b.assumedUnits,
    lostBytes: a.lostBytes || b.lostBytes,
  };
}

export function resultOf<Sum>(name: string, counts: Sum, notes: JsonNotes): ReadResult<Sum> {
  const { reading, facts, moduleTypes, unsized } = notes;
  if (notes.lostBytes) {
    const problem = 'some names are binary, and this JSON does not show their bytes for sure';
    throw new InputError('replaced-bytes', `${name}: ${problem}. ${REPLACED_REMEDY}`);
  }
  const warnings: Warning[] = notes.assumedUnits ? [assumedUnitsWarning(name)] : [];
  if (unsized > 0 && facts.includes('bytes')) {
    warnings.push({
      code: 'empty-sizes',
      message: `${name}: records with no size count as 0 bytes (${unsized} of them).`,
    });
  }
  const rereadWith = reading.expiries && settleExpiries(name, reading.expiries, notes.expiriesSeen);
  return { counts, source: { facts }, warnings, rereadWith, moduleTypes };
}
