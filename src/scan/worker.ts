// The entry point of a worker thread, and so the one file in scan/ that knows of the formats.
import { move, transferableSymbol, valueSymbol, workerData } from 'piscina';
import { READ_LOG_PART } from '../formats/monitor/part.ts';
import { TASKS } from '../formats/scan-inputs.ts';
import { createKernel } from '../kernel/kernel.ts';
import { InputError } from '../model/errors.ts';
import type { Task, TaskCall, Thread, WorkerData, WorkerReply } from './task.ts';

const ALL_TASKS: Task[] = [...TASKS, READ_LOG_PART];

const { module, bytesRead } = workerData as WorkerData;

const thread: Thread = {
  kernel: createKernel(module),
  afterRead: (bytes) => void Atomics.add(bytesRead, 0, BigInt(bytes)),
};

/** A call without a task only tells the pool that a worker is ready. */
export default async function work(call: TaskCall | null): Promise<unknown> {
  if (!call) return null;
  const reply = await runTask(call);
  // Copies left behind would wait long for the collector, and show in the peak memory.
  const sent = new Set(buffersIn(reply));
  for (const buffer of new Set(buffersIn(call.input)).difference(sent))
    if (buffer instanceof ArrayBuffer) buffer.transfer(0);
  return move({ [valueSymbol]: reply, [transferableSymbol]: [...sent] });
}

async function runTask({ name, input }: TaskCall): Promise<WorkerReply> {
  try {
    return { output: await ALL_TASKS.find((task) => task.name === name)!.run(input, thread) };
  } catch (error) {
    if (error instanceof InputError) return { inputError: { code: error.code, message: error.message } };
    throw error;
  }
}

function buffersIn(value: unknown): ArrayBuffer[] {
  if (value instanceof ArrayBuffer) return [value];
  if (ArrayBuffer.isView(value)) return [value.buffer as ArrayBuffer];
  const isRecord = typeof value === 'object' && value !== null && !Array.isArray(value);
  return isRecord ? Object.values(value).flatMap(buffersIn) : [];
}
