// Recognises a copy of a dump by its slot histogram, which does not depend on the order or format of the keys.
import { createHash } from 'node:crypto';

/** With fewer occupied slots, different keys could well have equal histograms: those under one hash tag, say. */
const TELLING_SLOTS = 32;

export function isTelling(keysPerSlot: Float64Array): boolean {
  let occupied = 0;
  return keysPerSlot.some((keys) => keys > 0 && ++occupied === TELLING_SLOTS);
}

export function fingerprint(...parts: NodeJS.ArrayBufferView[]): string {
  return parts
    .reduce((hash, part) => hash.update(part), createHash('sha256'))
    .digest('hex')
    .slice(0, 32);
}
