export { capacity } from '../analysis/capacity/capacity.js';
export { parseInterval } from '../analysis/capacity/interval.js';
export type { Maxmemory } from '../analysis/capacity/limits.js';
export type { MemoryOptions } from '../analysis/capacity/memory-model.js';
export { type CapacityOptions, checkCapacityOptions } from '../analysis/capacity/options.js';
export type * from '../analysis/capacity/result.js';
export { parseServer } from '../analysis/capacity/servers.js';
