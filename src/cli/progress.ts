import { tell } from './messages.ts';

const QUIET_START_MS = 500;
const REDRAW_MS = 100;
const LOG_EVERY_MS = 5000;
const CLEAR_LINE = '\r\x1b[K';

export type ShowProgress = (line: string) => void;

/** Runs `work` with one line of progress on the terminal, if there is one and the work takes long. */
export async function withProgress<Result>(work: (show: ShowProgress) => Promise<Result>): Promise<Result> {
  const { stderr } = process;
  if (!stderr.isTTY) return work(() => {});

  let nextDraw = performance.now() + QUIET_START_MS;
  let drawn = false;
  // No handler clears the line on Ctrl-C. A pipe's writer dies of it too, and its end could be seen first.
  try {
    return await work((line) => {
      if (performance.now() < nextDraw) return;
      nextDraw = performance.now() + REDRAW_MS;
      drawn = true;
      stderr.write(CLEAR_LINE + line.slice(0, (stderr.columns || 80) - 1));
    });
  } finally {
    if (drawn) stderr.write(CLEAR_LINE);
  }
}

/** For work that is watched through a log too: off a terminal, the latest line is printed every few seconds. */
export async function withLoggedProgress<Result>(
  work: (show: ShowProgress) => Promise<Result>,
): Promise<Result> {
  if (process.stderr.isTTY) return withProgress(work);
  let latest = '';
  using _timer = setInterval(() => tell(latest), LOG_EVERY_MS);
  return await work((line) => (latest = line));
}

export function tellAboveProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
  tell(text);
}
