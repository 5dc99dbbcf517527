// One of each record that the fixtures lack, with the type and elements that it was made to have.
import {
  aux,
  bytes,
  compressed,
  integer,
  length,
  listpack,
  littleEndian,
  record,
  snapshot,
  string,
  ziplist,
  zipmap,
} from './build.ts';

const TIME = littleEndian(4_102_444_800_000, 8);
const small = (count) => Array(count).fill(bytes(1, 1));
const zipped = (count) => Array(count).fill(bytes(0, 0xf2));
const moduleItems = [1, length(2 ** 50), 2, 7, 3, 'four', 4, 'eight by', 5, string('text'), 0];

const FORMS = [
  ['list', 3, 1, [3, string('a'), integer(7, 1), compressed('b'.repeat(300))]],
  ['zset', 4, 3, [4, string('a'), string('1.5'), string('b'), 253, string('c'), 254, string('d'), 255]],
  [
    'hash',
    2,
    9,
    string(
      zipmap([
        ['a', 'b'],
        ['c', 'd'.repeat(300)],
      ]),
    ),
  ],
  [
    'hash',
    300,
    9,
    compressed(zipmap(Array.from({ length: 300 }, (_, index) => [`f${index}`, 'v'.repeat(index)]))),
  ],
  ['list', 5, 10, compressed(ziplist(zipped(5)), 2)],
  ['list', 7, 14, [2, string(ziplist(zipped(3))), string(ziplist(zipped(4)))]],
  ['list', 4, 18, [2, 1, string('plain'), 2, string(listpack(small(3)))]],
  ['hash', 2, 22, [2, 0, string('a'), string('b'), length(2 ** 42), string('c'), string('d')]],
  ['hash', 2, 23, string(listpack(small(6)))],
  ['hash', 1, 24, [TIME, 1, 1, string('a'), string('b'.repeat(100))]],
  ['stream', 9, 19, [0, 9, Array(7).fill(0), 1, string('group'), 0, 0, 0, 0, 1, string('reader'), TIME, 0]],
  ['stream', 8, 26, [0, 8, Array(7).fill(0), 0, 1, 1, 1, string('producer'), 1, string('id'), 1, 1, 1, 0]],
  ['array', 4, 28, [4, 1, 3, 0, 0, string('a long text'), 1, 1, TIME, 2, 2, TIME, 9, 3, string('a')]],
  ['module', 0, 7, [length(2 ** 60), moduleItems]],
];

export const FORM_FACTS = Object.fromEntries(
  FORMS.map(([type, elements, , value], index) => [
    `form:${index}`,
    { type, elements, serializedBytes: bytes(value).length },
  ]),
);

export const ALL_FORMS = snapshot(
  'REDIS0014',
  aux('redis-ver', '8.8.0'),
  [245, compressed('f'.repeat(500))],
  [247, length(2 ** 60), moduleItems],
  [254, 0, 251, 9, 0, 244, length(1000), 1, 0],
  [253, littleEndian(2_000_000_000, 4), 107, length(70_000), 243, 2, 'meta', moduleItems, 'more', 0],
  FORMS.map(([, , type, value], index) => record(type, `form:${index}`, value)),
);
