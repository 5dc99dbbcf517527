// Which keys a scan counts, and how it groups them.
import { InputError } from '../model/errors.ts';
import type { KeyType } from '../model/key-facts.ts';
import type { SlotRange } from '../model/slots.ts';
import { SLOT_COUNT, slotsIn, toRanges } from '../model/slots.ts';

/** A key is counted if it passes all of these. */
export interface Filters {
  /** Redis globs, of which it must match one. */
  match?: string[];
  /** Redis globs, of which it must match none. */
  exclude?: string[];
  slots?: SlotRange[];
  databases?: number[];
  types?: KeyType[];
  /** In bytes. */
  minSize?: number;
  withoutTtl?: true;
  expired?: 'only' | 'exclude';
  /** The least time since it was last used, in seconds. */
  idle?: number;
}

/** Profiles merge only if these are equal. */
export interface Scope extends Filters {
  /** Unix milliseconds to judge expiry against, in place of each snapshot's own time. */
  asOf?: number;
  /** Hash tags, without braces, for the what-if in `Counts.withoutTags`. */
  dropTags?: string[];
  /** Globs in which `(*)` marks the part of a key that names its group. The first that matches wins. */
  groups?: string[];
  /** The byte that ends a segment of a prefix; `:` by default. */
  prefixDelimiter?: string;
  /** Segments in a prefix; 5 by default. */
  prefixDepth?: number;
}

/** A scope as a caller may write it. */
export interface ScopeOptions extends Omit<Scope, 'match' | 'exclude' | 'withoutTtl'> {
  match?: string | string[];
  exclude?: string | string[];
  withoutTtl?: boolean;
}

export const DEFAULT_DELIMITER = ':';
export const DEFAULT_DEPTH = 5;
/** The default depth of `Counts.sampledPrefixes`. */
export const SAMPLED_DEPTH = 3;

const FILTER_FLAGS: Record<keyof Filters, string> = {
  match: '--match',
  exclude: '--exclude',
  slots: '--slot',
  databases: '--db',
  types: '--type',
  minSize: '--min-size',
  withoutTtl: '--without-ttl',
  expired: '--expired',
  idle: '--idle',
};

export const SCOPE_FLAGS: Record<keyof Scope, string> = {
  ...FILTER_FLAGS,
  slots: '--slot or --owner',
  asOf: '--as-of',
  dropTags: '--drop-tag',
  groups: '--group',
  prefixDelimiter: '--prefix-delimiter',
  prefixDepth: '--prefix-depth',
};

/** The settings of a scan alone, each in one spelling, so that equal scopes compare equal. */
export function scopeOf(options: ScopeOptions): Scope {
  const distinct = <Item extends string | number>(items: Item[] = []): Item[] | undefined =>
    items.length > 0 ? [...new Set(items)].sort((a, b) => (a < b ? -1 : 1)) : undefined;
  const scope: Record<keyof Scope, unknown> = {
    match: distinct([options.match ?? []].flat()),
    exclude: distinct([options.exclude ?? []].flat()),
    slots: options.slots && normalRanges(options.slots),
    databases: distinct(options.databases),
    types: distinct(options.types),
    minSize: options.minSize,
    withoutTtl: options.withoutTtl || undefined,
    expired: options.expired,
    idle: options.idle,
    asOf: options.asOf,
    dropTags: distinct(options.dropTags?.map((tag) => /^\{([^}]+)\}$/.exec(tag)?.[1] ?? tag)),
    groups: options.groups?.length ? options.groups : undefined,
    prefixDelimiter: options.prefixDelimiter,
    prefixDepth: options.prefixDepth,
  };
  return Object.fromEntries(Object.entries(scope).filter(([, value]) => value !== undefined));
}

function normalRanges(ranges: SlotRange[]): SlotRange[] {
  if (
    ranges.every(
      ([from, to]) =>
        Number.isInteger(from) && Number.isInteger(to) && from >= 0 && from <= to && to < SLOT_COUNT,
    )
  ) {
    return toRanges(slotsIn(ranges));
  }
  throw new InputError('bad-option', `--slot takes slots from 0 to ${SLOT_COUNT - 1}, as in 0-99,5000.`);
}

/** Those that are set, always in the same order. */
export function filtersOf(scope: Scope): Filters {
  const names = Object.keys(FILTER_FLAGS) as (keyof Filters)[];
  return Object.fromEntries(
    names.filter((name) => scope[name] !== undefined).map((name) => [name, scope[name]]),
  );
}

/** Whether a filter may have kept keys out, so that the profile is not the whole data set. */
export function isFiltered(scope: Scope): boolean {
  return Object.keys(filtersOf(scope)).length > 0;
}

/** Whether two scans took the same keys and cut them into prefixes alike, so that they can be compared. */
export function sameKeys(a: Scope, b: Scope): boolean {
  const settings = (scope: Scope): string =>
    JSON.stringify([
      filtersOf(scope),
      scope.prefixDelimiter ?? DEFAULT_DELIMITER,
      scope.prefixDepth ?? DEFAULT_DEPTH,
    ]);
  return settings(a) === settings(b);
}
