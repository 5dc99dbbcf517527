// What a task sees of the thread that runs it, be that the main one or a worker.
import type { Kernel } from '../kernel/kernel.ts';

export interface Lane {
  /** This task's alone while it runs. */
  kernel: Kernel;
  /** Call after each read. It feeds the progress line and, on the main thread, lets other events through. */
  advance(bytes: number): Promise<void> | void;
}
