// Legacy migration. A window of slots is opened, drained and closed together, so that its slots share round trips
// and the nodes save their configuration once. Every part may be repeated, so a run can start over from any of them.
import { ClusterError } from '../../../model/errors.ts';
import type { Move } from '../../../plan/result.ts';
import { hasFeature } from '../../../servers/version.ts';
import { slotOwners } from '../../../topology/topology.ts';
import { keyspaceOf, readInfo } from '../../info.ts';
import { pollUntil } from '../../poll.ts';
import { versionOf } from '../compatibility.ts';
import type { Context } from '../context.ts';
import { groupBySize } from '../groups.ts';
import type { CallCount } from '../journal.ts';
import { nameKeys, nameSlots } from '../journal.ts';
import type { SizedKey, SlotLoad } from '../key-sizes.ts';
import { addKey, emptyLoads, listKeys, total } from '../key-sizes.ts';
import { COPIES_IN_TRANSIT, requireRoom } from '../memory.ts';
import { awaitReplicas, replicaIds, replicasInSync, tookOverInFull } from '../replicas.ts';
import type { Step, Transfer } from '../steps.ts';
import { refuseOtherMigrations } from '../steps.ts';
import { countAllKeys, findStrays } from '../strays.ts';
import type { NodeState, Survey } from '../survey.ts';
import { disagreement, requireHeardFrom } from '../survey.ts';
import { NotReady } from '../waiting.ts';
import {
  countCalls,
  countTimeouts,
  noteTimeout,
  onEach,
  resolveConflicts,
  settleTimeouts,
} from './copies.ts';
import { Migrator } from './migrate.ts';

const WINDOW_SLOTS = 256;
/** Between two looks at the target's memory and at the replicas. A window holds about one round. */
const ROUND = { keys: 8000, bytes: 4 << 20 };
/** Each of them blocks the source, so a target that never takes keys is not tried for long. */
const TIMEOUTS_IN_A_ROW = 3;
const GOSSIP_MS = 2000;

/** The first window is one slot: a fault then leaves little open, and a target must own a slot to fail over. */
export function groupIntoWindows([first, ...rest]: SlotLoad[]): SlotLoad[][] {
  const share = ({ keys, memory }: SlotLoad): number => Math.max(keys / ROUND.keys, memory / ROUND.bytes);
  return [[first], ...groupBySize(rest, share, 1, WINDOW_SLOTS)];
}

export class LegacyMigration {
  readonly #context: Context;
  /** Keys that have moved since the replicas of both ends last caught up, and the nodes that they moved between. */
  #unreplicated?: { move: Move; keys: SizedKey[]; from: NodeState; to: NodeState };
  /** The target's ASKING commands before the window opened. */
  #redirects: CallCount = { calls: 0 };
  #timeoutsInARow = 0;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Comes before the first window of a move. Timeouts from before it have no open slot to harm. */
  async prepare(source: NodeState): Promise<void> {
    const { journal } = this.#context;
    await this.#takeNewTimeouts(source);
    if (journal.notes.unsettled.length > 0) journal.update({ unsettled: [] });
  }

  async move(transfer: Transfer, survey: Survey, slots: number[]): Promise<void> {
    const { source, target } = transfer;
    const migrator = new Migrator(transfer, survey, this.#context);
    await this.#context.slots.set(target, slots, 'IMPORTING', source);
    const [strays, redirects] = await Promise.all([
      findStrays(target.connection, slots),
      countCalls(target, 'asking'),
    ]);
    if (strays && !this.#context.replace) {
      await this.#context.slots.set(target, slots, 'STABLE');
      throw strays;
    }
    this.#redirects = redirects;
    this.#unreplicated = undefined;
    this.#context.progress.open = slots;
    this.#context.journal.update({ open: slots, history: 'own' });
    await this.#context.slots.set(source, slots, 'MIGRATING', target);
    await this.#drain(migrator, survey, slots);
    await this.#close(transfer, slots);
  }

  /** Marks open slots on both ends again, which a failover may have undone. Until then clients miss the moved keys. */
  async reopen({ source, target, open }: Transfer): Promise<void> {
    const knows = (one: NodeState, other: NodeState): boolean =>
      one.view.primaries.some(({ id }) => id === other.node.id);
    if (!knows(source, target) || !knows(target, source))
      throw disagreement('an end of the move takes the other for a replica');
    const slots = open.filter((slot) => !target.owned.has(slot));
    // A node that imports a slot ignores news of its owner, and would go on naming the failed source.
    const owners = slotOwners(target.view);
    const outdated = slots.filter((slot) => target.view.primaries[owners[slot]]?.id !== source.node.id);
    await this.#context.slots.set(target, outdated, 'NODE', source);
    await this.#context.slots.set(target, slots, 'IMPORTING', source);

    const onSource = slots.filter((slot) => source.owned.has(slot));
    const unmarked = onSource.filter((slot) => !source.open.some((mark) => mark.slot === slot));
    const counts = await countAllKeys(target.connection, unmarked);
    const hidden = unmarked.filter((_, at) => counts[at] > 0);
    if (hidden.length > 0) {
      this.#context.journal.report(
        'keys-hidden',
        `${source.node.address} did not know that ${nameSlots(hidden)} had partly moved, as happens after a failover before Valkey 8. Until now it answered that the moved keys did not exist, so a key that a client deleted meanwhile is back, and one that a client changed started from nothing.`,
      );
    }
    await this.#context.slots.set(source, onSource, 'MIGRATING', target);
  }

  /** Finishes slots that have been reopened. Gives what it moved. */
  async finish(transfer: Transfer, survey: Survey): Promise<SlotLoad[]> {
    const { source, target, open } = transfer;
    const { journal } = this.#context;
    const migrator = new Migrator(transfer, survey, this.#context);
    const slots = open.filter((slot) => source.owned.has(slot) && !target.owned.has(slot));
    const handedOver = open.filter((slot) => !slots.includes(slot));
    await requireEmpty(source, handedOver);
    await this.checkLastKeys(transfer, survey);
    if ((await this.#takeNewTimeouts(source)) && slots.length > 0) {
      journal.report(
        'keys-revived',
        `A MIGRATE from ${source.node.address} timed out, and no run saw which keys it held. If ${target.node.address} restored them late, a key of ${nameSlots(slots)} that a client deleted since may have come back. Check the keys that were deleted in that time.`,
      );
    }
    await settleTimeouts(migrator, slots, this.#context, async (key) => {
      await this.#requireFit(migrator, [key]);
      return (await this.#send(migrator, [[key]], true)) > 0;
    });

    this.#redirects = await countCalls(target, 'asking');
    const moved = await this.#drain(migrator, survey, slots);
    await this.#close(transfer, open);
    return moved;
  }

  /** An open slot takes no new keys on its source, so one that is found empty stays so. */
  async #drain(migrator: Migrator, survey: Survey, slots: number[]): Promise<SlotLoad[]> {
    const { source, target } = migrator;
    const moved = emptyLoads(slots);
    for (const database of keyspaceOf(await readInfo(source.connection, 'keyspace')).keys()) {
      for (let filled = slots; filled.length > 0;) {
        const limit = Math.min(ROUND.keys, Math.ceil((2 * ROUND.keys) / filled.length));
        const keys = await listKeys(source.connection, filled, database, limit);
        for (const round of groupBySize(keys, ({ size }) => size, ROUND.bytes, Infinity)) {
          await this.#requireFit(migrator, round);
          for (const burst of migrator.toBursts(round, this.#timeoutsInARow > 0))
            await this.#send(migrator, burst, this.#context.replace);
          await Promise.all([source, target].map((end) => awaitReplicas(end, survey)));
          if (replicasInSync(target, survey).length > 0 || replicaIds(target, survey).length === 0)
            this.#unreplicated = undefined;
        }
        for (const key of keys) addKey(moved, key);
        if (keys.length > 0) this.#context.progress.alive();
        filled = [...new Set(keys.map(({ slot }) => slot))];
      }
    }
    return [...moved.values()];
  }

  async #requireFit(migrator: Migrator, keys: SizedKey[]): Promise<void> {
    const { target } = migrator;
    const largest = keys.reduce((a, b) => (b.size > a.size ? b : a));
    await migrator.requireMovable(largest);
    const info = await readInfo(target.connection, 'default');
    this.#context.targets.check(target, info);
    requireRoom(target.node.address, info, total(keys, 'size') + COPIES_IN_TRANSIT * largest.size);
  }

  /** Gives the number of keys that moved at the first try. */
  async #send(migrator: Migrator, burst: SizedKey[][], replace: boolean): Promise<number> {
    const { source, target } = migrator;
    const batches = await migrator.send(burst, replace);
    this.#unreplicated ??= { move: migrator.move, keys: [], from: source, to: target };
    for (const { keys, moved } of batches) if (moved > 0) this.#unreplicated.keys.push(...keys);

    const timedOut = batches.filter(({ error }) => error?.reply.startsWith('IOERR'));
    if (timedOut.length > 0) {
      await noteTimeout(source, timedOut, this.#redirects, this.#context.journal);
      throw new (++this.#timeoutsInARow < TIMEOUTS_IN_A_ROW ? NotReady : ClusterError)(
        'migrate-failed',
        `${timedOut[0].error!.message} Check that ${target.node.address} is well, and that the source can reach it.`,
      );
    }
    for (const { keys, error } of batches) {
      if (!error) continue;
      if (!error.reply.includes('BUSYKEY')) throw error;
      const winners = await resolveConflicts(migrator, keys, this.#context.journal);
      if (winners.length > 0) await this.#send(migrator, [winners], true);
    }
    this.#timeoutsInARow = 0;
    return total(batches, 'moved');
  }

  /** Whether a MIGRATE has timed out on the source without a run noting its keys. */
  async #takeNewTimeouts(source: NodeState): Promise<boolean> {
    const { journal } = this.#context;
    const [count, known] = [await countTimeouts(source), journal.notes.timeouts[source.node.id] ?? 0];
    if (count !== known) journal.update({ timeouts: { ...journal.notes.timeouts, [source.node.id]: count } });
    return count > known;
  }

  /** Replication is asynchronous, so a replica that took over may lack the last keys that moved, or still have them. */
  async checkLastKeys({ move, source, target, open }: Step, survey: Survey): Promise<void> {
    if (this.#unreplicated?.move !== move || !target) return;
    const { from, to } = this.#unreplicated;
    const [sourceIsWhole, targetIsWhole] = [
      !source || tookOverInFull(source, from, survey),
      tookOverInFull(target, to, survey),
    ];
    if (sourceIsWhole && targetIsWhole) return;
    const keys = this.#unreplicated.keys.filter(({ size }) => size > 0);
    const heldBy = async (end: NodeState, some: SizedKey[]): Promise<Set<SizedKey>> => {
      const sizes = await onEach(end.connection, some, 'MEMORY', 'USAGE');
      return new Set(some.filter((_, at) => sizes[at] !== null));
    };
    const onSource = source
      ? await heldBy(
          source,
          keys.filter(({ slot }) => source.owned.has(slot)),
        )
      : new Set();
    const onTarget = await heldBy(
      target,
      keys.filter(({ slot }) => target.owned.has(slot) || open.includes(slot)),
    );
    const describe = (some: SizedKey[]): string =>
      `${nameKeys(some.map(({ key }) => key))} in ${nameSlots(some.map(({ slot }) => slot))}`;
    const missing = keys.filter((key) => !onSource.has(key) && !onTarget.has(key));
    if (!targetIsWhole && missing.length > 0) {
      this.#context.journal.report(
        'keys-lost',
        `The target failed over just after it had taken these keys, and ${target.node.address} lacks them: ${describe(missing)}. Unless they were deleted or have expired, they are lost; restore them from a backup.`,
      );
    }
    const returned = keys.filter((key) => onSource.has(key));
    if (source && !sourceIsWhole && returned.length > 0) {
      this.#context.journal.report(
        'keys-reverted',
        `The source failed over just after it had sent these keys, and ${source.node.address} still has them: ${describe(returned)}. Changes that clients made to them since they were sent may be undone. Check these keys.`,
      );
    }
    this.#unreplicated = undefined;
  }

  /** The source deletes whatever is left in a slot once the target claims it, so all must be as this run left it. */
  async #close(transfer: Transfer, slots: number[]): Promise<void> {
    const survey = await this.#context.surveyor.all();
    const [source, target] = [transfer.source, transfer.target].map(({ node }) => survey.nodes.get(node.id));
    if (!source || !target?.isPrimary) throw disagreement('an end of the move has gone, or is a replica now');
    refuseOtherMigrations(survey, [{ ...transfer, remaining: slots }]);
    const unclaimed = slots.filter((slot) => !target.owned.has(slot));
    const isMarked = (end: NodeState, slot: number): boolean => end.open.some((mark) => mark.slot === slot);
    const changed = unclaimed.find(
      (slot) => !isMarked(target, slot) || (transfer.source.owned.has(slot) && !isMarked(source, slot)),
    );
    if (changed !== undefined) throw disagreement(`slot ${changed} is no longer open on both ends`);
    for (const other of survey.primaries) if (other !== target) requireHeardFrom(target, other);
    this.#context.targets.check(target, target.info);

    await this.#context.slots.set(transfer.target, unclaimed, 'NODE', target);
    await this.#release(transfer, slots);
  }

  /** A source that has heard of the loss of its last slot is a replica, and refuses. The next survey sees that all is well. */
  async #release({ source, target }: Transfer, slots: number[]): Promise<void> {
    // Valkey closes a slot when it hears the target's claim. Told of its last one, it would wait for replicas that have left.
    const hasHeard = async (): Promise<boolean> => {
      const lines = await source.connection.text('CLUSTER', 'NODES');
      return !slots.some((slot) => lines.includes(`[${slot}->-`));
    };
    if (hasFeature(versionOf(source), 'replicatedSetSlot') && (await pollUntil(hasHeard, GOSSIP_MS))) return;
    await this.#context.slots.set(source, slots, 'NODE', target);
  }
}

/** For slots that the source has no more claim to. */
async function requireEmpty({ node, connection }: NodeState, slots: number[]): Promise<void> {
  const at = (await countAllKeys(connection, slots)).findIndex((count) => count > 0);
  if (at < 0) return;
  throw new ClusterError(
    'slot-not-empty',
    `Slot ${slots[at]} has been given to its target while ${node.address} still holds keys of it. Save those keys, then run redis-cli --cluster fix.`,
  );
}
