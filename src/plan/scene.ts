// A cluster and its data, as `impact` and `plan` both see them.
import type { Maxmemory } from '../capacity/limits.ts';
import { memoryLimits } from '../capacity/limits.ts';
import type { MemoryOptions } from '../capacity/memory-model.ts';
import { memoryModel } from '../capacity/memory-model.ts';
import { parseServer } from '../servers/servers.ts';
import { measureOf } from '../analysis/loads.ts';
import { InputError } from '../model/errors.ts';
import type { Profile, ServerVersion } from '../profile/profile.ts';
import { knows } from '../profile/profile.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import type { Primary, Topology } from '../topology/topology.ts';
import { slotOwners } from '../topology/topology.ts';
import type { Owners } from './planner/problem.ts';
import type { MigrationRates, RateOverrides } from './rates.ts';
import { resolveRates } from './rates.ts';
import type { Metric } from './result.ts';

export interface ChangeOptions extends MemoryOptions {
  /** What to balance and to judge by; bytes, or keys where the input has no sizes. */
  by?: Metric;
  /** By default, what `collect` recorded. */
  maxmemory?: Maxmemory;
  /** Takes the dump as the whole cluster, even if some primaries have no key in it. */
  complete?: boolean;
  rates?: RateOverrides;
  /** The servers' `proto-max-bulk-len`; 512 MiB by default. */
  maxBulkBytes?: number;
}

export interface SceneNode extends Primary {
  added: boolean;
  maxmemory: number | null;
}

export interface Scene {
  profile: Profile;
  nodes: SceneNode[];
  before: Owners;
  by: Metric;
  sized: boolean;
  /** For each slot. */
  load: Float64Array;
  /** For each slot; all zeros unless `modelled`. */
  memory: Float64Array;
  modelled: boolean;
  /** As named in the options, else as the input records it. */
  server: ServerVersion | undefined;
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
export function setScene(
  profile: Profile,
  topology: Topology,
  added: Primary[],
  options: ChangeOptions,
): Scene {
  const by = options.by ?? measureOf(profile);
  const model = memoryModel(profile, options, topology);
  if (!model && [options.maxmemory ?? []].flat().length > 0) {
    throw new InputError(
      'no-sizes',
      `--maxmemory cannot be checked: ${NO_SIZES}, or a mean size with --key-size.`,
    );
  }
  const limits = memoryLimits(profile, topology, options.maxmemory);
  const baseMemory = model?.base ?? 0;
  const nodes = [...topology.primaries, ...added].map((primary, index) => ({
    ...primary,
    added: index >= topology.primaries.length,
    maxmemory: limits.of(primary.id) ?? null,
  }));
  const roomUnder = (limit: number | null): number =>
    model && limit !== null ? limit - baseMemory : Infinity;
  return {
    profile,
    nodes,
    before: slotOwners(topology),
    by,
    sized: knows(profile, 'bytes'),
    load: loadsBy(profile, by),
    memory: model?.perSlot ?? new Float64Array(SLOT_COUNT),
    modelled: model !== undefined,
    server:
      options.server === undefined
        ? profile.sources.find(({ server }) => server)?.server
        : parseServer(options.server),
    baseMemory,
    memoryRoom: Float64Array.from(nodes, ({ maxmemory }) => roomUnder(maxmemory)),
    newNodeRoom: roomUnder(limits.newNode ?? null),
    rates: resolveRates(options.rates),
    maxBulkBytes: options.maxBulkBytes ?? DEFAULT_MAX_BULK_BYTES,
  };
}

export const NO_SIZES = 'the input has no key sizes. Give an RDB or a dump with a size column';

function loadsBy(profile: Profile, by: Metric): Float64Array {
  if (by === 'keys') return profile.slots.keys;
  if (by === 'bytes') {
    if (knows(profile, 'bytes')) return profile.slots.bytes;
    throw new InputError('no-sizes', `--by bytes cannot be used: ${NO_SIZES}, or use --by keys.`);
  }
  const loads = by === 'cpu' ? profile.traffic?.cpuMicroseconds : profile.traffic?.networkBytes;
  if (loads?.some((load) => load > 0)) return loads;
  throw new InputError(
    'no-traffic',
    `--by ${by} needs figures from CLUSTER SLOT-STATS, and ${loads ? 'these are all 0' : 'the input has none'}. ` +
      "Set cluster-slot-stats-enabled on the servers, then run collect or give each primary's output with --slot-stats.",
  );
}
