// Redis and Valkey each have their own commands for atomic migration.
import type { SlotRange } from '../../model/slots.ts';
import { parseRanges } from '../../model/slots.ts';
import type { Command, Connection, Reply } from '../connection.ts';
import { fieldsOf } from '../connection.ts';

export interface Task {
  id: string;
  from: string;
  to: string;
  slots: SlotRange[];
  running: boolean;
  /** Empty while all is well. */
  error: string;
}

export interface AtomicProtocol {
  family: 'redis' | 'valkey';
  /** The end that starts and cancels a task. */
  driver: 'source' | 'target';
  list: Command;
  read(fields: Record<string, string | undefined>): Task;
  start(slots: SlotRange[], targetId: string): Command;
  cancel(task: Task): Command;
}

const readSlots = (text = ''): SlotRange[] => parseRanges(text.trim().replaceAll(' ', ',')) ?? [];

const REDIS: AtomicProtocol = {
  family: 'redis',
  driver: 'target',
  list: ['CLUSTER', 'MIGRATION', 'STATUS', 'ALL'],
  read: ({ id = '', source = '', dest = '', slots, operation, state, last_error = '' }) => ({
    id,
    from: source,
    to: dest,
    slots: readSlots(slots),
    // The target tries a failed import again until it is cancelled.
    running: state === 'failed' ? operation === 'import' : state !== 'completed' && state !== 'canceled',
    error: state === 'completed' ? '' : last_error,
  }),
  start: (slots) => ['CLUSTER', 'MIGRATION', 'IMPORT', ...slots.flat()],
  cancel: ({ id }) => ['CLUSTER', 'MIGRATION', 'CANCEL', 'ID', id],
};

const VALKEY: AtomicProtocol = {
  family: 'valkey',
  driver: 'source',
  list: ['CLUSTER', 'GETSLOTMIGRATIONS'],
  read: ({ name = '', source_node = '', target_node = '', slot_ranges, state = '', message = '' }) => ({
    id: name,
    from: source_node,
    to: target_node,
    slots: readSlots(slot_ranges),
    running: !['success', 'failed', 'cancelled'].includes(state),
    error: state === 'failed' || state === 'cancelled' ? message.trim() || state : '',
  }),
  start: (slots, targetId) => ['CLUSTER', 'MIGRATESLOTS', 'SLOTSRANGE', ...slots.flat(), 'NODE', targetId],
  cancel: () => ['CLUSTER', 'CANCELSLOTMIGRATIONS'],
};

/** Found by asking, since a version number says nothing of what a service or an ACL allows. */
export async function detectProtocol(connection: Connection): Promise<AtomicProtocol | undefined> {
  for (const protocol of [REDIS, VALKEY]) if (await connection.optional(...protocol.list)) return protocol;
  return undefined;
}

export async function listTasks(connection: Connection, protocol: AtomicProtocol): Promise<Task[]> {
  const entries = (await connection.call(...protocol.list)) as Reply[];
  return entries.map((entry) => protocol.read(fieldsOf(entry)));
}
