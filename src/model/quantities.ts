// Sizes, lengths of time, shares and counts, as operators type and read them.
import { InputError } from './errors.ts';

const UNIT_LETTERS = 'kmgtp';

/** Follows redis.conf, where `1g` is 10^9 and `1gb` is 2^30, and also takes `1GiB`. */
export function parseSize(text: string): number {
  const match = /^(\d+(?:\.\d+)?)\s*(?:b|([kmgtp])(i?b|i)?)?$/.exec(text.trim().toLowerCase());
  if (!match) throw new InputError('bad-size', `"${text}" is not a size. Write it like 512mb, 8gb or 8GiB.`);
  const [, amount, letter, binary] = match;
  const power = letter ? UNIT_LETTERS.indexOf(letter) + 1 : 0;
  return Math.round(Number(amount) * (binary ? 1024 : 1000) ** power);
}

/** Reads `5%` as 0.05. The sign is required, since a bare 0.5 could mean either. */
export function parsePercent(text: string): number {
  const match = /^(\d+(?:\.\d+)?|\.\d+)\s*%$|^0$/.exec(text.trim());
  if (!match) throw new InputError('bad-percent', `"${text}" is not a percentage. Write it like 5% or 0.5%.`);
  return Number(match[1] ?? 0) / 100;
}

export const DAY_SECONDS = 86_400;
export const DAYS_IN_MONTH = 365.25 / 12;
const UNIT_SECONDS: [unit: RegExp, seconds: number][] = [
  [/^s(ec(ond)?s?)?$/, 1],
  [/^min(ute)?s?$/, 60],
  [/^h(ours?)?$/, 3600],
  [/^d(ays?)?$/, DAY_SECONDS],
  [/^w(eeks?)?$/, 7 * DAY_SECONDS],
  [/^mo(nths?)?$/, DAYS_IN_MONTH * DAY_SECONDS],
  [/^y(ears?)?$/, 365.25 * DAY_SECONDS],
];

/** Reads `90s`, `12h`, `30d`, `6 weeks` or `3mo` as seconds. `3m` is refused, since it could be minutes or months. */
export function parseDuration(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*([a-z]+)$/.exec(text.trim().toLowerCase()) ?? [];
  const seconds = UNIT_SECONDS.find(([pattern]) => pattern.test(unit))?.[1];
  if (seconds) return Number(amount) * seconds;
  throw new InputError(
    'bad-interval',
    `"${text}" is not a length of time. Write it like 10min, 12h, 30d, 6w or 3mo.`,
  );
}

// The HTML page embeds the source text of the next three functions, so they use nothing from outside their bodies.

export function formatBytes(bytes: number): string {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
  let amount = Math.abs(bytes);
  let unit = 0;
  for (; amount >= 999.5 && unit < units.length - 1; unit++) amount /= 1024;
  const digits = unit === 0 || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
  return `${bytes < 0 ? '-' : ''}${amount.toFixed(digits)} ${units[unit]}`;
}

export function formatCount(count: number): string {
  // Intl.NumberFormat would add its start-up time to every run.
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function formatPercent(fraction: number): string {
  return fraction > 0 && fraction < 0.0005 ? '<0.1%' : `${(fraction * 100).toFixed(1)}%`;
}

/** `1 key`, `2,000 keys`. */
export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${formatCount(count)} ${count === 1 ? singular : plural}`;
}
