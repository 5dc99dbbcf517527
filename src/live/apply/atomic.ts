// Slots by atomic migration: the servers copy them in the background and change the owner in one step.
import { ClusterError } from '../../model/errors.ts';
import { formatRanges, slotsIn, toRanges } from '../../model/slots.ts';
import { ownEntry } from '../cluster.ts';
import type { Connection } from '../connection.ts';
import { pollUntil } from '../poll.ts';
import type { AtomicProtocol, Task } from './atomic-protocol.ts';
import { listTasks } from './atomic-protocol.ts';
import { groupBySize } from './groups.ts';
import type { SlotLoad } from './memory.ts';
import { readRoom, requireRoom } from './memory.ts';
import type { Transfer } from './transfer.ts';

// Each task costs the source a fork, but memory is checked and Ctrl-C is honoured between tasks.
const TASK_SLOTS = 1024;
const TASK_BYTES = 1 << 30;

export function groupIntoTasks(loads: SlotLoad[]): SlotLoad[][] {
  return groupBySize(loads, ({ memory }) => memory, TASK_BYTES, TASK_SLOTS);
}

export async function moveAtomically(transfer: Transfer, slots: number[]): Promise<void> {
  const protocol = transfer.target.protocol!;
  const driver = transfer[protocol.driver].connection;
  const earlier = new Set((await listTasks(driver, protocol)).map(({ id }) => id));
  await driver.call(...protocol.start(toRanges(slots), transfer.target.node.id));
  const task = (await listTasks(driver, protocol)).find(({ id }) => !earlier.has(id));
  const reasons = await awaitTask(transfer, protocol, task?.id);

  const owned = new Set(
    slotsIn(ownEntry(await transfer.cluster.viewFrom(transfer.target.node))?.slots ?? []),
  );
  if (!slots.every((slot) => owned.has(slot))) throw failed(transfer, toRanges(slots), reasons);
}

/** Follows a task, perhaps of an earlier run, until both ends are done with it. Gives the errors that they report. */
export async function awaitTask(
  transfer: Transfer,
  protocol: AtomicProtocol,
  id?: string,
): Promise<string[]> {
  const { source, target } = transfer;
  const driver = transfer[protocol.driver].connection;
  const find = async (end: Connection): Promise<Task[]> =>
    (await listTasks(end, protocol)).filter((task) => task.id === id);
  let reasons: string[] = [];
  await pollUntil(async () => {
    const entries = (await Promise.all([target, source].map(({ connection }) => find(connection)))).flat();
    reasons = entries.map(({ error }) => error).filter(Boolean);
    const running = entries.find((entry) => entry.running);
    if (!running) return true;
    try {
      if (running.error) throw failed(transfer, running.slots, reasons);
      requireRoom(target.node.address, await readRoom(target.connection), 0);
    } catch (error) {
      await driver.optional(...protocol.cancel(running));
      throw error;
    }
    return false;
  }, Infinity);
  return reasons;
}

function failed({ source, target }: Transfer, slots: Task['slots'], reasons: string[]): ClusterError {
  const which = slots.length > 1 ? `${formatRanges(slots.slice(0, 1))} and others` : formatRanges(slots);
  return new ClusterError(
    'migration-failed',
    `The atomic migration of slots ${which} from ${source.node.address} to ${target.node.address} failed: ${[...new Set(reasons)].join('; ') || 'it was cancelled'}. Remove the cause, or give --method legacy.`,
  );
}
