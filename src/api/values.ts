export { CheckError, ClusterError, InputError, SlotscopeError, type Warning } from '../model/errors.js';
export { KEY_TYPES, type KeyType } from '../model/key-facts.js';
export { crc16, hashTag, keySlot } from '../model/key-slot.js';
export type { Profile, Scope, Source } from '../model/profile.js';
export { formatBytes, formatCount, parsePercent, parseSize } from '../model/quantities.js';
export { SLOT_COUNT, type SlotRange } from '../model/slots.js';
