export { topologyAfter } from '../plan/change.js';
export { impact, type ImpactOptions } from '../plan/impact.js';
export { parsePlan } from '../plan/parse-plan.js';
export { plan } from '../plan/plan.js';
export { parseRates, type MigrationRates, type RateOverrides } from '../plan/rates.js';
export type { PlanOptions } from '../plan/request.js';
export type { Change, Impact, Metric, Move, NodeChange, Plan, StoredPlan } from '../plan/result.js';
export { METRICS } from '../plan/result.js';
export type { ChangeOptions } from '../plan/scene.js';
