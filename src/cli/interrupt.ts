import { discardDrafts } from '../io/draft.ts';

/** For a command whose unfinished output may be large. The process still dies of the signal. */
export function discardDraftsOnSignal(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(signal, () => {
      discardDrafts();
      process.kill(process.pid, signal);
    });
  }
}
