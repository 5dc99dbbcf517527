// Work that can run on any thread, and what it sees of that thread.
import type { Kernel } from '../kernel/kernel.ts';

export interface Thread {
  /** This task's alone while it runs. */
  kernel: Kernel;
  /** Call after each read. It feeds the progress line and, on the main thread, lets other events through. */
  afterRead(bytes: number): Promise<void> | void;
}

/** Its input and output must survive structured cloning. A worker finds it by its name. */
export interface Task<Input = unknown, Output = unknown> {
  name: string;
  run(input: Input, thread: Thread): Promise<Output>;
}

export interface TaskCall {
  name: string;
  input: unknown;
}

/** An error thrown in a worker loses its class and code, so an InputError travels as data. */
export type WorkerReply = { output: unknown } | { inputError: { code: string; message: string } };

export interface WorkerData {
  module: WebAssembly.Module;
  /** One counter, to which every thread adds. */
  bytesRead: BigInt64Array;
}
