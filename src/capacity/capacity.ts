// The `capacity` command, as a function of a profile and a topology. It goes in four steps:
//
// - memory-model.ts turns the sizes of keys into each primary's `used_memory`, for the server and the
//   meaning of sizes that assumptions.ts settles;
// - growth.ts measures growth between two profiles, and projects each primary month by month;
// - sizing.ts packs whole slots into nodes of each candidate size, now and at the horizon;
// - resilience.ts works out what the loss of each host would cost.
//
// result.ts describes what comes out, and warnings.ts says when it may not hold.
import type { Histograms } from '../analysis/loads.ts';
import { loadOver, measureOf, slotFillers } from '../analysis/loads.ts';
import type { Maxmemory } from '../analysis/memory-limits.ts';
import { memoryLimits } from '../analysis/memory-limits.ts';
import { InputError } from '../model/errors.ts';
import { countSlots } from '../model/slots.ts';
import type { Profile } from '../profile/profile.ts';
import { knows } from '../profile/profile.ts';
import type { Primary, Topology } from '../topology/topology.ts';
import { demandAtHorizon, demandNow, sizeCluster } from './sizing.ts';
import type { ForecastOptions, GrowthOptions } from './growth.ts';
import { forecastNode, MAX_GROWTH, measureGrowth, slotGains, LEAST_DAYS, takenAt } from './growth.ts';
import type { MemoryModel, MemoryOptions } from './memory-model.ts';
import { memoryModel } from './memory-model.ts';
import { judgeResilience } from './resilience.ts';
import type { Capacity, NodeCapacity } from './result.ts';
import { capacityWarnings, olderWarnings } from './warnings.ts';

export interface CapacityOptions extends MemoryOptions, GrowthOptions {
  /** By default, what `collect` recorded. */
  maxmemory?: Maxmemory;
  /** The share of `maxmemory` to keep free; 0.25 by default. */
  headroom?: number;
  /** Compound growth in a month, 0.05 for 5%. It takes the place of growth measured with `since`. */
  growth?: number;
  /** The horizon; 12 by default. */
  months?: number;
  /** Values of `maxmemory` to compare, in bytes; by default, powers of two that suit the data. */
  nodeSizes?: readonly number[];
  /** Replicas for each primary in the sizing table; by default, as most primaries have now. */
  replicas?: number;
}

const MAX_MONTHS = 120;

/** Refuses options that make no sense, and fills in the defaults. */
export function checkCapacityOptions(options: CapacityOptions): ForecastOptions {
  const { headroom = 0.25, months = 12, growth = 0, replicas = 0, nodeSizes = [], intervalDays } = options;
  const rules: [holds: boolean, message: string][] = [
    [
      headroom >= 0 && headroom < 1,
      '--headroom is the share of maxmemory to keep free. Give less than 100%.',
    ],
    [
      Number.isInteger(months) && months >= 0 && months <= MAX_MONTHS,
      `--months must be a whole number up to ${MAX_MONTHS}.`,
    ],
    [growth > -1 && growth <= MAX_GROWTH, `--growth must be at most ${MAX_GROWTH * 100}% a month.`],
    [Number.isInteger(replicas) && replicas >= 0, '--replicas must be a whole number.'],
    [nodeSizes.every((size) => size > 0), '--node-sizes must all be above 0.'],
    [intervalDays === undefined || intervalDays >= LEAST_DAYS, '--interval must be an hour or more.'],
  ];
  const broken = rules.find(([holds]) => !holds);
  if (broken) throw new InputError('bad-option', broken[1]);
  return { headroom, months };
}

const NOT_COUNTED =
  'The headroom is for what the model leaves out: client and replica buffers, scripts, search indexes and fragmentation.';

/** Predicts each primary's `used_memory`, when it will fill, what to buy, and what the loss of a host would cost. */
export function capacity(profile: Profile, topology: Topology, options: CapacityOptions = {}): Capacity {
  const forecastOptions = checkCapacityOptions(options);
  const model = requireModel(profile, topology, options);
  const limits = memoryLimits(profile, topology, options.maxmemory);
  const loads = slotLoads(profile, options);
  const measuredGrowth = measureGrowth(profile, topology, options);
  const growth = options.growth ?? measuredGrowth?.total.monthly ?? null;
  const { primaries } = topology;

  const nodes = primaries.map(({ id, address, failed, slots }, index): NodeCapacity => {
    const ownGrowth = options.growth ?? measuredGrowth?.nodes[index].monthly ?? growth;
    const forecast = forecastNode(model.primaries[index], limits.of(id) ?? null, ownGrowth, forecastOptions);
    return {
      id,
      address,
      failed,
      slotCount: countSlots(slots),
      ...loadOver(loads, slots),
      ...forecast,
      reportedMemory: model.reported[index],
    };
  });
  const gains = options.since && options.growth === undefined ? slotGains(options.since, profile) : undefined;
  const projection = { primaries, nodes, months: forecastOptions.months, growth: growth ?? 0, gains };
  const sizing = sizeCluster(demandNow(model.perSlot, nodes), demandAtHorizon(model.perSlot, projection), {
    base: model.base,
    headroom: forecastOptions.headroom,
    replicasPerPrimary: options.replicas ?? usualReplicas(primaries),
    currentSize: limits.newNode,
    candidates: options.nodeSizes,
    fillerOf: slotFillers(profile, measureOf(profile)),
  });
  const totals = totalsOf(nodes, primaries);
  const time = takenAt(profile);
  return {
    kind: 'capacity',
    server: model.server,
    takenOn: time === undefined ? null : new Date(time).toISOString().slice(0, 10),
    ...forecastOptions,
    growth,
    totals,
    nodes,
    sizing,
    measuredGrowth,
    resilience: judgeResilience(loads, topology),
    assumptions: [...model.assumptions, NOT_COUNTED],
    warnings: [
      ...capacityWarnings(profile, topology, { nodes, totals, sizing, measuredGrowth }),
      ...olderWarnings(options.since),
    ],
  };
}

function requireModel(profile: Profile, topology: Topology, options: CapacityOptions): MemoryModel {
  const model = memoryModel(profile, options, topology);
  if (model) return model;
  throw new InputError(
    'no-sizes',
    'The input lacks key sizes, so an average key size is needed. Give one, as in --key-size 200 (the ' +
      'MEMORY USAGE of a typical key), or use an input with sizes, such as an RDB file.',
  );
}

function slotLoads(profile: Profile, { keySize = 0 }: CapacityOptions): Histograms {
  const { keys, bytes } = profile.slots;
  return { keys, bytes: knows(profile, 'bytes') ? bytes : keys.map((count) => count * keySize) };
}

/** The median, so that one failed or spare replica does not change the plan. */
function usualReplicas(primaries: readonly Primary[]): number {
  const counts = primaries.filter(({ slots }) => slots.length > 0).map(({ replicas }) => replicas.length);
  return counts.sort((a, b) => a - b)[counts.length >> 1] ?? 0;
}

function totalsOf(nodes: readonly NodeCapacity[], primaries: readonly Primary[]): Capacity['totals'] {
  const sum = (figure: (node: NodeCapacity) => number): number =>
    nodes.reduce((total, node) => total + figure(node), 0);
  return {
    keys: sum(({ keys }) => keys),
    bytes: sum(({ bytes }) => bytes),
    usedMemory: sum(({ usedMemory }) => usedMemory),
    parts: {
      data: sum(({ parts }) => parts.data),
      keyTables: sum(({ parts }) => parts.keyTables),
      expiryTables: sum(({ parts }) => parts.expiryTables),
      base: sum(({ parts }) => parts.base),
      correction: sum(({ parts }) => parts.correction),
    },
    primaries: sum(({ slotCount }) => Math.sign(slotCount)),
    nodes: primaries.reduce((count, { replicas }) => count + 1 + replicas.length, 0),
  };
}
