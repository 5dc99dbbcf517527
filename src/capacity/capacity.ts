import { InputError } from '../model/errors.ts';
import type { Profile } from '../profile/profile.ts';
import { knows } from '../profile/profile.ts';
import { countSlots } from '../model/slots.ts';
import type { Primary, Topology } from '../topology/topology.ts';
import type { Histograms } from '../analysis/loads.ts';
import { loadOver, measureOf } from '../analysis/loads.ts';
import { slotFillers } from '../analysis/slot-filler.ts';
import { demandAtHorizon, demandNow } from './demand.ts';
import { forecastNode } from './forecast.ts';
import { measureGrowth, slotGains } from './growth.ts';
import { takenAt } from './interval.ts';
import { memoryLimits } from './limits.ts';
import type { MemoryModel } from './memory-model.ts';
import { memoryModel } from './memory-model.ts';
import type { CapacityOptions } from './options.ts';
import { checkCapacityOptions } from './options.ts';
import { judgeResilience } from './resilience.ts';
import type { Capacity, NodeCapacity } from './result.ts';
import { sizeCluster } from './sizing.ts';
import { capacityWarnings, olderWarnings } from './warnings.ts';

const NOT_COUNTED =
  'The headroom is for what the model leaves out: client and replica buffers, scripts, search indexes and fragmentation.';

/** Predicts each primary's `used_memory`, when it will fill, what to buy, and what the loss of a host would cost. */
export function capacity(profile: Profile, topology: Topology, options: CapacityOptions = {}): Capacity {
  const outlook = checkCapacityOptions(options);
  const model = requireModel(profile, topology, options);
  const limits = memoryLimits(profile, topology, options.maxmemory);
  const loads = slotLoads(profile, options);
  const measuredGrowth = measureGrowth(profile, topology, options);
  const growth = options.growth ?? measuredGrowth?.total.monthly ?? null;
  const { primaries } = topology;

  const nodes = primaries.map(({ id, address, failed, slots }, index): NodeCapacity => {
    const ownGrowth = options.growth ?? measuredGrowth?.nodes[index].monthly ?? growth;
    const forecast = forecastNode(model.primaries[index], limits.of(id) ?? null, ownGrowth, outlook);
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
  const projection = { primaries, nodes, months: outlook.months, growth: growth ?? 0, gains };
  const sizing = sizeCluster(demandNow(model.perSlot, nodes), demandAtHorizon(model.perSlot, projection), {
    base: model.base,
    headroom: outlook.headroom,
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
    ...outlook,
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
