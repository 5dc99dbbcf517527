// When a profile's keys were read, and how long before another's.
import { InputError } from '../model/errors.ts';
import type { Profile } from '../profile/profile.ts';

export const DAYS_IN_MONTH = 365.25 / 12;
const DAY_MS = 86_400_000;
const UNIT_DAYS: Record<string, number> = { h: 1 / 24, d: 1, w: 7, mo: DAYS_IN_MONTH, y: 365.25 };
/** Any closer, and a month's growth would be the ups and downs of an hour, compounded. */
export const LEAST_DAYS = 1 / 24;

/** Reads `12h`, `30d`, `6 weeks` or `3mo` as days. */
export function parseInterval(text: string): number {
  const match = /^(\d+(?:\.\d+)?)\s*(h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?|mo(?:nths?)?|y(?:ears?)?)$/.exec(
    text.trim().toLowerCase(),
  );
  if (!match)
    throw new InputError('bad-interval', `"${text}" is not a length of time. Write it like 30d, 6w or 3mo.`);
  return Number(match[1]) * UNIT_DAYS[match[2].startsWith('mo') ? 'mo' : match[2][0]];
}

/** The mean over the sources, in Unix milliseconds, if each has a time. */
export function takenAt({ sources }: Profile): number | undefined {
  const mean = sources.reduce((sum, source) => sum + (source.takenAt ?? NaN), 0) / sources.length;
  return Number.isNaN(mean) ? undefined : mean;
}

export function daysBetween(older: Profile, newer: Profile): number {
  const refuse = (message: string): never => {
    throw new InputError('no-interval', message);
  };
  const [then, now] = [takenAt(older), takenAt(newer)];
  if (then === undefined || now === undefined) {
    const undated = then === undefined ? 'older' : 'newer';
    return refuse(
      `The ${undated} input does not say when it was taken. Give the time between the two, as in --interval 30d.`,
    );
  }
  const days = (now - then) / DAY_MS;
  if (days < 0) refuse('The input given to --since is the newer of the two. Swap them.');
  if (days < LEAST_DAYS) {
    refuse(
      'The two inputs were taken less than an hour apart, too close to measure growth. Give an older one, or the true time between them with --interval.',
    );
  }
  return days;
}
