export type * from '../analysis/result.js';
