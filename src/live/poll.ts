import { setTimeout as sleep } from 'node:timers/promises';

const LONGEST_PAUSE_MS = 100;

/** Asks until the answer is yes, or gives false once `patienceMs` have passed. */
export async function pollUntil(holds: () => Promise<boolean>, patienceMs: number): Promise<boolean> {
  const deadline = performance.now() + patienceMs;
  for (let pause = 2; !(await holds()); pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    if (performance.now() >= deadline) return false;
    await sleep(pause);
  }
  return true;
}
