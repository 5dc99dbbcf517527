// Everything that is proven before slots move, with or without --execute. It only reads.
import type { Warning } from '../../model/errors.ts';
import { ClusterError } from '../../model/errors.ts';
import { formatBytes } from '../../model/quantities.ts';
import { countSlots } from '../../model/slots.ts';
import type { Move } from '../../plan/result.ts';
import { findNodeWithoutAtomic, findObstacle } from './atomic/obstacles.ts';
import { requireCompatible } from './compatibility.ts';
import type { Context } from './context.ts';
import { checkEncodings } from './encodings.ts';
import type { Estimate, SlotLoad } from './key-sizes.ts';
import { estimateSlots, measureSlots, total } from './key-sizes.ts';
import { LARGE_KEY_BYTES_PER_SECOND, Migrator } from './legacy/migrate.ts';
import { COPIES_IN_TRANSIT, evictionWarnings, requireRoom, roomOf, transitBytes } from './memory.ts';
import { ANY_KEYS, requireAllowed } from './permissions.ts';
import { checkReplicas } from './replicas.ts';
import type { Method } from './result.ts';
import type { Transfer } from './steps.ts';
import { findHiddenStrays, findStrays } from './strays.ts';
import type { NodeState, Survey } from './survey.ts';

export interface Findings {
  method: Method;
  /** For each target, the most memory that it will use, and the move that first sends it slots. */
  peaks: Map<NodeState, { bytes: number; move: Move }>;
  warnings: Warning[];
}

export interface MethodChoice {
  /** The user's. */
  method?: Method;
  /** Why an atomic task of this run has failed. */
  failure?: string;
}

/** Below this, it is not worth a warning that a container's limit cannot be seen. */
const NOTABLE_BYTES = 256 << 20;

/** `loads` holds what is known of each slot, and gains the slots that it lacks. */
export async function checkTransfers(
  transfers: Transfer[],
  survey: Survey,
  loads: Map<number, SlotLoad>,
  choice: MethodChoice,
  context: Context,
): Promise<Findings> {
  refuseRefilling(transfers);
  const pairs = [...new Map(transfers.map((one) => [one.source.node.id + one.target.node.id, one])).values()];
  await requireBasicPermissions(pairs, survey);
  for (const pair of pairs) {
    for (const end of [pair.source, pair.target]) requireWritable(end, survey);
    await requireCompatible(pair, survey);
  }
  const strayHolder = await checkStrays(transfers, context.replace);
  const { method, warnings } = await chooseMethod(pairs, survey, choice, strayHolder);

  const byLegacy = transfers.filter(({ open }) => method === 'legacy' || open.length > 0);
  const migrators = new Map(byLegacy.map((transfer) => [transfer, new Migrator(transfer, survey, context)]));
  for (const [transfer, migrator] of migrators)
    if (pairs.includes(transfer) || transfer.open.length > 0) await migrator.requirePermissions();
  await weigh(transfers, loads, migrators, context.signal);
  for (const [transfer, migrator] of migrators)
    warnings.push(...(await checkLargeKeys(migrator, loadsOf(transfer, loads))));

  const peaks = checkMemory(transfers, loads);
  for (const pair of pairs) {
    const arriving = transfers
      .filter(({ target }) => target === pair.target)
      .flatMap((one) => loadsOf(one, loads));
    warnings.push(...(await checkEncodings(pair, total(arriving, 'memory'))));
  }
  warnings.push(...pairs.flatMap(({ source }) => evictionWarnings(source)));
  return { method, peaks, warnings: [...warnings, ...containerWarnings(peaks, survey)] };
}

/** For legacy migration. No slot may be open or about to open, or the key that tries the way would be copied. */
export async function checkRoutes(
  transfers: Transfer[],
  survey: Survey,
  loads: Map<number, SlotLoad>,
  context: Context,
): Promise<void> {
  for (const transfer of transfers) {
    const keys = loadsOf(transfer, loads).flatMap(({ largest }) => largest ?? []);
    const [smallest] = keys.sort((a, b) => a.size - b.size);
    if (smallest) await new Migrator(transfer, survey, context).requireReachable(smallest);
  }
}

export function loadsOf(
  { remaining }: Pick<Transfer, 'remaining'>,
  loads: Map<number, SlotLoad>,
): SlotLoad[] {
  return remaining.map((slot) => loads.get(slot) ?? { slot, keys: 0, memory: 0 });
}

/** A primary that gives up its last slot becomes a replica, and could then receive none. */
function refuseRefilling(transfers: Transfer[]): void {
  const gained = new Map<NodeState, number>();
  for (const [index, { source, target, remaining }] of transfers.entries()) {
    gained.set(source, (gained.get(source) ?? 0) - remaining.length);
    gained.set(target, (gained.get(target) ?? 0) + remaining.length);
    if (source.owned.size + gained.get(source)! > 0) continue;
    if (!transfers.slice(index).some((later) => later.target === source)) continue;
    if (source.config['cluster-allow-replica-migration'] === 'no') continue;
    throw new ClusterError(
      'emptied-target',
      `${source.node.address} would lose its last slot and become a replica before it receives others. Set its cluster-allow-replica-migration to no.`,
    );
  }
}

/** MIGRATE is a write on both ends. */
function requireWritable(end: NodeState, survey: Survey): void {
  const { node, info, config } = end;
  checkReplicas(end, survey, 0, true);
  const stopsWrites = config['stop-writes-on-bgsave-error'] === 'yes' && Boolean(config.save);
  if (info.aof_last_write_status !== 'err' && !(stopsWrites && info.rdb_last_bgsave_status === 'err')) return;
  throw new ClusterError(
    'unhealthy',
    `${node.address} refuses writes, because it cannot save to its disk. Repair that first.`,
  );
}

/** What a run needs by either method, beyond what a survey has just used. */
async function requireBasicPermissions(pairs: Transfer[], { primaries }: Survey): Promise<void> {
  const ends = new Set(pairs.flatMap(({ source, target }) => [source, target]));
  await Promise.all(
    primaries.map(async (primary) => {
      if (!ends.has(primary)) return requireAllowed(primary.connection, [['CLIENT', 'SETNAME', '']]);
      return requireAllowed(primary.connection, [
        ['CLIENT', 'SETNAME', ''],
        ['CLUSTER', 'COUNTKEYSINSLOT', 0],
        ['CLUSTER', 'GETKEYSINSLOT', 0, 1],
        ['MEMORY', 'USAGE', ANY_KEYS[0]],
        ['SCAN', 0],
      ]);
    }),
  );
}

/** Gives the address of a target that holds stray keys, if that is no reason to stop. */
async function checkStrays(transfers: Transfer[], replace: boolean): Promise<string | undefined> {
  let holder: string | undefined;
  for (const [target, own] of Map.groupBy(transfers, ({ target }) => target)) {
    const begun = new Set(own.flatMap(({ open, running }) => [...open, ...running]));
    const closed = own.flatMap(({ remaining }) => remaining).filter((slot) => !begun.has(slot));
    const strays =
      (await findStrays(target.connection, closed)) ??
      (begun.size === 0 ? await findHiddenStrays(target) : undefined);
    if (strays && !replace) throw strays;
    if (strays) holder = target.node.address;
  }
  return holder;
}

async function chooseMethod(
  pairs: Transfer[],
  survey: Survey,
  { method, failure }: MethodChoice,
  strayHolder?: string,
): Promise<Pick<Findings, 'method' | 'warnings'>> {
  if (method === 'legacy') return { method, warnings: [] };
  let obstacle = failure ?? findNodeWithoutAtomic(survey);
  if (strayHolder)
    obstacle ??= `${strayHolder} holds keys of slots that it does not own, which an atomic import may delete`;
  for (const pair of pairs) obstacle ??= await findObstacle(pair);
  if (!obstacle) return { method: 'atomic', warnings: [] };
  if (method === 'atomic') {
    throw new ClusterError(
      failure ? 'migration-failed' : 'no-atomic-migration',
      `Atomic migration cannot be used: ${obstacle}. Remove the cause, or give --method legacy.`,
    );
  }
  const expected = survey.primaries.some(({ protocol }) => protocol);
  const warning = { code: 'legacy-migration', message: `Slots move with MIGRATE, because ${obstacle}.` };
  return { method: 'legacy', warnings: expected ? [warning] : [] };
}

/** Samples will do only if the move is safe even with all the memory that they leave unexplained in one of its keys. */
async function weigh(
  transfers: Transfer[],
  loads: Map<number, SlotLoad>,
  migrators: Map<Transfer, Migrator>,
  signal?: AbortSignal,
): Promise<void> {
  const unweighed = transfers.filter(({ remaining }) => remaining.some((slot) => !loads.has(slot)));
  const bySource = Map.groupBy(unweighed, ({ source }) => source);
  const estimates = new Map<NodeState, Estimate>();
  const slotsOf = (own: Transfer[]): number[] => own.flatMap(({ remaining }) => remaining);
  await Promise.all(
    bySource
      .entries()
      .map(async ([source, own]) => estimates.set(source, await estimateSlots(source, slotsOf(own)))),
  );
  const sampled = new Map(
    [...estimates.values()].flatMap((estimate) => estimate.loads.map((load) => [load.slot, load])),
  );

  const isSafe = (transfer: Transfer): boolean => {
    const { unseen, addsUp } = estimates.get(transfer.source)!;
    const arriving = unweighed.filter(({ target }) => target === transfer.target);
    const allUnseen = total([...new Set(arriving.map(({ source }) => estimates.get(source)!))], 'unseen');
    const arrivals = arriving.flatMap((one) => loadsOf(one, sampled));
    const worst = total(arrivals, 'memory') + transitBytes(arrivals) + allUnseen + COPIES_IN_TRANSIT * unseen;
    const { used, limit } = roomOf(transfer.target.info);
    const { largestSafeKey = Infinity, largestPayload = Infinity } = migrators.get(transfer) ?? {};
    return (
      unseen === 0 || (addsUp && used + worst <= limit && unseen <= Math.min(largestSafeKey, largestPayload))
    );
  };
  await Promise.all(
    bySource.entries().map(async ([source, own]) => {
      const found = own.every(isSafe)
        ? estimates.get(source)!.loads
        : await measureSlots(source, slotsOf(own), signal);
      for (const load of found) loads.set(load.slot, load);
    }),
  );
}

async function checkLargeKeys(migrator: Migrator, loads: SlotLoad[]): Promise<Warning[]> {
  const keys = loads.flatMap(({ largest }) => largest ?? []).sort((a, b) => b.size - a.size);
  for (const key of keys) await migrator.requireMovable(key);
  const seconds = Math.floor((keys[0]?.size ?? 0) / LARGE_KEY_BYTES_PER_SECOND);
  if (seconds === 0) return [];
  const message = `A key of ${formatBytes(keys[0].size)} in slot ${keys[0].slot} may block ${migrator.source.node.address} for up to ${seconds + 1} s.`;
  return [{ code: 'large-key', message }];
}

/** What a move adds to its target. The plan's figure stands if it is higher, unless the move has begun. */
export function memoryOf(
  step: Pick<Transfer, 'move' | 'remaining' | 'open'>,
  loads: Map<number, SlotLoad>,
): number {
  const { move, remaining, open } = step;
  const own = loadsOf(step, loads);
  const untouched = remaining.length === countSlots(move.slots) && open.length === 0;
  const planned = (move.memory ?? 0) * Math.min(1, total(own, 'keys') / Math.max(1, move.keys));
  return Math.max(total(own, 'memory'), untouched ? Math.round(planned) : 0);
}

/** Plays the moves through in order, since a node may have room only after it has sent slots away. */
function checkMemory(transfers: Transfer[], loads: Map<number, SlotLoad>): Findings['peaks'] {
  const peaks: Findings['peaks'] = new Map();
  const growth = new Map<NodeState, number>();
  for (const transfer of transfers) {
    const { move, source, target, running } = transfer;
    const memory = memoryOf(transfer, loads);
    growth.set(target, (growth.get(target) ?? 0) + memory).set(source, (growth.get(source) ?? 0) - memory);
    const needed = growth.get(target)! + transitBytes(loadsOf(transfer, loads));
    // Part of a running import is in the target's memory already, and would count twice.
    if (running.length === 0) requireRoom(target.node.address, target.info, needed);
    const { used } = roomOf(target.info);
    const peak = peaks.getOrInsert(target, { bytes: used, move });
    peak.bytes = Math.max(peak.bytes, used + needed);
  }
  return peaks;
}

/** A server in a container reports its host's memory, so only the other primaries hint at what it may use. */
function containerWarnings(peaks: Findings['peaks'], { primaries }: Survey): Warning[] {
  const proven = Math.max(NOTABLE_BYTES, ...primaries.map(({ info }) => Number(info.used_memory_peak)));
  return [...peaks]
    .filter(([{ info }, { bytes }]) => Number(info.maxmemory) === 0 && bytes > proven)
    .map(([{ node }, { bytes }]) => ({
      code: 'no-maxmemory',
      message: `${node.address} has no maxmemory, and will grow to about ${formatBytes(bytes)}, more than any primary has used. A container's limit cannot be seen from here; set maxmemory to have it checked.`,
    }));
}
