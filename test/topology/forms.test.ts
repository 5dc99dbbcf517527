// The captures come from real servers; expected.json holds what those servers said over the protocol.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { formatTopology, parseTopology, readTopology } from '../../src/index.ts';
import { uncoveredSlots } from '../../src/topology/topology.ts';
import { fixture, scratchFolder } from '../support/cli.ts';

const { write } = scratchFolder();
const capture = (name) => readFileSync(fixture(`topology/${name}`), 'utf8');
const expected = JSON.parse(capture('expected.json'));
const byId = (a, b) => (a.id < b.id ? -1 : 1);
const NODES = capture('valkey-9.1.healthy.nodes.txt');

function summary(topology) {
  const primaries = topology.primaries.map(({ id, address, slots, replicas }) => ({
    id,
    address,
    slots,
    replicas: replicas.map((replica) => replica.id).sort(),
  }));
  return {
    primaries: primaries.sort(byId),
    uncovered: uncoveredSlots(topology),
    migrating: topology.migrating,
  };
}

describe.each(Object.keys(expected))('%s', (name) => {
  const text = capture(name);
  const topology = parseTopology(text);

  test('gives what the server said', () => {
    expect(summary(topology)).toEqual({
      ...expected[name],
      primaries: expected[name].primaries.toSorted(byId),
    });
  });

  test('is the same when pasted, indented, spaced out or saved on Windows', () => {
    const pasted = [
      `ops@db1:~$ redis-cli -a secret cluster nodes\nWarning: Using a password with '-a' or '-u' option on the command line interface may not be safe.\n${text}ops@db1:~$ `,
      `[root@db1 ~]# redis-cli\n10.0.0.1:6379> auth secret\nOK\n10.0.0.1:6379> CLUSTER SHARDS\n${text}(0.61s)\n10.0.0.1:6379> exit\n[root@db1 ~]#`,
      `PS C:\\Users\\Ops Team> .\\save.ps1\n${text}PS C:\\Users\\Ops Team>`,
      `\`\`\`\n# production\n${text.replace(/^/gm, '    ')}\`\`\``,
      `\ufeff${text.replaceAll('\n', ' \r\n\r\n')}`,
      text.trimEnd(),
    ];
    for (const variant of pasted) expect(parseTopology(variant)).toEqual(topology);
  });

  test('survives being written and read back', () => {
    expect(parseTopology(formatTopology(topology))).toEqual(topology);
  });
});

test('keeps the order of the lines and whose view it is', () => {
  const { primaries, myself } = parseTopology(capture('valkey-9.1.migrating-from-replica.nodes.txt'));
  expect(primaries.map(({ address }) => address.slice(-4))).toEqual(['7140', '7142', '7141']);
  expect(myself).toBe('0c1b5eebf8c95377e084ddac4b537904c3ced773');
  expect(parseTopology(capture('redis-6.2.ipv6.check.txt')).myself).toBe(
    '7431451bda925ffe88154f4db345e14897926c63',
  );
});

test.each([
  ['valkey-9.1.noaddr-handshake.nodes.txt', ['127.0.0.1:7146', ':0']],
  ['redis-7.2.noaddr-handshake.shards-raw.txt', ['127.0.0.1:7116', ':0']],
])('%s marks the failed primaries', (name, addresses) => {
  const failed = parseTopology(capture(name)).primaries.filter((primary) => primary.failed);
  expect(failed.map(({ address }) => address)).toEqual(addresses);
});

test.each(['valkey-9.1.hostnames.nodes.conf', 'valkey-9.1.hostnames-preferred.slots-raw.txt'])(
  '%s gives hostnames',
  (name) => {
    const hostnames = new Map(
      parseTopology(capture(name)).primaries.map((node) => [node.address, node.hostname]),
    );
    expect(hostnames.get('127.0.0.1:7142')).toBe('cache-2.example.test');
    expect(hostnames.get('127.0.0.1:7146')).toBeUndefined();
  },
);

test("a backup's nodes.json agrees with CLUSTER NODES", () => {
  expect(summary(parseTopology(capture('redis-8.8.backup.nodes.json')))).toEqual(
    summary(parseTopology(capture('redis-8.8.backup.nodes.txt'))),
  );
});

test('JSON may be indented, with its members in any order', () => {
  const text = capture('valkey-9.1.healthy.shards-resp3.json');
  const sorted = (_, value) =>
    value.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  expect(parseTopology(JSON.stringify(JSON.parse(text), sorted, 2))).toEqual(parseTopology(text));
});

test('CLUSTER NODES may be one quoted string', () => {
  expect(parseTopology(JSON.stringify(NODES))).toEqual(parseTopology(NODES));
});

test('a node that only speaks TLS has its TLS port', () => {
  const text = 'a 10.0.0.1:0@16379,,tls-port=6379 myself,master - 0 0 1 connected 0-16383';
  expect(parseTopology(text).primaries[0].address).toBe('10.0.0.1:6379');
});

test('an open slot is kept when only one end of it is known', () => {
  const text = capture('valkey-9.1.migrating.check.txt').replace(/.*importing state 3443.*\n/g, '');
  const topology = parseTopology(text);
  expect(topology.migrating[0]).toEqual({
    slot: 3443,
    from: 'f795fd8c993739f2db2f7a407aebff013d3b046e',
    to: '?',
  });
  expect(parseTopology(formatTopology(topology))).toEqual(topology);
});

test('a check goes on past a node that it cannot reach', () => {
  const text = capture('redis-8.8.uncovered.check.txt');
  const refused = 'Could not connect to Redis at 127.0.0.1:7136: Connection refused\n';
  expect(parseTopology(refused + text)).toEqual(parseTopology(text));
});

test.each([
  'a 0-5460,6000\nb 5461-5999,6001-16383\nc\n',
  '# planned\na: 6000, 0 - 5460  # the old one\n\nb\t5461–5999 6001-16383\nc -',
  'a,"0-5460,6000"\nb;5461-5999;6001-16383\nc,',
])('the typed form %j', (text) => {
  const topology = parseTopology(text);
  expect(topology.primaries.map(({ id, address, slots }) => `${id} ${address} ${slots.join(' ')}`)).toEqual([
    'a a 0,5460 6000,6000',
    'b b 5461,5999 6001,16383',
    'c c ',
  ]);
  expect(parseTopology(formatTopology(topology))).toEqual(topology);
});

test('a file may be UTF-16 with a byte order mark', async () => {
  const little = Buffer.from(`\ufeff${NODES}`, 'utf16le');
  for (const bytes of [little, Buffer.from(little).swap16()]) {
    expect(await readTopology(write('wide.txt', bytes))).toEqual(parseTopology(NODES));
  }
});
