import { InputError } from '../model/errors.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import type { Primary, Topology } from './topology.ts';

/** Primaries `node-1` to `node-N`, with the slots that `redis-cli --cluster create` would give them. */
export function evenTopology(count: number): Topology {
  if (!Number.isInteger(count) || count < 1 || count > SLOT_COUNT) {
    throw new InputError(
      'bad-node-count',
      `A cluster cannot have ${count} primaries. Give a whole number from 1 to ${SLOT_COUNT}.`,
    );
  }
  // redis-cli works in 32-bit floats, and from 78 nodes on that moves some boundaries.
  const step = Math.fround(SLOT_COUNT / count);
  const primaries: Primary[] = [];
  let cursor = 0;
  let first = 0;
  for (let number = 1; number <= count; number++) {
    cursor = Math.fround(cursor + step);
    // With thousands of nodes the rounding drifts; each node still to come keeps a slot.
    const limit = SLOT_COUNT - 1 - (count - number);
    const rounded = Math.max(first, Math.round(Math.fround(cursor - 1)));
    const last = number === count ? limit : Math.min(rounded, limit);
    const name = `node-${number}`;
    primaries.push({ id: name, address: name, failed: false, slots: [[first, last]], replicas: [] });
    first = last + 1;
  }
  return { primaries, migrating: [] };
}
