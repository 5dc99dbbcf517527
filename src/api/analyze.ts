export { analyze, type AnalyzeOptions } from '../analysis/analyze.js';
export { checkBalance } from '../analysis/balance.js';
export type * from '../analysis/result.js';
