// Commands for keys of every type and encoding, with sizes on both sides of each limit. Each key has a slot to
// itself, so that the figures of a slot are those of one key.
import { seededRandom } from '../../../src/model/random.ts';
import { expectedSlot } from '../../support/oracle.ts';

const FAR_FUTURE = 4_102_444_800_000;

export function workload() {
  const random = seededRandom(1);
  const below = (limit) => Math.floor(random() * limit);
  /** As often from 1 to 10 as from 10 to 100. */
  const upTo = (limit) => Math.floor(limit ** random());
  const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const text = (length) => times(length, () => String.fromCharCode(97 + below(26))).join('');
  const item = (round, index) =>
    round % 3 === 0 ? `${upTo(1e12)}` : text(upTo(round % 2 ? 100 : 50)) + index;

  const slots = new Set();
  function newKey() {
    const key = text(upTo(300));
    if (slots.has(expectedSlot(key))) return newKey();
    slots.add(expectedSlot(key));
    return key;
  }

  /** A collection that once held a long item stays in its large encoding until it is loaded again. */
  const LONG = 'x'.repeat(99);
  const shrunk = (round, add, remove) => (round % 5 === 0 ? [add, remove] : []);

  const string = (key, round) => [
    ['SET', key, round % 8 ? text(upTo(round % 50 > 1 ? 300 : 70_000)) : `${upTo(1e18)}`],
  ];
  const list = (key, round) => [['RPUSH', key, ...times(upTo(1500), (index) => item(round, index))]];
  const set = (key, round) => [
    ['SADD', key, ...times(upTo(1500), (index) => item(round, index))],
    ...shrunk(round, ['SADD', key, LONG], ['SREM', key, LONG]),
  ];
  const zset = (key, round) => [
    [
      'ZADD',
      key,
      ...times(upTo(1500), (index) => [below(1e6) / 10 ** (round % 4), item(round, index)]).flat(),
    ],
    ...shrunk(round, ['ZADD', key, 1, LONG], ['ZREM', key, LONG]),
  ];
  function hash(key, round) {
    const fields = times(upTo(1500), (index) => text(upTo(40)) + index);
    const expiring = round % 4 === 1 ? fields.filter(() => random() < 0.3) : [];
    return [
      ['HSET', key, ...fields.flatMap((field, index) => [field, item(round, index)])],
      ...shrunk(round, ['HSET', key, LONG, 1], ['HDEL', key, LONG]),
      // Servers without field expiry refuse these, which leaves an ordinary hash.
      ...expiring.map((field) => ['HPEXPIREAT', key, FAR_FUTURE + below(1e9), 'FIELDS', 1, field]),
    ];
  }
  function stream(key, round) {
    let time = 1.7e12;
    const readers = (group) =>
      times(round % 4, () => [
        'XREADGROUP',
        'GROUP',
        group,
        text(8),
        'COUNT',
        upTo(100),
        'STREAMS',
        key,
        '>',
      ]);
    return [
      ...times(upTo(500), (index) => [
        'XADD',
        key,
        `${(time += upTo(1e4))}-${index}`,
        'field',
        text(upTo(100)),
      ]),
      ...times(round % 3, (index) => [
        ['XGROUP', 'CREATE', key, `g${index}`, 0],
        ...readers(`g${index}`),
      ]).flat(),
    ];
  }

  const keysOf = (count, make) =>
    times(count, (round) => {
      const key = newKey();
      return [...make(key, round), ...(random() < 0.3 ? [['PEXPIREAT', key, FAR_FUTURE]] : [])];
    }).flat();
  return [
    keysOf(2000, string),
    ...[list, set, zset, hash].map((make) => keysOf(200, make)),
    keysOf(100, stream),
  ].flat();
}
