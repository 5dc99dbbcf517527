import { expect, it } from 'vitest';
import { plan } from '../../src/index.ts';
import { clusterOn, profileOf } from '../capacity/clusters.ts';

// Each primary holds more than the one before it.
const profile = profileOf((slot) => 1000 + slot);
const five = clusterOn(['a'], ['b'], ['c'], ['d'], ['e']);
const changed = (options, topology = five) =>
  plan(profile, topology, options)
    .nodes.filter(({ added, removed }) => added || removed)
    .map(({ address }) => address.split(':')[0]);
const zones = (...names) => five.primaries.map(({ id }, index) => ({ node: id, zone: names[index] }));

it.each([
  ['adds what is missing', { primaries: 7 }, ['new-1', 'new-2']],
  ['changes no node if the number is right', { primaries: 5 }, []],
  ['removes the lightest', { primaries: 3 }, ['a', 'b']],
  ['counts a node that is to be removed', { primaries: 3, remove: ['e:7005'] }, ['a', 'e']],
  ['replaces one that is to be removed', { primaries: 5, remove: ['e:7005'] }, ['e', 'new-1']],
  ['keeps a node with a pinned slot', { primaries: 4, pin: '7' }, ['b']],
  [
    'leaves no zone with half of the primaries',
    { primaries: 3, placement: zones('x', 'y', 'z', 'z', 'y') },
    ['b', 'c'],
  ],
  [
    'spreads them as well as two zones allow',
    { primaries: 4, placement: zones('x', 'x', 'y', 'y', 'y') },
    ['c'],
  ],
])('--primaries %s', (_, options, expected) => expect(changed(options)).toEqual(expected));

it('--primaries leaves no host with half of the primaries', () => {
  expect(changed({ primaries: 3 }, clusterOn(['a'], ['b'], ['c'], ['c']))).toEqual(['c']);
});

it.each([
  [{ primaries: 4, add: 1 }, /Give one of them/],
  [{ primaries: 1, pin: '0,16383' }, /pinned slot/],
])('%j is refused', (options, message) => expect(() => changed(options)).toThrow(message));
