// The library. docs/library.md documents each of these names, and a test holds the two together.

// Reading keys
export { load, scan, type Loaded, type LoadOptions, type TopologyOptions } from './load.ts';
export type { FormatOptions } from './formats/options.ts';
export type { ScanOptions, ScanProgress } from './formats/scan-inputs.ts';

// Profiles
export { encodeProfile, saveProfile } from './profile/encode.ts';
export { mergeProfiles, type MergeOptions } from './profile/merge.ts';
export type { Profile, Scope, Source } from './profile/profile.ts';
export { createRedactor, redactProfile } from './profile/redact.ts';

// Topologies
export { evenTopology } from './topology/topology.ts';
export { formatTopology } from './topology/forms/nodes.ts';
export { parseTopology } from './topology/parse.ts';
export { readTopology } from './topology/parse.ts';
export type { ClusterNode, Migration, Primary, Topology } from './topology/topology.ts';

// Balance
export { analyze, type AnalyzeOptions } from './analysis/analyze.ts';
export { checkBalance } from './analysis/balance.ts';
export type * from './analysis/result.ts';

// Traffic
export { traffic, type TrafficOptions } from './measure-traffic.ts';
export type {
  Activity,
  FailingGroup,
  HotKey,
  HotSlot,
  NodeTraffic,
  TrafficReport,
  TrafficVerdict,
} from './traffic/result.ts';
export { readTraffic, type SavedTraffic } from './traffic/saved.ts';

// Changes between two inputs
export { diff, type DiffOptions } from './diff/diff.ts';
export type * from './diff/result.ts';

// Single keys
export { findTags, lookUpKeys } from './analysis/slot-lookup.ts';
export type {
  KeyLookup,
  KeyPlacement,
  Placement,
  SlotLookup,
  TagLookup,
  TagTargets,
} from './analysis/slot-lookup.ts';
export { crc16, hashTag, keySlot } from './model/key-slot.ts';

// Every key
export { listKeys, writeKeys, type KeyRow, type KeysOptions, type WrittenKeys } from './keys/keys.ts';
export type { KeyFormat } from './keys/columns.ts';

// Capacity
export { capacity } from './capacity/capacity.ts';
export { checkCapacity } from './capacity/forecast.ts';
export type { AgedProfile } from './capacity/history.ts';
export type { GrowthModel } from './capacity/trend.ts';
export { readPlacement, type NodePlacement } from './topology/placement.ts';
export type { Maxmemory } from './analysis/memory-limits.ts';
export type { MemoryOptions } from './capacity/memory-model.ts';
export type { CapacityOptions } from './capacity/capacity.ts';
export type * from './capacity/result.ts';

// Plans
export { impact, type ImpactOptions } from './plan/impact.ts';
export { readPlan } from './plan/parse-plan.ts';
export { plan } from './plan/plan.ts';
export type { MigrationRates, RateOverrides } from './plan/rates.ts';
export type { PlanOptions } from './plan/plan.ts';
export type { Change, Impact, Metric, Move, NodeChange, Plan, StoredPlan } from './plan/result.ts';
export type { ChangeOptions } from './plan/context.ts';

// Reading a running cluster
export { fetchTopology } from './live/cluster.ts';
export {
  collect,
  type Collected,
  type CollectOptions,
  type CollectProgress,
} from './live/collect/collect.ts';
export type { CollectedShard, Collection } from './live/collect/result.ts';
export type { ReadOptions } from './live/collect/options.ts';
export type { ConnectOptions, TlsFiles } from './live/endpoint.ts';

// Changing one
export { apply } from './live/apply/apply.ts';
export type { ApplyOptions, ApplyProgress } from './live/apply/options.ts';
export type { Applied, AppliedMove, AppliedNode, Method, TargetMemory } from './live/apply/result.ts';

// Restoring into one
export type { NodeFolder, Split, SplitNode } from './split/result.ts';
export { split, type SplitOptions } from './split/split.ts';

// Benchmarks
export type { Benchmark } from './bench/result.ts';
export { bench, type BenchOptions } from './bench/run.ts';

// Reports
export { render, type Format, type RenderOptions } from './report/render.ts';
export type { Result } from './report/render.ts';

// Values and errors
export { CheckError, ClusterError, InputError, SlotscopeError, type Warning } from './model/errors.ts';
export type { KeyType } from './model/key-facts.ts';
export { parsePercent, parseSize } from './model/quantities.ts';
export type { SlotRange } from './model/slots.ts';
