import { describe, expect, it } from 'vitest';
import { memoryModel } from '../../src/capacity/memory-model.ts';
import { capacity, evenTopology } from '../../src/index.ts';
import { sumOver } from '../../src/model/slots.ts';
import { profileOf } from './clusters.ts';

const three = evenTopology(3);
const sized = (source = {}) => profileOf(() => 40 * 200, { keysPerSlot: 40, source });
const used = (profile, options = {}) => capacity(profile, three, options).totals.usedMemory;

describe('the memory model', () => {
  it.each(['redis-6.2', 'redis-7.2', 'redis-7.4', 'redis-8.8', 'valkey-9.1'])(
    'gives the planner a sum by slot that is never below the prediction on %s',
    (server) => {
      const profile = profileOf((slot) => 9000 + slot, { keysPerSlot: 40 });
      const { base, perSlot } = memoryModel(profile, { server });
      for (const topology of [1, 3, 5, 64].map(evenTopology)) {
        const ratio =
          (base + sumOver(perSlot, topology.primaries[0].slots)) /
          capacity(profile, topology, { server }).nodes[0].usedMemory;
        expect(ratio).toBeGreaterThanOrEqual(1);
        expect(ratio).toBeLessThan(1.04);
      }
    },
  );

  it('takes the version from the flag, else from the input, else says that it guessed', () => {
    const valkey = sized({ server: { family: 'valkey', version: '9.1.0' } });
    expect(capacity(valkey, three).server).toEqual({ family: 'valkey', version: '9.1.0' });
    expect(capacity(valkey, three, { server: 'Redis 7.2' }).server).toEqual({
      family: 'redis',
      version: '7.2',
    });
    expect(used(valkey, { server: 'redis-7.2' })).toBeGreaterThan(used(valkey));
    expect(capacity(sized(), three).assumptions.join(' ')).toMatch(
      /Redis 7.4 .* assumed.* taken to be MEMORY USAGE/,
    );
    expect(() => used(valkey, { server: 'memcached' })).toThrow(/not a server version/);
  });

  it('takes an average key size in place of sizes, and asks for one otherwise', () => {
    const bare = sized({ facts: [] });
    expect(() => used(bare)).toThrow(/average key size is needed/);
    expect(used(bare, { keySize: 200 })).toBe(used(sized()));
    expect(used(bare, { keySize: 300 }) - used(sized())).toBe(100 * 40 * 16384);
  });

  it('does not add up inputs of which only some have sizes', () => {
    const mixed = { ...sized(), sources: [...sized().sources, ...sized({ facts: [] }).sources] };
    expect(() => used(mixed)).toThrow(/average key size is needed/);
  });
});
