// How a scan is spread over threads. This folder knows no format: the formats bring their tasks to it.
//
// The Pool runs each Task (task.ts) on the main thread or on a piscina worker (worker.ts), and each thread
// has a kernel of its own. The main thread takes its share, so work begins at once and a small input is done
// before a worker could have started. ranges.ts cuts a large file into byte ranges, a task for each, and adds
// up their counts in order. Within a task, window.ts moves the input through the kernel's memory.
import { setImmediate } from 'node:timers/promises';
import type { Piscina } from 'piscina';
import { createKernel, type Kernel, kernelModule } from '../kernel/kernel.ts';
import { InputError, type Warning } from '../model/errors.ts';
import { builtFile, requireDependency } from '../package.ts';
import type { Task, TaskCall, Thread, WorkerData, WorkerReply } from './task.ts';

interface QueuedWork {
  runOnMain: (thread: Thread) => Promise<void>;
  /** Absent for work that cannot leave the main thread. */
  runOnWorker?: (workers: Piscina) => Promise<void>;
  reject: (error: Error) => void;
}

/** On less than this, a worker costs more to start than it saves. */
export const WORTH_THREADS_BYTES = 160 << 20;

/** Workers are given their next task only while the main thread pauses. */
const MS_BETWEEN_PAUSES = 2;

const ABANDONED = 'The scan was abandoned.';

/** Kept between scans, since a fresh instance must fault its pages in again. */
let spareKernel: Kernel | undefined;

export class Pool {
  readonly threads: number;
  /** A worker that cannot start leaves its share to the other threads, and its error here. */
  readonly warnings: Warning[] = [];
  readonly #bytesRead = new BigInt64Array(new SharedArrayBuffer(8));
  readonly #onProgress?: (bytesRead: number) => void;
  readonly #queue: QueuedWork[] = [];
  #mainThread?: Thread;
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
  run<Input, Output>(task: Task<Input, Output>, input: Input): Promise<Output> {
    const { promise, resolve, reject } = Promise.withResolvers<Output>();
    const receive = (reply: WorkerReply): void =>
      'output' in reply
        ? resolve(reply.output as Output)
        : reject(new InputError(reply.inputError.code, reply.inputError.message));
    const fail = (error: Error): void =>
      reject(
        new InputError(
          'worker-failed',
          `A worker thread failed (${error.message}). Run again, with --threads 1 if it repeats.`,
        ),
      );
    this.#enqueue({
      runOnMain: (thread) => task.run(input, thread).then(resolve, reject),
      runOnWorker: (workers) =>
        workers.run({ name: task.name, input } satisfies TaskCall).then(receive, fail),
      reject,
    });
    return promise;
  }

  /** Runs work that holds something which cannot be cloned, such as an open pipe. */
  runOnMain<Result>(work: (thread: Thread) => Promise<Result>): Promise<Result> {
    const { promise, resolve, reject } = Promise.withResolvers<Result>();
    this.#enqueue({ runOnMain: (thread) => work(thread).then(resolve, reject), reject });
    return promise;
  }

  /** Fails whatever has not finished, so that those who wait for it can release what they hold. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#dispatch();
    if (!this.#mainIsBusy) spareKernel = this.#mainThread?.kernel ?? spareKernel;
    await this.#workers?.destroy();
  }

  #enqueue(work: QueuedWork): void {
    this.#queue.push(work);
    this.#dispatch();
  }

  #dispatch(): void {
    if (this.#closed) return this.#queue.splice(0).forEach(({ reject }) => reject(new Error(ABANDONED)));
    if (!this.#mainIsBusy && this.#queue.length > 0) {
      this.#mainIsBusy = true;
      const work = this.#queue.shift()!;
      // Not at once, since the caller may have more to queue.
      void Promise.resolve()
        .then(() => work.runOnMain((this.#mainThread ??= this.#createMainThread())))
        .finally(() => {
          this.#mainIsBusy = false;
          this.#dispatch();
        });
    }
    for (const work of this.#queue.filter(({ runOnWorker }) => runOnWorker).slice(0, this.#idleWorkers)) {
      this.#queue.splice(this.#queue.indexOf(work), 1);
      this.#idleWorkers--;
      void work.runOnWorker!(this.#workers!).then(() => this.#freeWorker());
    }
    if (this.#startedWorkers < this.threads - 1 && this.#queue.some(({ runOnWorker }) => runOnWorker)) {
      this.#addWorker().catch((error: Error) => {
        const message = `A worker thread could not start (${error.message}), so the scan ran on fewer threads.`;
        if (!this.#closed) this.warnings[0] ??= { code: 'worker-failed', message };
      });
    }
  }

  async #addWorker(): Promise<void> {
    this.#startedWorkers++;
    // The main thread scans a little first, so that V8 optimises the kernel on a core that would be idle.
    await setImmediate();
    if (this.#closed) return;
    await (this.#workers ??= this.#createWorkers()).run(null);
    this.#freeWorker();
  }

  #freeWorker(): void {
    this.#idleWorkers++;
    this.#dispatch();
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
      // V8 lets the less garbage pile up, the lower its limits are.
      resourceLimits: { maxYoungGenerationSizeMb: 6, maxOldGenerationSizeMb: 256 },
    });
    // A worker that dies between tasks is replaced, and one that dies in a task fails it.
    return workers.on('error', () => {}) as Piscina;
  }

  async #pause(): Promise<void> {
    this.#onProgress?.(Number(Atomics.load(this.#bytesRead, 0)));
    await setImmediate();
    if (this.#closed) throw new Error(ABANDONED);
  }

  #createMainThread(): Thread {
    const kernel = spareKernel ?? createKernel();
    spareKernel = undefined;
    let nextPause = 0;
    return {
      kernel,
      afterRead: (bytes) => {
        Atomics.add(this.#bytesRead, 0, BigInt(bytes));
        if (process.uptime() < nextPause) return undefined;
        nextPause = process.uptime() + MS_BETWEEN_PAUSES / 1000;
        return this.#pause();
      },
    };
  }
}

/** Starts work on up to `ahead` items at once, and yields the results in the items' order. */
export async function* inOrder<Item, Result>(
  items: readonly Item[],
  ahead: number,
  start: (item: Item, index: number) => Promise<Result>,
): AsyncGenerator<[result: Result, index: number]> {
  const running: Promise<Result>[] = [];
  for (let index = 0, started = 0; index < items.length; index++) {
    for (; started < Math.min(index + ahead, items.length); started++) {
      const work = start(items[started], started);
      // A failure is thrown when its turn comes, so that the first in the input is the one reported.
      work.catch(() => {});
      running.push(work);
    }
    yield [await running.shift()!, index];
  }
}
