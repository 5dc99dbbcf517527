import { workerData } from 'piscina';
import { createKernel } from './kernel.js';
import type { Lane } from './lane.js';
import type { WorkerData } from './pool.js';
import type { TaskCall, TaskResult } from './tasks.js';
import { runTask } from './tasks.js';

const { module, bytesRead } = workerData as WorkerData;

const lane: Lane = {
  kernel: createKernel(module),
  advance: (bytes) => void Atomics.add(bytesRead, 0, BigInt(bytes)),
};

/** A call without a task only tells the pool that a worker is ready. */
export default async function work(call: TaskCall | null): Promise<TaskResult | null> {
  return call && runTask(call, lane);
}
