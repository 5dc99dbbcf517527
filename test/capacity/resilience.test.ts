import { describe, expect, it } from 'vitest';
import { capacity, evenTopology } from '../../src/index.ts';
import { clusterOn, profileOf } from './clusters.ts';

const profile = profileOf(() => 100, { keysPerSlot: 2 });
const judge = (...shards) => capacity(profile, clusterOn(...shards)).resilience;
const lossOf = (host, ...shards) => judge(...shards).hosts.find((loss) => loss.host === host);
const slots = (count) => ({ slots: count, keys: 2 * count, bytes: 100 * count });

describe('losing a host', () => {
  it('costs nothing when replicas are elsewhere and a majority remains', () => {
    const { hosts, withoutReplica, replicasOnSameHost } = judge(['a', 'b'], ['b', 'c'], ['c', 'a']);
    expect(hosts).toEqual(
      ['a', 'b', 'c'].map((host) => ({
        host,
        primaries: 1,
        replicas: 1,
        majority: true,
        lost: slots(0),
        unavailable: slots(0),
      })),
    );
    expect([withoutReplica, replicasOnSameHost]).toEqual([[], []]);
  });

  it('costs the shards that have no working copy elsewhere', () => {
    const shards = [['a', 'a'], ['b'], ['c', 'a!'], ['d', 'd', 'a']];
    const { hosts, withoutReplica, replicasOnSameHost } = judge(...shards);
    expect(hosts.map(({ host, unavailable }) => [host, unavailable])).toEqual([
      ['a', slots(4096)],
      ['b', slots(4096)],
      ['c', slots(4096)],
      ['d', slots(0)],
    ]);
    expect(withoutReplica).toEqual(['id-7003', 'id-7004']);
    expect(replicasOnSameHost).toEqual(['id-7001']);
  });

  it('stops the cluster when only half of the primaries remain', () => {
    expect(lossOf('a', ['a', 'b'], ['a', 'c'], ['b', 'a'], ['c', 'a'])).toMatchObject({
      majority: false,
      lost: slots(0),
      unavailable: slots(16384),
    });
  });

  it('gives no vote to a primary that has already failed', () => {
    expect(lossOf('a', ['a', 'b'], ['b!', 'c'], ['c', 'a']).majority).toBe(false);
  });

  it('tells IPv6 hosts apart', () => {
    expect(judge(['fd00::1'], ['fd00::2'], ['fd00::2']).hosts.map(({ host }) => host)).toEqual([
      'fd00::2',
      'fd00::1',
    ]);
  });

  it('is not judged for a cluster that does not exist', () => {
    expect(capacity(profile, evenTopology(3)).resilience).toBeNull();
  });
});
