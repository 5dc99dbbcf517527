// One slot by SETSLOT and MIGRATE. Every step may be repeated, so a run can start over from any of them.
import { ClusterError } from '../../model/errors.ts';
import { ownEntry } from '../cluster.ts';
import type { Command, Connection } from '../connection.ts';
import { accepted, ErrorReply } from '../connection.ts';
import { splitAddress } from '../endpoint.ts';
import { keyspaceOf, parseInfo, readInfo } from '../info.ts';
import { countKeys } from '../slot-counts.ts';
import { groupBySize } from './groups.ts';
import { readRoom, requireRoom, sizesOf } from './memory.ts';
import { findStrays } from './strays.ts';
import type { Transfer } from './transfer.ts';

// The source serves nobody during a MIGRATE, so batches stay small and a larger key travels alone.
const BATCH_KEYS = 250;
const BATCH_BYTES = 1 << 20;

export async function moveSlot(transfer: Transfer, slot: number): Promise<void> {
  const { source, target } = transfer;
  if (target.owned.has(slot)) {
    await requireEmpty(source.connection, slot);
  } else {
    await beginImport(transfer, slot);
    // The last pass finds every database empty just after the source has confirmed that the slot is
    // its own and takes no new keys. Assigning the slot any earlier would make it delete what is left.
    while (await drainOnce(transfer, slot));
    await target.connection.call('CLUSTER', 'SETSLOT', slot, 'NODE', target.node.id);
  }
  await release(transfer, slot);
}

async function beginImport({ source, target, replace }: Transfer, slot: number): Promise<void> {
  await target.connection.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', source.node.id);
  if (replace || source.open.some((open) => open.slot === slot)) return;
  const strays = await findStrays(target.connection, [slot]);
  if (!strays) return;
  await target.connection.call('CLUSTER', 'SETSLOT', slot, 'STABLE');
  throw strays;
}

/** Whether there was anything to move. */
async function drainOnce(transfer: Transfer, slot: number): Promise<boolean> {
  const { connection } = transfer.source;
  const [, keyspace] = await connection.all([
    ['CLUSTER', 'SETSLOT', slot, 'MIGRATING', transfer.target.node.id],
    ['INFO', 'keyspace'],
  ]);
  let found = false;
  for (const database of keyspaceOf(parseInfo(keyspace)).keys()) {
    await connection.select(database);
    for (;;) {
      const keys = (await connection.call('CLUSTER', 'GETKEYSINSLOT', slot, BATCH_KEYS)) as Buffer[];
      if (keys.length === 0) break;
      found = true;
      await moveKeys(transfer, keys, database);
    }
  }
  return found;
}

async function moveKeys(transfer: Transfer, keys: Buffer[], database: number): Promise<void> {
  const { source, target } = transfer;
  const [sizes, room] = await Promise.all([sizesOf(source.connection, keys), readRoom(target.connection)]);
  requireRoom(
    target.node.address,
    room,
    sizes.reduce((sum, size) => sum + size),
  );
  for (const batch of groupBySize(keys, (_, index) => sizes[index], BATCH_BYTES, BATCH_KEYS)) {
    const [reply] = await source.connection.attempt([migrate(transfer, batch, database, transfer.replace)]);
    if (!(reply instanceof ErrorReply)) continue;
    if (!reply.reply.includes('BUSYKEY')) throw explained(reply);
    for (const key of batch) await moveIfSame(transfer, key, database);
  }
}

/** A MIGRATE that timed out can leave a key on both sides. Replacing a value by its equal loses nothing. */
async function moveIfSame(transfer: Transfer, key: Buffer, database: number): Promise<void> {
  const [source, target] = [transfer.source.connection, transfer.target.connection];
  const [ours] = await source.attempt([['DUMP', key]]);
  if (ours === null || (ours instanceof ErrorReply && ours.redirected)) return;
  await target.select(database);
  const [, theirs] = await target.all([['ASKING'], ['DUMP', key]]);
  if (theirs !== null && !(accepted(ours) as Buffer).equals(theirs as Buffer)) {
    throw new ClusterError(
      'key-conflict',
      `A key is on both ${source.address} and ${target.address}, and the copies may differ. Clients see the source's copy; give --replace to let it overwrite the other.`,
    );
  }
  await source.call(...migrate(transfer, [key], database, theirs !== null));
}

function migrate(
  { source, target, timeoutMs }: Transfer,
  keys: Buffer[],
  database: number,
  replace: boolean,
): Command {
  // The source may know the target by another address than we do.
  const known = source.view.primaries.find(({ id }) => id === target.node.id) ?? target.node;
  const { host, port } = splitAddress(known.address);
  const { credentials } = target.connection;
  const login = credentials.length > 0 ? [credentials.length > 1 ? 'AUTH2' : 'AUTH', ...credentials] : [];
  return [
    'MIGRATE',
    host,
    port,
    '',
    database,
    timeoutMs,
    ...(replace ? ['REPLACE'] : []),
    ...login,
    'KEYS',
    ...keys,
  ];
}

function explained(refusal: ErrorReply): ClusterError {
  if (!/IOERR|bulk length/.test(refusal.reply)) return refusal;
  return new ClusterError(
    'migrate-failed',
    `${refusal.message} Check that it can reach the target; for a very large key, raise --timeout and the target's proto-max-bulk-len.`,
  );
}

/** For a slot that the target has taken already. */
async function requireEmpty(source: Connection, slot: number): Promise<void> {
  const [left] = await countKeys(source, [slot], keyspaceOf(await readInfo(source, 'keyspace')).keys());
  if (left === 0) return;
  throw new ClusterError(
    'slot-not-empty',
    `Slot ${slot} has been assigned to its target while ${source.address} still holds keys of it. Save those keys, then run redis-cli --cluster fix.`,
  );
}

async function release({ cluster, source, target }: Transfer, slot: number): Promise<void> {
  const [reply] = await source.connection.attempt([['CLUSTER', 'SETSLOT', slot, 'NODE', target.node.id]]);
  // A primary that hears of the loss of its last slot turns into a replica, and refuses SETSLOT.
  if (reply instanceof ErrorReply && ownEntry(await cluster.viewFrom(source.node))) throw reply;
}
