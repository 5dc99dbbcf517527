// Inputs for every kind of report, built through the public API.
import { analyze, capacity, evenTopology, impact, plan } from '../../src/index.ts';

/** A CSV dump from `[key, bytes]` rows, whose keys may be any bytes. */
export function dumpOf(rows) {
  const lines = rows.map(
    ([key, bytes]) => `"${Buffer.from(key).toString('latin1').replaceAll('"', '""')}",${bytes}\n`,
  );
  return Buffer.from(`key,size_in_bytes\n${lines.join('')}`, 'latin1');
}

export function ordinaryRows(count) {
  return Array.from({ length: count }, (_, at) => [
    `${at % 3 ? 'session' : 'cart'}:${at}`,
    1000 + (at % 700),
  ]);
}

export const LONG_ADDRESSES = {
  hosted: (at) =>
    `shop-live-${`${at + 1}`.padStart(4, '0')}-001.shop-live.k3x9zq.west1.cache.internal.example:6379`,
  ipv6: (at) => `2001:db8:85a3:8d3:1319:8a2e:${(0x370 + at).toString(16)}:7348:6379`,
  /** They have nothing in common that could be left out. */
  unrelated: (at) =>
    `${'abc'[at % 3]}${at}-primary-cache-of-the-shop.production.datacenter.internal.example${at}:6379`,
};

/** Each primary on a host of its own. None of the addresses is ever contacted. */
export function clusterOf(count, addressOf = (at) => `10.0.${at >> 8}.${at & 255}:6379`) {
  const topology = evenTopology(count);
  topology.primaries.forEach((primary, at) => {
    primary.id = at.toString(16).padEnd(39, 'f') + at.toString(16).length;
    primary.address = addressOf(at);
  });
  return topology;
}

export const REPORTS = {
  analysis: (profile, topology, options = {}) =>
    analyze(profile, topology, { slotDetails: true, ...options }),
  capacity: (profile, topology) => capacity(profile, topology, { maxmemory: '64mb', growth: 0.2 }),
  plan: (profile, topology) =>
    plan(profile, topology, { add: Math.ceil(topology.primaries.length / 5), maxmemory: '8gb' }),
  impact: (profile, topology) => impact(profile, topology, { moves: ['0-12000=new-1'], maxmemory: '8gb' }),
};
