// A name for each slot, all in one string. A report shows only a few of them, and making 16,384 strings
// for each part of an input would take longer than adding up all its figures.
import type { ByteString, Name } from '../model/name.ts';
import { SLOT_COUNT } from '../model/slots.ts';

export interface SlotNames {
  /** For each slot, the true length of its name, or `NO_NAME`. */
  lengths: Int32Array;
  /** For each slot, where the kept part of its name starts in `text`; then where the last one ends. */
  bounds: Int32Array;
  /** Bytes, one to a character. */
  text: string;
}

export const NO_NAME = -1;

export function noSlotNames(): SlotNames {
  return {
    lengths: new Int32Array(SLOT_COUNT).fill(NO_NAME),
    bounds: new Int32Array(SLOT_COUNT + 1),
    text: '',
  };
}

export function nameIn({ lengths, bounds, text }: SlotNames, slot: number): Name | undefined {
  if (lengths[slot] === NO_NAME) return undefined;
  return { name: text.slice(bounds[slot], bounds[slot + 1]) as ByteString, nameLength: lengths[slot] };
}

export function listSlotNames(names: SlotNames): (Name | undefined)[] {
  return Array.from({ length: SLOT_COUNT }, (_, slot) => nameIn(names, slot));
}

export function toSlotNames(perSlot: readonly (Name | undefined)[]): SlotNames {
  const { lengths, bounds } = noSlotNames();
  let text = '';
  perSlot.forEach((named, slot) => {
    lengths[slot] = named?.nameLength ?? NO_NAME;
    bounds[slot + 1] = (text += named?.name ?? '').length;
  });
  return { lengths, bounds, text };
}
