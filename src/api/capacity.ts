export type { Maxmemory } from '../analysis/capacity/limits.js';
export type { MemoryOptions } from '../analysis/capacity/memory-model.js';
export type * from '../analysis/capacity/result.js';
