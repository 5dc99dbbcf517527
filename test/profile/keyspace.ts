// A multi-tenant keyspace, in which each key knows the prefix that a person would put it under.
import { seededRandom } from '../../src/model/random.ts';
import { expectedSlot } from '../support/oracle.ts';

export function randomTools(seed) {
  const random = seededRandom(seed);
  const below = (limit) => Math.floor(random() * limit);
  const pick = (items) => items[below(items.length)];
  const text = (alphabet, length) => Array.from({ length }, () => pick(alphabet)).join('');
  const bytes = (length) => Buffer.from(Array.from({ length }, () => below(256)));
  const word = () =>
    text('bcdfghklmnprstvz', 1) +
    text('aeiou', 1) +
    text('ghklmnprst', 1) +
    text('aeioulmnrst', 2 + below(4));
  const shuffled = (items) =>
    items
      .map((item) => [random(), item])
      .sort((a, b) => a[0] - b[0])
      .map(([, item]) => item);
  return { random, below, pick, text, bytes, word, shuffled };
}

export function tenantKeyspace(seed, count, tenantCount = 3000) {
  const { random, below, pick, text, bytes, word } = randomTools(seed);
  const hex = (length) => text('0123456789abcdef', length);
  const tenants = [
    ...new Set(
      Array.from({ length: tenantCount }, () => word() + pick(['', '', '', '-inc', `-${word()}`, '24'])),
    ),
  ];
  const tenant = () => tenants[Math.floor(tenants.length * random() ** 3)];
  const families = [
    ['sess:*', 'string', 1, () => `sess:${bytes(16).toString('base64')}`],
    ['token:*:scopes', 'set', 0.5, () => `token:${bytes(18).toString('base64url')}:scopes`],
    ['bull:{emails}:*', 'hash', 0, (id) => `bull:{emails}:${id}`],
    ['bull:{reports}:*', 'hash', 0.2, (id) => `bull:{reports}:${id}`],
    ['order:*', 'hash', 0, () => `order:${[8, 4, 4, 4, 12].map(hex).join('-')}`],
    ['login:*:tries', 'string', 1, (id) => `login:${word()}.${word()}${id}@${word()}.org:tries`],
    ['tenant:*:invoice:*', 'string', 0, (id) => `tenant:${tenant()}:invoice:${id}`],
    ['tenant:*:user:*:cart', 'list', 0.7, (id) => `tenant:${tenant()}:user:${id}:cart`],
    ['{*}:feed:*', 'zset', 0, (id) => `{${tenant()}}:feed:${id}`],
    ['profile:*', 'hash', 0, () => `profile:${word()}${word()}${word()}`],
  ];
  return Array.from({ length: count }, (_, id) => {
    const [prefix, type, expiring, make] = pick(families);
    return { key: make(id), prefix, type, bytes: 50 + below(500), expires: random() < expiring };
  });
}

export function loadOf(rows) {
  return { keys: rows.length, bytes: rows.reduce((total, { bytes }) => total + bytes, 0) };
}

/** What `analyze` should say of each set of rows with one name, by a plain count. */
export function plainCount(rows, nameOf, { primaries }) {
  const ownerOf = ({ key }) => {
    const slot = expectedSlot(key);
    return primaries.find(({ slots }) => slots.some(([from, to]) => from <= slot && slot <= to));
  };
  const describe = (named) => {
    const byOwner = Map.groupBy(named, ownerOf);
    return {
      ...loadOf(named),
      withoutTtl: loadOf(named.filter(({ expires }) => !expires)),
      byType: [...Map.groupBy(named, ({ type }) => type)]
        .map(([type, typed]) => ({ type, ...loadOf(typed) }))
        .sort((a, b) => (a.type < b.type ? -1 : 1)),
      nodes: primaries
        .filter((primary) => byOwner.has(primary))
        .map((primary) => ({ id: primary.id, ...loadOf(byOwner.get(primary)) })),
    };
  };
  return new Map([...Map.groupBy(rows, nameOf)].map(([name, named]) => [name, describe(named)]));
}

/** The rows of a result, in the form of `plainCount`. */
export function reported(rows) {
  return new Map(
    rows.map(({ prefix, name, keys, bytes, withoutTtl, byType, nodes }) => [
      prefix ?? name,
      { keys, bytes, withoutTtl, byType: byType.toSorted((a, b) => (a.type < b.type ? -1 : 1)), nodes },
    ]),
  );
}

export function toCsv(rows) {
  const line = ({ key, type, bytes, expires }) =>
    `${key},${type},${bytes},${expires ? '2031-01-01T00:00:00' : ''}\n`;
  return `key,type,size_in_bytes,expiry\n${rows.map(line).join('')}`;
}
