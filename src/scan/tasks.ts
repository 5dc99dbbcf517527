// Everything that may run on any thread. Arguments and results must survive structured cloning.
import { InputError } from '../model/errors.ts';
import type { Lane } from './lane.ts';
import { snapshotTasks } from '../formats/rdb/index.ts';
import { readWholeFile } from './stream.ts';
import { scanRange } from './text/range.ts';

const TASKS = { scanRange, readWholeFile, ...snapshotTasks };

export type TaskName = keyof typeof TASKS;
export type TaskInput<Name extends TaskName> = Parameters<(typeof TASKS)[Name]>[0];
export type TaskOutput<Name extends TaskName> = Awaited<ReturnType<(typeof TASKS)[Name]>>;

export interface TaskCall {
  name: TaskName;
  input: unknown;
}

/** An error thrown in a worker loses its class and code, so a refusal travels as data. */
export type TaskResult = { output: unknown } | { refusal: { code: string; message: string } };

export async function runTask({ name, input }: TaskCall, lane: Lane): Promise<TaskResult> {
  try {
    return { output: await TASKS[name](input as never, lane) };
  } catch (error) {
    if (error instanceof InputError) return { refusal: { code: error.code, message: error.message } };
    throw error;
  }
}
