// The public API. The command line is built on this alone.
export * from './api/analyze.js';
export * from './api/bench.js';
export * from './api/capacity.js';
export * from './api/files.js';
export * from './api/live.js';
export * from './api/load.js';
export * from './api/plan.js';
export * from './api/profile.js';
export * from './api/render.js';
export * from './api/slot.js';
export * from './api/topology.js';
export * from './api/values.js';
