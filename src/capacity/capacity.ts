// The `capacity` command, as a function of a profile and a topology. It goes in four steps:
//
// - memory-model.ts turns the sizes of keys into each primary's `used_memory`, for the server and the
//   meaning of sizes that assumptions.ts settles;
// - history.ts measures growth from older profiles with the curves of trend.ts, past-memory.ts prices them,
//   and forecast.ts projects each primary to the day on which it fills;
// - sizing.ts packs whole slots into nodes of each candidate size, now and at the horizon;
// - resilience.ts works out what the loss of each host or zone would cost, and replica-changes.ts the cure.
//
// result.ts describes what comes out, and warnings.ts says when it may not hold.
import type { Histograms } from '../analysis/loads.ts';
import { loadOver, measureOf, slotFillers } from '../analysis/loads.ts';
import type { Maxmemory } from '../analysis/memory-limits.ts';
import { memoryLimits, serverStates } from '../analysis/memory-limits.ts';
import { placeKeys, strayLoad } from '../analysis/strays.ts';
import { strayWarnings } from '../analysis/warnings.ts';
import { InputError } from '../model/errors.ts';
import { DAYS_IN_MONTH } from '../model/quantities.ts';
import { countSlots, sumOver } from '../model/slots.ts';
import { addLoad } from '../profile/counts.ts';
import type { Profile } from '../profile/profile.ts';
import { knows } from '../profile/profile.ts';
import { filtersOf, isFiltered } from '../profile/scope.ts';
import type { Load } from '../profile/usage.ts';
import { coldLoad, rowsOf } from '../profile/usage.ts';
import type { NodePlacement } from '../topology/placement.ts';
import { placeNodes } from '../topology/placement.ts';
import type { Primary, Topology } from '../topology/topology.ts';
import type { ForecastOptions } from './forecast.ts';
import { forecastNode, givenGrowth, growthFrom } from './forecast.ts';
import type { History, HistoryOptions } from './history.ts';
import { dateOf, LEAST_DAYS, measureGrowth, readHistory, slotGains, takenAt } from './history.ts';
import type { MemoryModel, MemoryOptions } from './memory-model.ts';
import { memoryModel, usedMemoryOf } from './memory-model.ts';
import { measureOverhead } from './past-memory.ts';
import { judgeResilience } from './resilience.ts';
import type { Capacity, MeasuredGrowth, MemoryParts, NodeCapacity } from './result.ts';
import { demandAtHorizon, demandNow, sizeCluster } from './sizing.ts';
import { GROWTH_MODELS, MAX_GROWTH } from './trend.ts';
import { capacityWarnings, historyWarnings } from './warnings.ts';

export interface CapacityOptions extends MemoryOptions, HistoryOptions {
  /** Each node's zone and machine, as `readPlacement` gives them. */
  placement?: readonly NodePlacement[];
  /** The `maxmemory-policy` of all primaries; by default, what the input shows. */
  maxmemoryPolicy?: string;
  /** By default, what `collect` recorded. */
  maxmemory?: Maxmemory;
  /** The share of `maxmemory` to keep free; 0.25 by default. */
  headroom?: number;
  /** Compound growth in a month, 0.05 for 5%. It takes the place of measured growth. */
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
export function checkCapacityOptions(options: CapacityOptions, hasHistory: boolean): ForecastOptions {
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
    [
      options.model === undefined || options.growth === undefined,
      '--model is for measured growth, and --growth always compounds. Give one of them.',
    ],
    [
      options.model === undefined || GROWTH_MODELS.includes(options.model),
      '--model must be linear or compound.',
    ],
    [
      hasHistory || (intervalDays ?? options.model) === undefined,
      '--interval and --model are about older dumps. Name those with --history or --since.',
    ],
    [
      /^(?:noeviction|(?:allkeys|volatile)-[a-z]+)$/.test(options.maxmemoryPolicy ?? 'noeviction'),
      '--maxmemory-policy takes a policy as in redis.conf, such as noeviction or allkeys-lru.',
    ],
    [Number.isInteger(replicas) && replicas >= 0, '--replicas must be a whole number.'],
    [nodeSizes.every((size) => size > 0), '--node-sizes must all be above 0.'],
    [intervalDays === undefined || intervalDays >= LEAST_DAYS, '--interval must be an hour or more.'],
  ];
  const broken = rules.find(([holds]) => !holds);
  if (broken) throw new InputError('bad-option', broken[1]);
  return { headroom, months };
}

const NOT_COUNTED =
  'Only keys grow. The headroom is for fragmentation, and for any rise in buffers, scripts and search indexes.';
const TAKEN_FOR_CACHE =
  'The keys carry LRU or LFU data, so the servers are taken to evict at their limit. A volatile policy evicts only keys with a TTL: give it with --maxmemory-policy.';

/** Predicts each primary's `used_memory`, when it will fill, what to buy, and what the loss of a host or zone would cost. */
export function capacity(scanned: Profile, topology: Topology, options: CapacityOptions = {}): Capacity {
  const { reachable: profile, byPrimary, strays } = placeKeys(scanned, topology);
  const history = readHistory(scanned, topology, options);
  const forecastOptions = checkCapacityOptions(options, history !== undefined);
  const strayLoads = byPrimary.map(strayLoad).map(({ keys, bytes }) => ({
    keys,
    bytes: knows(profile, 'bytes') ? bytes : keys * (options.keySize ?? 0),
  }));
  const model = withStrays(modelFor(profile, topology, options, history), strayLoads);
  const limits = memoryLimits(profile, topology, options.maxmemory);
  const loads = slotLoads(profile, options);
  const { primaries } = topology;
  const policies = serverStates(profile, topology).map((state) => options.maxmemoryPolicy ?? state?.policy);
  const seemsCache = policies.includes(undefined) && hasAccessData(profile);
  const measured = options.growth === undefined ? history : undefined;
  const growthOf = measured && growthFrom(measured, model);

  const nodes = primaries.map(({ id, address, failed, slots }, index): NodeCapacity => {
    const [parts, policy] = [model.primaries[index], policies[index]];
    const [usedMemory, maxmemory] = [usedMemoryOf(parts), limits.of(id) ?? null];
    const growth =
      options.growth === undefined ? growthOf?.(index, slots) : givenGrowth(parts, options.growth);
    const forecast = forecastNode(parts, maxmemory, growth, forecastOptions);
    return {
      id,
      address,
      failed,
      slotCount: countSlots(slots),
      ...addLoad(loadOver(loads, slots), strayLoads[index]),
      usedMemory,
      parts,
      reportedMemory: model.reported[index],
      maxmemory,
      utilisation: maxmemory === null ? null : usedMemory / maxmemory,
      policy: policy ?? null,
      evicts:
        policy === undefined ? seemsCache : canEvict(policy, sumOver(profile.slots.expiringKeys, slots)),
      ...forecast,
      growth: options.growth ?? forecast.growth,
      headroomOn: dateOf(profile, forecast.daysToHeadroom),
      fullOn: dateOf(profile, forecast.daysToFull),
    };
  });
  const projection = { primaries, nodes, gains: measured && slotGains(measured) };
  const sizing = sizeCluster(demandNow(model.perSlot, nodes), demandAtHorizon(model.perSlot, projection), {
    // A new node will have buffers like most, but not one node's stalled client.
    base: model.base + usual(primaries, (_, index) => model.primaries[index].other),
    headroom: forecastOptions.headroom,
    replicasPerPrimary: options.replicas ?? usual(primaries, ({ replicas }) => replicas.length),
    currentSize: limits.newNode,
    candidates: options.nodeSizes,
    fillerOf: slotFillers(profile, measureOf(profile)),
  });
  const measuredGrowth = history ? measureGrowth(history, topology, options) : null;
  const result: Omit<Capacity, 'warnings'> = {
    kind: 'capacity',
    server: model.server,
    takenOn: dateOf(profile, 0),
    takenAt: takenAt(profile) ?? null,
    inputs: profile.sources.map(({ name, takenAt }) => ({ name, takenAt })),
    filter: isFiltered(profile.scope) ? filtersOf(profile.scope) : null,
    ...forecastOptions,
    growth: options.growth ?? (measuredGrowth && comingMonth(measuredGrowth)),
    totals: totalsOf(nodes, primaries),
    nodes,
    strays,
    sizing,
    measuredGrowth,
    resilience: judgeResilience(
      loads,
      options.placement ? placeNodes(topology, options.placement) : topology,
    ),
    assumptions: [...model.assumptions, ...(seemsCache ? [TAKEN_FOR_CACHE] : []), NOT_COUNTED],
  };
  return {
    ...result,
    warnings: [
      ...strayWarnings(strays, topology),
      ...capacityWarnings(profile, topology, result),
      ...historyWarnings(history, measured && result.months),
    ],
  };
}

/** Keys in slots that a node does not own take its memory all the same. */
function withStrays(model: MemoryModel, strays: readonly Load[]): MemoryModel {
  const primaries = model.primaries.map((parts, index) => ({
    ...parts,
    data: parts.data + strays[index].bytes,
  }));
  return { ...model, primaries };
}

function comingMonth({ model, total: { now, perDay } }: MeasuredGrowth): number {
  if (now === 0) return 0;
  return model === 'linear' ? (perDay * DAYS_IN_MONTH) / now : (1 + perDay / now) ** DAYS_IN_MONTH - 1;
}

function canEvict(policy: string, expiringKeys: number): boolean {
  return policy.startsWith('allkeys') || (policy.startsWith('volatile') && expiringKeys > 0);
}

/** A server saves idle times or LFU counters only under a policy that evicts by them. */
function hasAccessData({ prefixes: { rows } }: Profile): boolean {
  return rows.length > 0 && rowsOf(rows).every(([, usage]) => coldLoad(usage) !== undefined);
}

function modelFor(
  profile: Profile,
  topology: Topology,
  options: CapacityOptions,
  history?: History,
): MemoryModel {
  const model = memoryModel(profile, options, topology);
  if (!model) {
    throw new InputError(
      'no-sizes',
      'The input lacks key sizes, so an average key size is needed. Give one, as in --key-size 200 (the ' +
        'MEMORY USAGE of a typical key), or use an input with sizes, such as an RDB file.',
    );
  }
  const overhead = history && measureOverhead(history, model);
  return overhead?.isSteady ? memoryModel(profile, options, topology, overhead.usual)! : model;
}

function slotLoads(profile: Profile, { keySize = 0 }: CapacityOptions): Histograms {
  const { keys, bytes } = profile.slots;
  return { keys, bytes: knows(profile, 'bytes') ? bytes : keys.map((count) => count * keySize) };
}

/** The median over the primaries that own slots, so that one odd node does not change the plan. */
function usual(primaries: readonly Primary[], figure: (primary: Primary, index: number) => number): number {
  const figures = primaries.flatMap((primary, index) =>
    primary.slots.length > 0 ? figure(primary, index) : [],
  );
  return figures.sort((a, b) => a - b)[figures.length >> 1] ?? 0;
}

function totalsOf(nodes: readonly NodeCapacity[], primaries: readonly Primary[]): Capacity['totals'] {
  const sum = (figure: (node: NodeCapacity) => number): number =>
    nodes.reduce((total, node) => total + figure(node), 0);
  return {
    keys: sum(({ keys }) => keys),
    bytes: sum(({ bytes }) => bytes),
    usedMemory: sum(({ usedMemory }) => usedMemory),
    parts: sumParts(nodes.map(({ parts }) => parts)),
    primaries: sum(({ slotCount }) => Math.sign(slotCount)),
    nodes: primaries.reduce((count, { replicas }) => count + 1 + replicas.length, 0),
  };
}

function sumParts(all: readonly MemoryParts[]): MemoryParts {
  const total = { data: 0, keyTables: 0, expiryTables: 0, base: 0, correction: 0, other: 0 };
  for (const parts of all)
    for (const name of Object.keys(total) as (keyof MemoryParts)[]) total[name] += parts[name];
  return total;
}
