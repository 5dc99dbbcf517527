// Redis and Valkey each have their own commands for atomic migration.
import type { SlotRange } from '../../../model/slots.ts';
import { parseRanges } from '../../../model/slots.ts';
import type { Command, Connection, Reply } from '../../connection.ts';
import { fieldsOf } from '../../connection.ts';

export interface Task {
  id: string;
  from: string;
  to: string;
  slots: SlotRange[];
  running: boolean;
  succeeded: boolean;
  /** Whether a user, as opposed to a failure, has ended it. */
  cancelled: boolean;
  /** Whether the source has paused writes for the target to take over. To cancel it now could lose writes. */
  handingOver: boolean;
  operation: 'import' | 'export';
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
  cancel(id: string): Command;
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
    succeeded: state === 'completed',
    cancelled: state === 'canceled' && last_error.includes('user request'),
    handingOver: false,
    operation: operation === 'import' ? 'import' : 'export',
    error: state === 'completed' ? '' : last_error,
  }),
  start: (slots) => ['CLUSTER', 'MIGRATION', 'IMPORT', ...slots.flat()],
  cancel: (id) => ['CLUSTER', 'MIGRATION', 'CANCEL', 'ID', id],
};

const VALKEY: AtomicProtocol = {
  family: 'valkey',
  driver: 'source',
  list: ['CLUSTER', 'GETSLOTMIGRATIONS'],
  read: ({
    name = '',
    source_node = '',
    target_node = '',
    slot_ranges,
    operation,
    state = '',
    message = '',
  }) => ({
    id: name,
    from: source_node,
    to: target_node,
    slots: readSlots(slot_ranges),
    running: !['success', 'failed', 'cancelled'].includes(state),
    succeeded: state === 'success',
    cancelled: state === 'cancelled',
    handingOver: state.startsWith('failover-'),
    operation: operation?.toLowerCase() === 'import' ? 'import' : 'export',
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
