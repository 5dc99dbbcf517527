import { move, transferableSymbol, valueSymbol, workerData } from 'piscina';
import { createKernel } from '../kernel/kernel.ts';
import type { Lane } from './lane.ts';
import type { WorkerData } from './pool.ts';
import type { TaskCall } from './tasks.ts';
import { runTask } from './tasks.ts';

const { module, bytesRead } = workerData as WorkerData;

const lane: Lane = {
  kernel: createKernel(module),
  advance: (bytes) => void Atomics.add(bytesRead, 0, BigInt(bytes)),
};

/** A call without a task only tells the pool that a worker is ready. */
export default async function work(call: TaskCall | null): Promise<unknown> {
  if (!call) return null;
  const result = await runTask(call, lane);
  // Copies left behind would wait long for the collector, and show in the peak memory.
  return move({ [valueSymbol]: result, [transferableSymbol]: [...new Set(buffersIn(result))] });
}

function buffersIn(value: unknown): ArrayBuffer[] {
  if (value instanceof ArrayBuffer) return [value];
  if (ArrayBuffer.isView(value)) return [value.buffer as ArrayBuffer];
  const isRecord = typeof value === 'object' && value !== null && !Array.isArray(value);
  return isRecord ? Object.values(value).flatMap(buffersIn) : [];
}
