// Keys that are on both ends of an open slot. Clients see the source's copy; once it is deleted, they see the
// target's. So a copy that a MIGRATE delivered after it had timed out can bring a deleted key back.
import { createHash } from 'node:crypto';
import { ClusterError } from '../../../model/errors.ts';
import { keySlot } from '../../../model/key-slot.ts';
import { hasFeature } from '../../../servers/version.ts';
import type { Command, Connection } from '../../connection.ts';
import { accepted, ErrorReply } from '../../connection.ts';
import { readInfo } from '../../info.ts';
import { pollUntil } from '../../poll.ts';
import { versionOf } from '../compatibility.ts';
import type { Context } from '../context.ts';
import type { CallCount, Journal, UnsettledKey } from '../journal.ts';
import { nameKeys, nameSlots } from '../journal.ts';
import type { SizedKey } from '../key-sizes.ts';
import { listClients } from '../lock.ts';
import type { NodeState } from '../survey.ts';
import { NotReady } from '../waiting.ts';
import type { Migrator, SentBatch } from './migrate.ts';

type Key = Pick<SizedKey, 'key' | 'database'>;
type NotedKey = SizedKey & { note: UnsettledKey };

/** The RDB types of sets and hashes that are written in the order of a hash table, which differs between nodes. */
const UNORDERED_TYPES = new Set([2, 4, 22, 24]);
/** The RDB version and the checksum. */
const FOOTER_BYTES = 10;

/** The same for a value on any node that encodes it alike. */
function fingerprint(payload: Buffer): string {
  const body = payload.subarray(0, -FOOTER_BYTES);
  return createHash('sha256')
    .update(UNORDERED_TYPES.has(body[0]) ? body.toSorted() : body)
    .digest('base64');
}

/** Runs `command` for each key, of an open slot, on one end. Null stands for a key that is not there. */
export async function onEach<Value>(
  connection: Connection,
  keys: Key[],
  ...command: Command
): Promise<(Value | null)[]> {
  const values = new Map<Key, Value | null>();
  for (const [database, some] of Map.groupBy(keys, (key) => key.database)) {
    await connection.select(database);
    const replies = await connection.attempt(
      some.flatMap(({ key }): Command[] => [['ASKING'], [...command, key]]),
    );
    for (const [at, key] of some.entries()) {
      const reply = replies[2 * at + 1];
      const absent = reply instanceof ErrorReply && reply.reply.startsWith('ASK ');
      values.set(key, absent ? null : (accepted(reply) as Value | null));
    }
  }
  return keys.map((key) => values.get(key)!);
}

const dump = (end: NodeState, keys: Key[]): Promise<(Buffer | null)[]> =>
  onEach(end.connection, keys, 'DUMP');

export async function countCalls(
  { connection, info }: NodeState,
  command: 'asking' | 'migrate',
): Promise<CallCount> {
  const stats = (await readInfo(connection, 'commandstats'))[`cmdstat_${command}`];
  return { runId: info.run_id, calls: Number(/^calls=(\d+)/.exec(stats ?? '')?.[1] ?? 0) };
}

function callsSince(earlier: CallCount | undefined, now: CallCount): number {
  return earlier && earlier.runId === now.runId ? now.calls - earlier.calls : Infinity;
}

/** A number that rises whenever a MIGRATE of any client times out on the node. Redis 6.2 may show that only in its slow log. */
export async function countTimeouts(node: NodeState): Promise<number> {
  const { connection } = node;
  if (hasFeature(versionOf(node), 'countsMigrateTimeouts'))
    return Number((await readInfo(connection, 'errorstats')).errorstat_IOERR?.replace('count=', '') ?? 0);
  const log = (await connection.call('SLOWLOG', 'GET', 1000)) as [number, number, number, Buffer[]][];
  const [id] = log.find(
    ([, , microseconds, [name, , , , , timeoutMs]]) =>
      /^migrate$/i.test(name.toString()) && microseconds >= 990 * Number(timeoutMs),
  ) ?? [-1];
  return id + 1;
}

/** Notes what the source sent in vain, before clients change or delete it. */
export async function noteTimeout(
  source: NodeState,
  batches: SentBatch[],
  redirects: CallCount,
  journal: Journal,
): Promise<void> {
  // The target confirms keys in order, so those that moved come first. Keys that had gone already do not count.
  const rests = batches.map(({ keys, moved }) => keys.slice(moved));
  const [migrates, timeouts, ...payloads] = await Promise.all([
    countCalls(source, 'migrate'),
    countTimeouts(source),
    ...rests.map((rest) => dump(source, rest)),
  ]);
  const notes = rests.flatMap((rest, batch) => {
    let unmoved = batches[batch].moved === 0;
    return rest.map(({ key, database }, at): UnsettledKey => {
      const payload = payloads[batch][at];
      unmoved ||= payload !== null;
      return {
        key: key.toString('base64'),
        database,
        fingerprint: payload ? fingerprint(payload) : undefined,
        unmovedAt: unmoved ? migrates : undefined,
        redirects,
      };
    });
  });
  journal.update({
    unsettled: [...journal.notes.unsettled, ...notes],
    timeouts: { ...journal.notes.timeouts, [source.node.id]: timeouts },
  });
}

/**
 * Leaves each noted key of the open slots on one end at most. One that the source still has is sent again, by `resend`,
 * which says whether it was still there. Of one that a client has deleted, the target's late copy is removed.
 */
export async function settleTimeouts(
  migrator: Migrator,
  slots: number[],
  { journal, timeoutMs }: Context,
  resend: (key: SizedKey) => Promise<boolean>,
): Promise<void> {
  const latest = new Map(journal.notes.unsettled.map((note) => [`${note.database} ${note.key}`, note]));
  const keys = [...latest.values()]
    .map((note): NotedKey => {
      const key = Buffer.from(note.key, 'base64');
      return { note, key, database: note.database, slot: keySlot(key), size: 0 };
    })
    .filter(({ slot }) => slots.includes(slot));
  if (keys.length > 0) {
    await endLateDeliveries(migrator.target, keys[0], timeoutMs);
    const sizes = await onEach<number>(migrator.source.connection, keys, 'MEMORY', 'USAGE');
    const kept = keys.flatMap((key, at) => (sizes[at] === null ? [] : [{ ...key, size: sizes[at] }]));
    await removeLateCopies(
      migrator,
      keys.filter((_, at) => sizes[at] === null),
      journal,
    );
    journal.update({ unsettled: kept.map(({ note }) => note) });

    const deletedSince: NotedKey[] = [];
    for (const key of kept) if (!(await resend(key))) deletedSince.push(key);
    const unmovedAt = await countCalls(migrator.source, 'migrate');
    await removeLateCopies(
      migrator,
      deletedSince.map((key) => ({ ...key, note: { ...key.note, unmovedAt } })),
      journal,
    );
  }
  if (latest.size > 0) journal.update({ unsettled: [] });
}

/** A copy is removed only if it is known not to be the moved key itself, nor a value that a client has written since. */
async function removeLateCopies(
  { source, target }: Migrator,
  gone: NotedKey[],
  journal: Journal,
): Promise<void> {
  const copies = await dump(target, gone);
  const [migrates, redirects] = [await countCalls(source, 'migrate'), await countCalls(target, 'asking')];
  const doubtful: NotedKey[] = [];
  let file: string | undefined;
  for (const [at, one] of gone.entries()) {
    const { note, key, database } = one;
    const copy = copies[at];
    if (!copy) continue;
    const deleted = callsSince(note.unmovedAt, migrates) === 0;
    // Reading the copies took one ASKING for each. Any other was a client, who may have seen the copy or replaced it.
    if (!deleted || callsSince(note.redirects, redirects) !== gone.length) {
      doubtful.push(one);
      const saved = deleted && note.fingerprint === fingerprint(copy) && journal.rescue(key, database, copy);
      if (!saved) continue;
      file = saved;
    }
    await deleteIfUnchanged(target.connection, one, copy);
  }
  if (doubtful.length === 0) return;
  const removed = file ? ` Copies that still had the old value were removed, and saved in ${file}.` : '';
  journal.report(
    'keys-revived',
    `${target.node.address} restored keys of ${nameSlots(doubtful.map(({ slot }) => slot))} after their MIGRATE had timed out. If clients deleted these meanwhile, they may have come back: ${nameKeys(doubtful.map(({ key }) => key))}.${removed} Check these keys.`,
  );
}

/** Returns once the target takes writes, and no connection that the source gave up can deliver any more. */
async function endLateDeliveries({ connection }: NodeState, { key }: Key, timeoutMs: number): Promise<void> {
  // An empty payload is always refused, but a node whose writes are paused holds it back first.
  await connection.attempt([['RESTORE-ASKING', key, 0, '']]);
  let quietLooks = 0;
  const hasEnded = async (): Promise<boolean> => {
    const clients = await listClients(connection);
    const senders = clients.filter(({ cmd }) => cmd === 'restore-asking');
    await connection.all(senders.map(({ id }) => ['CLIENT', 'KILL', 'ID', id]));
    // One that is still sending its first key cannot be told from other clients yet.
    const starting = clients.some(
      (client) =>
        /^(?:NULL|auth|select)$/.test(client.cmd) && Number(client.qbuf) + Number(client['argv-mem']) > 0,
    );
    quietLooks = senders.length > 0 || starting ? 0 : quietLooks + 1;
    return quietLooks === 2;
  };
  if (await pollUntil(hasEnded, timeoutMs)) return;
  throw new NotReady(
    'migrate-failed',
    `${connection.address} is still receiving a MIGRATE that has timed out.`,
  );
}

async function deleteIfUnchanged(target: Connection, { key, database }: Key, copy: Buffer): Promise<void> {
  await target.select(database);
  const [, , , now] = await target.all([['ASKING'], ['WATCH', key], ['ASKING'], ['DUMP', key]]);
  const deletion: Command[] = now && copy.equals(now as Buffer) ? [['DEL', key]] : [];
  await target.all([['ASKING'], ['MULTI'], ...deletion, ['EXEC']]);
}

/**
 * Of keys that the target refused because it has them, gives those that the source may overwrite. Replacing a value
 * by its equal loses nothing. Copies that an incident explains are saved first; any other difference ends the run.
 */
export async function resolveConflicts(
  { source, target }: Migrator,
  keys: SizedKey[],
  journal: Journal,
): Promise<SizedKey[]> {
  const { incidents, history, open } = journal.notes;
  if (history === 'own' && !incidents.some(({ code }) => code === 'keys-hidden' || code === 'keys-revived')) {
    journal.report(
      'keys-revived',
      `Keys of ${nameSlots(open)} were on both ${source.node.address} and ${target.node.address}, as after a MIGRATE that timed out unseen, or a crash. A key of those slots that a client deleted since may have come back. Check the keys that were deleted in that time.`,
    );
  }
  const [ours, theirs] = [await dump(source, keys), await dump(target, keys)];
  const differing = [...keys.keys()].filter(
    (at) => ours[at] && theirs[at] && fingerprint(ours[at]) !== fingerprint(theirs[at]),
  );
  if (differing.length > 0) {
    const explained = incidents.length > 0 || history !== undefined;
    const files = differing.map(
      (at) => explained && journal.rescue(keys[at].key, keys[at].database, theirs[at]!),
    );
    const subject = `${source.node.address} and ${target.node.address} have different values for ${nameKeys(differing.map((at) => keys[at].key))} in slot ${keys[0].slot}.`;
    if (!files.every(Boolean)) {
      throw new ClusterError(
        'key-conflict',
        `${subject} Clients see the source's copy; give --replace to let it overwrite the other.`,
      );
    }
    journal.report(
      'keys-overwritten',
      `Where a key had different values on the two nodes, the source's was kept, since clients saw that one. The target's values are in ${files[0]}; to look at them, load that file into a spare standalone server with redis-cli --pipe.`,
    );
  }
  return keys.filter((_, at) => ours[at] !== null);
}
