// Hands the user's filters, groups and prefix settings to the kernel, and refuses those that cannot apply.
import { InputError } from '../../model/errors.ts';
import type { Fact } from '../../model/key-facts.ts';
import { KEY_TYPES } from '../../model/key-facts.ts';
import { formatCount } from '../../model/quantities.ts';
import { EXPIRY_HORIZONS } from '../../profile/counts.ts';
import { OTHER_GROUP } from '../../profile/groups.ts';
import type { Scope } from '../../profile/scope.ts';
import { DEFAULT_DELIMITER, DEFAULT_DEPTH, SCOPE_FLAGS } from '../../profile/scope.ts';
import { TYPE_CODES } from '../codes.ts';
import {
  ANY,
  DROPPED_TAGS_CAPACITY,
  FILTER_CAPACITY,
  FilterField,
  GroupField,
  GROUPS_CAPACITY,
  MAX_NAME_BYTES,
  ScopeFault,
} from '../contract.ts';
import type { Kernel } from '../kernel.ts';
import type { Address } from '../wasm.ts';
import { SLOT_COUNT } from '../../model/slots.ts';

const GROUP_MARK = '(*)';

export function applyScope(kernel: Kernel, scope: Scope): void {
  const {
    dropTags = [],
    groups = [],
    prefixDelimiter = DEFAULT_DELIMITER,
    prefixDepth = DEFAULT_DEPTH,
  } = scope;
  if (Buffer.byteLength(prefixDelimiter) !== 1)
    throw badSetting('prefixDelimiter', 'takes one ASCII character');
  if (!(Number.isInteger(prefixDepth) && prefixDepth > 0))
    throw badSetting('prefixDepth', 'takes a whole number above 0');
  kernel.setPatternShape(prefixDelimiter.charCodeAt(0), prefixDepth);
  applyFilters(kernel, scope);
  const patterns = Buffer.concat([
    ...groups.map((pattern) => groupRecord(pattern)),
    groupRecord('*', OTHER_GROUP),
  ]);
  write(kernel, 'groups', patterns, kernel.GROUP_PATTERNS, GROUPS_CAPACITY);
  kernel.setDroppedTags(
    write(kernel, 'dropTags', withLengths(dropTags), kernel.DROPPED_TAGS, DROPPED_TAGS_CAPACITY),
  );
  new BigInt64Array(kernel.heap.buffer, kernel.EXPIRY_HORIZONS).set(EXPIRY_HORIZONS.map(BigInt));
}

function applyFilters(kernel: Kernel, scope: Scope): void {
  const { match, exclude, slots, databases, types, minSize, withoutTtl, expired, idle } = scope;
  if (types?.some((type) => !KEY_TYPES.includes(type)))
    throw badSetting('types', `takes ${KEY_TYPES.join(', ')}`);
  for (const setting of ['minSize', 'idle'] as const) {
    const amount = scope[setting] ?? 0;
    if (!(amount >= 0 && amount <= Number.MAX_SAFE_INTEGER))
      throw badSetting(setting, 'takes an amount from 0 up to 2^53');
  }
  if (slots) {
    const wanted = kernel.heap.subarray(kernel.FILTER_SLOTS, kernel.FILTER_SLOTS + SLOT_COUNT).fill(0);
    for (const [from, to] of slots) wanted.fill(1, from, to + 1);
  }
  if (databases) write(kernel, 'databases', words(databases), kernel.FILTER_DATABASES, FILTER_CAPACITY);
  const matchBytes =
    match && write(kernel, 'match', withLengths(match), kernel.FILTER_GLOBS, FILTER_CAPACITY);
  const excludeBytes =
    exclude &&
    write(kernel, 'exclude', withLengths(exclude), kernel.FILTER_GLOBS + (matchBytes ?? 0), FILTER_CAPACITY);

  const fields = new BigInt64Array(kernel.heap.buffer, kernel.FILTER_SETTINGS, FilterField.LENGTH);
  const set = (field: number, value = ANY): void => void (fields[field] = BigInt(Math.ceil(value)));
  set(FilterField.MatchBytes, matchBytes);
  set(FilterField.ExcludeBytes, excludeBytes);
  set(FilterField.BySlot, slots && 1);
  set(FilterField.DatabaseCount, databases?.length);
  set(
    FilterField.TypeBits,
    types?.reduce((bits, type) => bits | (1 << TYPE_CODES[type]), 0),
  );
  set(FilterField.LeastBytes, minSize);
  set(FilterField.WithoutTtl, withoutTtl && 1);
  set(FilterField.Expired, expired && Number(expired === 'only'));
  set(FilterField.IdleSeconds, idle);
  kernel.beginFilter();
}

/** A pattern without `(*)` is one group, which it names itself. */
function groupRecord(pattern: string, name = pattern): Buffer {
  // An escaped parenthesis or one in a set is no mark.
  const marks = [...pattern.matchAll(/\\.|\[(?:\\.|[^\]\\])*\]|\(\*\)/gs)].filter(
    ([text]) => text === GROUP_MARK,
  );
  if (pattern === '' || marks.length > 1)
    throw badSetting('groups', `takes a glob with at most one ${GROUP_MARK}, as in tenant:(*):*`);
  if (Buffer.byteLength(pattern) > MAX_NAME_BYTES) throw tooLong('groups', MAX_NAME_BYTES);
  const before = pattern.slice(0, marks[0]?.index);
  const glob = Buffer.from(
    marks[0] ? `${before}*${pattern.slice(before.length + GROUP_MARK.length)}` : pattern,
  );
  const fixedName = Buffer.from(marks[0] ? '' : name);
  const fields = Buffer.alloc(GroupField.SIZE);
  fields.writeUInt32LE(glob.length, GroupField.GlobLength);
  fields.writeUInt32LE(fixedName.length, GroupField.NameLength);
  fields.writeUInt32LE(Buffer.byteLength(before), GroupField.Capture);
  return Buffer.concat([fields, glob, fixedName]);
}

const FILTERED_FACTS = [
  ['databases', 'database', 'which database each key is in'],
  ['types', 'type', 'the type of each key'],
  ['minSize', 'bytes', 'the size of each key'],
  ['withoutTtl', 'expiry', 'which keys expire'],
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

/** The error for a `ScopeFault`, which shows only once the keys are read. */
export function scopeError(name: string, fault: number): InputError {
  return fault === ScopeFault.NoIdleTime
    ? new InputError(
        'filter-needs-fact',
        `${name} does not say how long each key has been idle, so --idle cannot apply. Only the RDB snapshot of a server with an LRU maxmemory-policy does.`,
      )
    : new InputError(
        'group-name-too-long',
        `${name}: --group names a group with over ${formatCount(MAX_NAME_BYTES)} bytes of a key, the limit. Check what follows (*) in the pattern.`,
      );
}

/** Returns the length. */
function write(
  kernel: Kernel,
  setting: keyof Scope,
  bytes: Uint8Array,
  address: Address,
  capacity: number,
): number {
  if (bytes.length > capacity) throw tooLong(setting, capacity);
  kernel.heap.set(bytes, address);
  return bytes.length;
}

function withLengths(texts: string[]): Buffer {
  return Buffer.concat(texts.flatMap((text) => [words([Buffer.byteLength(text)]), Buffer.from(text)]));
}

function words(numbers: number[]): Uint8Array {
  return new Uint8Array(Uint32Array.from(numbers).buffer);
}

function tooLong(setting: keyof Scope, capacity: number): InputError {
  return badSetting(setting, `is over ${formatCount(capacity)} bytes long, the limit`);
}

function badSetting(setting: keyof Scope, problem: string): InputError {
  return new InputError('bad-option', `${SCOPE_FLAGS[setting]} ${problem}.`);
}
