import { expect, it } from 'vitest';
import { layoutOf } from '../../src/servers/keyspace.ts';
import { chooseModel } from '../../src/servers/memory-models.ts';
import { compareVersions, hasFeature, parseServer, serverName } from '../../src/servers/version.ts';

it.each([
  ['7.4', 'Redis 7.4'],
  ['redis-8.8.1', 'Redis 8.8.1'],
  [' Valkey v9 ', 'Valkey 9'],
])('reads %j as %s', (text, name) => expect(serverName(parseServer(text))).toBe(name));

it.each(['', 'valkey', 'keydb-6.3', '7.x'])('refuses %j', (text) => {
  expect(() => parseServer(text)).toThrow('is not a server version');
});

it('orders versions by number, with a major number alone as its newest release', () => {
  const ordered = ['7.4.7', '9.0', '9.2', '9.10', '9', '10.0'];
  expect(ordered.toReversed().sort(compareVersions)).toEqual(ordered);
  expect([compareVersions('9.1.3', '9.1'), compareVersions('9', '9')]).toEqual([0, 0]);
});

it('takes valkey-9 for the newest 9.x in every table', () => {
  const [major, newest] = ['valkey-9', 'valkey-9.99'].map(parseServer);
  expect(layoutOf(major)).toBe(layoutOf(newest));
  expect(chooseModel(major)).toEqual(chooseModel(newest));
  expect(hasFeature(major, 'cliOvershoots')).toBe(true);
});

it.each([
  ['redis-7.2.9', 'slotMarkersInSnapshots', false],
  ['redis-7.4.0', 'slotMarkersInSnapshots', true],
  ['valkey-9.0', 'cliOvershoots', false],
  ['redis-10', 'cliOvershoots', false],
] as const)('says whether %s has %s', (server, feature, has) => {
  expect(hasFeature(parseServer(server), feature)).toBe(has);
});
