// Hands the user's filters and prefix settings to the kernel.
import { EXPIRY_HORIZONS } from '../../profile/counts.ts';
import { InputError } from '../../model/errors.ts';
import type { Fact } from '../../model/key-facts.ts';
import { KEY_TYPES } from '../../model/key-facts.ts';
import type { Scope } from '../../profile/profile.ts';
import type { Kernel } from '../kernel.ts';
import { TYPE_CODES } from '../codes.ts';
import { ANY, DROPPED_TAGS_CAPACITY, FILTER_CAPACITY } from '../contract.ts';

export const SCOPE_FLAGS: Record<keyof Scope, string> = {
  match: '--match',
  databases: '--db',
  types: '--type',
  expired: '--expired',
  asOf: '--as-of',
  dropTags: '--drop-tag',
  prefixDelimiter: '--prefix-delimiter',
  prefixDepth: '--prefix-depth',
};

/** The settings of a scan alone, each in one spelling, so that equal scopes compare equal. */
export function scopeOf(options: Scope): Scope {
  const distinct = <Item extends string | number>(items?: Item[]): Item[] | undefined =>
    items?.length ? [...new Set(items)].sort((a, b) => (a < b ? -1 : 1)) : undefined;
  const scope: Record<keyof Scope, unknown> = {
    match: options.match,
    databases: distinct(options.databases),
    types: distinct(options.types),
    expired: options.expired,
    asOf: options.asOf,
    dropTags: distinct(options.dropTags?.map((tag) => /^\{([^}]+)\}$/.exec(tag)?.[1] ?? tag)),
    prefixDelimiter: options.prefixDelimiter,
    prefixDepth: options.prefixDepth,
  };
  return Object.fromEntries(Object.entries(scope).filter(([, value]) => value !== undefined));
}

export function applyScope(kernel: Kernel, scope: Scope): void {
  const { match, databases, types, expired, dropTags = [], prefixDelimiter = ':', prefixDepth = 3 } = scope;
  const write = (bytes: Uint8Array, address: number, capacity: number, setting: keyof Scope): number => {
    if (bytes.length > capacity) throw badSetting(setting, `is over ${capacity} bytes long, the limit`);
    kernel.heap.set(bytes, address);
    return bytes.length;
  };
  if (Buffer.byteLength(prefixDelimiter) !== 1)
    throw badSetting('prefixDelimiter', 'takes one ASCII character');
  if (!(Number.isInteger(prefixDepth) && prefixDepth > 0))
    throw badSetting('prefixDepth', 'takes a whole number above 0');
  if (types?.some((type) => !KEY_TYPES.includes(type)))
    throw badSetting('types', `takes ${KEY_TYPES.join(', ')}`);

  kernel.setPatternShape(prefixDelimiter.charCodeAt(0), prefixDepth);
  kernel.setFilter(
    match === undefined ? ANY : write(Buffer.from(match), kernel.FILTER_GLOB, FILTER_CAPACITY, 'match'),
    databases ? write(words(databases), kernel.FILTER_DATABASES, FILTER_CAPACITY, 'databases') / 4 : ANY,
    types ? types.reduce((bits, type) => bits | (1 << TYPE_CODES[type]), 0) : ANY,
    expired ? Number(expired === 'only') : ANY,
  );
  const tags = Buffer.concat(dropTags.flatMap((tag) => [words([Buffer.byteLength(tag)]), Buffer.from(tag)]));
  kernel.setDroppedTags(write(tags, kernel.DROPPED_TAGS, DROPPED_TAGS_CAPACITY, 'dropTags'));
  new BigInt64Array(kernel.heap.buffer, kernel.EXPIRY_HORIZONS).set(EXPIRY_HORIZONS.map(BigInt));
}

const FILTERED_FACTS = [
  ['databases', 'database', 'which database each key is in'],
  ['types', 'type', 'the type of each key'],
  ['expired', 'expiry', 'when each key expires'],
] as const;

/** A filter on something that the input does not tell would silently let all keys through, or none. */
export function checkFilters(name: string, scope: Scope, facts: readonly Fact[], hasClock: boolean): void {
  for (const [setting, fact, what] of FILTERED_FACTS) {
    if (scope[setting] === undefined || facts.includes(fact)) continue;
    throw new InputError(
      'filter-needs-fact',
      `${name} does not say ${what}, so ${SCOPE_FLAGS[setting]} cannot apply. Leave it out, or use an RDB snapshot.`,
    );
  }
  if (scope.expired && !hasClock) {
    throw new InputError(
      'filter-needs-time',
      `${name} does not say when it was made, so --expired needs --as-of DATE.`,
    );
  }
}

function words(numbers: number[]): Uint8Array {
  return new Uint8Array(Uint32Array.from(numbers).buffer);
}

function badSetting(setting: keyof Scope, problem: string): InputError {
  return new InputError('bad-option', `${SCOPE_FLAGS[setting]} ${problem}.`);
}
