// The cluster and its data as `plan` and `impact` both need them, and the checks on that input.
import { measureOf } from '../analysis/loads.ts';
import {
  missingPrimaries,
  partialDumpWarnings,
  listAddresses,
  repeatWarnings,
} from '../analysis/warnings.ts';
import type { Maxmemory } from '../analysis/memory-limits.ts';
import { memoryLimits, serverStates } from '../analysis/memory-limits.ts';
import type { MemoryOptions } from '../capacity/memory-model.ts';
import { memoryModel } from '../capacity/memory-model.ts';
import type { Warning } from '../model/errors.ts';
import { InputError } from '../model/errors.ts';
import { counted } from '../model/quantities.ts';
import { countSlots, SLOT_COUNT } from '../model/slots.ts';
import type { Profile } from '../profile/profile.ts';
import type { ServerVersion } from '../servers/version.ts';
import { otherMemory } from '../profile/server-state.ts';
import { isSampled, knows } from '../profile/profile.ts';
import { isFiltered } from '../profile/scope.ts';
import { hasFeature, parseServer } from '../servers/version.ts';
import type { Primary, Topology } from '../topology/topology.ts';
import { slotOwners, uncoveredSlots } from '../topology/topology.ts';
import type { Owners } from './planner/problem.ts';
import type { MigrationRates, RateOverrides } from './rates.ts';
import { resolveRates } from './rates.ts';
import type { Metric } from './result.ts';
import { defaultTrafficMetric, trafficLoads } from './traffic.ts';
import type { SavedTraffic } from '../traffic/saved.ts';
import type { Strays } from '../analysis/result.ts';
import { placeKeys, strayLoad } from '../analysis/strays.ts';
import type { Load } from '../profile/counts.ts';

export interface ChangeOptions extends MemoryOptions {
  /** What to balance and to judge by; bytes, or keys where the input has no sizes. */
  by?: Metric;
  /** The result of `traffic`. With it, `by` is `cpu` by default, or `commands` for logs. */
  traffic?: SavedTraffic;
  /** By default, what `collect` recorded. */
  maxmemory?: Maxmemory;
  /** Takes the dump as the whole cluster, even if some primaries have no key in it. */
  complete?: boolean;
  rates?: RateOverrides;
  /** The servers' `proto-max-bulk-len`; 512 MiB by default. */
  maxBulkBytes?: number;
}

interface ContextNode extends Primary {
  added: boolean;
  maxmemory: number | null;
  /** What it holds in slots that it does not own. */
  stray: Load & { memory: number };
  /** Client buffers, the backlog and whatever else its keys do not explain, which neither move nor shrink with its slots. */
  otherMemory: number;
}

export interface PlanContext {
  /** Without the stray keys, which no move takes along. */
  profile: Profile;
  strays: Strays[];
  nodes: ContextNode[];
  before: Owners;
  by: Metric;
  /** Set if and only if the load is traffic. */
  traffic?: SavedTraffic;
  /** Whether the input gives the keys' sizes. */
  sized: boolean;
  knowsSerialized: boolean;
  /** What the cost of a move is counted in: bytes, or keys where there are no sizes. */
  costUnit: 'bytes' | 'keys';
  /** For each slot. */
  load: Float64Array;
  /** For each slot; all zeros unless `hasMemoryModel`. */
  memory: Float64Array;
  hasMemoryModel: boolean;
  /** As named in the options, else as the input records it. */
  server: ServerVersion | undefined;
  hasAtomicMigration: boolean | null;
  /** A server's `used_memory` without any keys. */
  baseMemory: number;
  /** For each node, the memory that its slots may take. */
  memoryRoom: Float64Array;
  newNodeRoom: number;
  rates: MigrationRates;
  maxBulkBytes: number;
}

const DEFAULT_MAX_BULK_BYTES = 512 * 2 ** 20;

export const NEW_NODE = /^new-([1-9]\d*)$/;

export function newPrimary(id: string, address = id): Primary {
  return { id, address, failed: false, slots: [], replicas: [] };
}

/** The topology's primaries keep their indexes, and the added ones follow. */
export function createContext(
  profile: Profile,
  topology: Topology,
  added: Primary[],
  options: ChangeOptions,
): PlanContext {
  const { traffic, by = traffic ? defaultTrafficMetric(traffic) : measureOf(profile) } = options;
  const sized = knows(profile, 'bytes');
  const { reachable, byPrimary, strays } = placeKeys(profile, topology);
  const model = memoryModel(reachable, options, topology);
  if (!model && [options.maxmemory ?? []].flat().length > 0) {
    throw new InputError(
      'no-sizes',
      `--maxmemory cannot be checked: ${NO_SIZES}, or a mean size with --key-size.`,
    );
  }
  const limits = memoryLimits(profile, topology, options.maxmemory);
  const states = serverStates(profile, topology);
  const baseMemory = model?.base ?? 0;
  const strayOn = (index: number): ContextNode['stray'] => {
    const { keys, bytes } = strayLoad(byPrimary[index] ?? []);
    return { keys, bytes, memory: sized ? bytes : keys * (options.keySize ?? 0) };
  };
  const nodes = [...topology.primaries, ...added].map((primary, index) => ({
    ...primary,
    added: index >= topology.primaries.length,
    maxmemory: limits.of(primary.id) ?? null,
    stray: strayOn(index),
    otherMemory: model?.primaries[index]?.other ?? otherMemory(states[index] ?? {}) ?? 0,
  }));
  const roomUnder = (limit: number | null): number =>
    model && limit !== null ? limit - baseMemory : Infinity;
  const servers =
    options.server === undefined
      ? profile.sources.map(({ server }) => server)
      : [parseServer(options.server)];
  return {
    profile: reachable,
    strays,
    nodes,
    before: slotOwners(topology),
    by,
    traffic,
    sized,
    knowsSerialized: knows(profile, 'serializedBytes'),
    costUnit: sized && profile.slots.bytes.some((bytes) => bytes > 0) ? 'bytes' : 'keys',
    load: trafficLoads(by, traffic) ?? storedLoads(reachable, by),
    memory: model?.perSlot ?? new Float64Array(SLOT_COUNT),
    hasMemoryModel: model !== undefined,
    server: servers.find(Boolean),
    hasAtomicMigration: offerAtomicMigration(servers),
    baseMemory,
    memoryRoom: Float64Array.from(
      nodes,
      (node) => roomUnder(node.maxmemory) - node.stray.memory - node.otherMemory,
    ),
    newNodeRoom: roomUnder(limits.newNode ?? null),
    rates: resolveRates(options.rates),
    maxBulkBytes: options.maxBulkBytes ?? DEFAULT_MAX_BULK_BYTES,
  };
}

/** Every node needs it, in the same dialect. */
function offerAtomicMigration(servers: (ServerVersion | undefined)[]): boolean | null {
  const known = servers.filter((server) => server !== undefined);
  if (known.some((server) => !hasFeature(server, 'atomicMigration') || server.family !== known[0].family))
    return false;
  return known.length === servers.length || null;
}

export const NO_SIZES = 'the input has no key sizes. Give an RDB or a dump with a size column';

function storedLoads(profile: Profile, by: Metric): Float64Array {
  if (by === 'keys') return profile.slots.keys;
  if (knows(profile, 'bytes')) return profile.slots.bytes;
  throw new InputError('no-sizes', `--by bytes cannot be used: ${NO_SIZES}, or use --by keys.`);
}

/** What would make a plan wrong. `plan` refuses for any of these. `impact` refuses a partial dump, and warns of the rest. */
export function findBlockers(profile: Profile, topology: Topology, complete = false): Warning[] {
  const blockers: Warning[] = [];
  const uncovered = uncoveredSlots(topology);
  const { migrating } = topology;
  if (isSampled(profile)) {
    blockers.push({
      code: 'sampled-profile',
      message:
        '--quick only estimates the sizes of slots, and may miss the largest keys. Read the cluster without it.',
    });
  }
  if (uncovered.length > 0) {
    blockers.push({
      code: 'uncovered-slots',
      message:
        `${counted(countSlots(uncovered), 'slot is', 'slots are')} uncovered, starting at slot ${uncovered[0][0]}: no primary ` +
        'owns them. Mend that with redis-cli --cluster fix, and save the topology again.',
    });
  }
  if (migrating.length > 0) {
    blockers.push({
      code: 'open-migration',
      message:
        `${counted(migrating.length, 'slot is', 'slots are')} open for migration, starting at slot ${migrating[0].slot}, with ` +
        'keys on two nodes. Let that finish or run redis-cli --cluster fix, and save the topology again.',
    });
  }
  const missing = complete ? [] : missingPrimaries(placeKeys(profile, topology).reachable, topology);
  for (const { code, message } of partialDumpWarnings(missing)) {
    blockers.push({ code, message: `${message} If it is the whole cluster, say so with --complete.` });
  }
  return blockers;
}

/** What the reader should know, though the result stands. */
export function findWarnings(profile: Profile, { primaries }: Topology): Warning[] {
  const warnings = [...profile.warnings, ...repeatWarnings(profile)];
  if (isFiltered(profile.scope)) {
    warnings.push({
      code: 'filtered',
      message:
        'Only keys that pass the filter are counted. The others move with their slots too, and take memory.',
    });
  }
  const failed = primaries.filter((primary) => primary.failed && primary.slots.length > 0);
  if (failed.length > 0) {
    warnings.push({
      code: 'failed-primary',
      message: `No slot can move to or from a failed primary until it is back or replaced: ${listAddresses(failed)}.`,
    });
  }
  return warnings;
}
