export { parsePlan } from '../plan/parse-plan.js';
export type { Change, Impact, Metric, Move, NodeChange, Plan, StoredPlan } from '../plan/result.js';
