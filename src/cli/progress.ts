const QUIET_START_MS = 500;
const REDRAW_MS = 100;
const CLEAR_LINE = '\r\x1b[K';

export type ShowProgress = (line: string) => void;

/** Runs `work` with one line of progress on the terminal, if there is one and the work takes long. */
export async function withProgress<Result>(work: (show: ShowProgress) => Promise<Result>): Promise<Result> {
  const { stderr } = process;
  if (!stderr.isTTY) return work(() => {});

  let nextDraw = performance.now() + QUIET_START_MS;
  let drawn = false;
  const clear = (): void => {
    if (drawn) stderr.write(CLEAR_LINE);
    process.off('SIGINT', interrupt);
  };
  // Dying of the signal itself lets a calling shell script stop too.
  const interrupt = (): void => {
    clear();
    process.kill(process.pid, 'SIGINT');
  };
  try {
    return await work((line) => {
      if (performance.now() < nextDraw) return;
      nextDraw = performance.now() + REDRAW_MS;
      if (!drawn && process.listenerCount('SIGINT') === 0) process.once('SIGINT', interrupt);
      drawn = true;
      stderr.write(CLEAR_LINE + line.slice(0, (stderr.columns || 80) - 1));
    });
  } finally {
    clear();
  }
}
