// Runs tasks on the main thread and on piscina workers. The main thread takes its share, so work begins at
// once and a small input is done before a worker could have started.
import { setImmediate } from 'node:timers/promises';
import type { Piscina } from 'piscina';
import { InputError } from '../model/errors.ts';
import { builtFile, requireDependency } from '../package.ts';
import { createKernel, kernelModule } from '../kernel/kernel.ts';
import type { Lane } from './lane.ts';
import type { TaskCall, TaskInput, TaskName, TaskOutput, TaskResult } from './tasks.ts';
import { runTask } from './tasks.ts';

export interface WorkerData {
  module: WebAssembly.Module;
  bytesRead: BigInt64Array;
}

interface Waiting {
  here: (lane: Lane) => Promise<void>;
  /** Absent for work that cannot leave the main thread. */
  elsewhere?: (workers: Piscina) => Promise<void>;
}

/** On less than this, a worker costs more to start than it saves. */
export const WORTH_THREADS_BYTES = 160 << 20;

/** Workers are given their next task only while the main thread pauses. */
const MS_BETWEEN_PAUSES = 2;

/** Kept between scans, since a fresh instance must fault its pages in again. */
let spareLaneKernel: Lane['kernel'] | undefined;

export class Pool {
  readonly threads: number;
  readonly #bytesRead = new BigInt64Array(new SharedArrayBuffer(8));
  readonly #onProgress?: (bytesRead: number) => void;
  readonly #waiting: Waiting[] = [];
  #lane?: Lane;
  #mainIsBusy = false;
  #workers?: Piscina;
  #idleWorkers = 0;
  #startedWorkers = 0;
  #closed = false;

  constructor(threads: number, onProgress?: (bytesRead: number) => void) {
    this.threads = threads;
    this.#onProgress = onProgress;
  }

  /** Runs a task on the first thread that is free. */
  async run<Name extends TaskName>(name: Name, input: TaskInput<Name>): Promise<TaskOutput<Name>> {
    const call: TaskCall = { name, input };
    const result = await new Promise<TaskResult>((resolve, reject) =>
      this.#enqueue({
        here: (lane) => runTask(call, lane).then(resolve, reject),
        elsewhere: (workers) =>
          workers.run(call).then(resolve, (error: unknown) => reject(workerFailure(error))),
      }),
    );
    if ('refusal' in result) throw new InputError(result.refusal.code, result.refusal.message);
    return result.output as TaskOutput<Name>;
  }

  /** Runs work that holds something which cannot be cloned, such as an open pipe. */
  runHere<Result>(work: (lane: Lane) => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) =>
      this.#enqueue({ here: (lane) => work(lane).then(resolve, reject) }),
    );
  }

  /** Abandons whatever has not finished. */
  async close(): Promise<void> {
    this.#closed = true;
    if (!this.#mainIsBusy) spareLaneKernel = this.#lane?.kernel ?? spareLaneKernel;
    await this.#workers?.destroy();
  }

  #enqueue(work: Waiting): void {
    this.#waiting.push(work);
    this.#dispatch();
  }

  #dispatch(): void {
    if (this.#closed) return;
    if (!this.#mainIsBusy && this.#waiting.length > 0) {
      this.#mainIsBusy = true;
      const work = this.#waiting.shift()!;
      // Not at once, since the caller may have more to queue.
      void Promise.resolve()
        .then(() => work.here((this.#lane ??= this.#mainLane())))
        .finally(() => {
          this.#mainIsBusy = false;
          this.#dispatch();
        });
    }
    for (const work of this.#waiting.filter(({ elsewhere }) => elsewhere).slice(0, this.#idleWorkers)) {
      this.#waiting.splice(this.#waiting.indexOf(work), 1);
      this.#idleWorkers--;
      this.#freeWorkerAfter(work.elsewhere!(this.#workers!));
    }
    if (this.#startedWorkers < this.threads - 1 && this.#waiting.some(({ elsewhere }) => elsewhere)) {
      // One that cannot be started leaves its share to the others.
      this.#addWorker().catch(() => {});
    }
  }

  async #addWorker(): Promise<void> {
    this.#startedWorkers++;
    // The main thread scans a little first, so that V8 optimises the kernel on a core that would be idle.
    await setImmediate();
    if (!this.#closed) this.#freeWorkerAfter((this.#workers ??= this.#createWorkers()).run(null));
  }

  #freeWorkerAfter(work: Promise<unknown>): void {
    const free = (): void => {
      this.#idleWorkers++;
      this.#dispatch();
    };
    work.then(free, free);
  }

  #createWorkers(): Piscina {
    const { Piscina } = requireDependency('piscina') as typeof import('piscina');
    const workerData: WorkerData = { module: kernelModule(), bytesRead: this.#bytesRead };
    const workers = new Piscina({
      filename: builtFile('worker.cjs'),
      workerData,
      minThreads: 0,
      maxThreads: this.threads - 1,
      idleTimeout: Infinity,
      recordTiming: false,
      // The caller's loaders would be started again in each worker.
      execArgv: [],
      atomics: 'disabled',
      // A worker makes little garbage, and by default would let 48 MB of it pile up.
      resourceLimits: { maxYoungGenerationSizeMb: 6 },
    });
    // A worker that dies between tasks is replaced, and one that dies in a task fails it.
    return workers.on('error', () => {}) as Piscina;
  }

  async #pause(): Promise<void> {
    this.#onProgress?.(Number(Atomics.load(this.#bytesRead, 0)));
    await setImmediate();
    if (this.#closed) throw new Error('The scan was abandoned.');
  }

  #mainLane(): Lane {
    const kernel = spareLaneKernel ?? createKernel();
    spareLaneKernel = undefined;
    let nextPause = 0;
    return {
      kernel,
      advance: (bytes) => {
        Atomics.add(this.#bytesRead, 0, BigInt(bytes));
        if (process.uptime() < nextPause) return undefined;
        nextPause = process.uptime() + MS_BETWEEN_PAUSES / 1000;
        return this.#pause();
      },
    };
  }
}

function workerFailure(error: unknown): InputError {
  const cause = error instanceof Error ? error.message : String(error);
  return new InputError(
    'worker-failed',
    `A worker thread failed (${cause}). Run again, with --threads 1 if it repeats.`,
  );
}
