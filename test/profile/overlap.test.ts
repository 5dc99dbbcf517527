import { describe, expect, it } from 'vitest';
import { mergeProfiles, saveProfile, scan } from '../../src/index.ts';
import { expectRefusal, scratchFolder, slotscopeJson } from '../support/cli.ts';

const scratch = scratchFolder();
let files = 0;

/** The keys `user:from` up to `user:to`, the later ones larger. */
function dump(from, to, extra = []) {
  const rows = Array.from({ length: to - from }, (_, index) => `user:${from + index},${50 + from + index}`);
  return scratch.write(`dump-${files++}.csv`, `key,size\n${[...rows, ...extra].join('\n')}\n`);
}

describe('inputs that share keys', () => {
  it.each([
    ['a later dump with more keys', [0, 1000], [0, 1150]],
    ['a later dump after much turnover', [0, 20_000], [15_000, 35_000]],
    ['one shard beside the whole', [0, 30_000], [0, 1000]],
    ['the largest keys beside the whole', [0, 100_000], [99_980, 100_000]],
    ['two tiny dumps', [0, 2], [0, 3]],
  ])('are refused: %s', async (_, first, second) => {
    const paths = [dump(...first), dump(...second)];
    await expect(scan(paths)).rejects.toMatchObject({ code: 'counted-twice' });
    const profiles = await Promise.all(paths.map((path) => scan(path)));
    expect(() => mergeProfiles(profiles)).toThrow(/would count twice/);
    expect(mergeProfiles(profiles, { allowOverlap: true }).sources).toHaveLength(2);
  });

  it('are added up if that is meant, and stay so in a saved profile', async () => {
    const paths = [dump(0, 1000), dump(500, 1500)];
    await expectRefusal(['analyze', ...paths], /dump-\d+\.csv and .*dump-\d+\.csv share .*--allow-overlap/);
    expect((await slotscopeJson(['analyze', ...paths, '--allow-overlap'])).totals.keys).toBe(2000);
    saveProfile(await scan(paths, { allowOverlap: true }), scratch.path('both.json'));
    expect((await scan([scratch.path('both.json'), dump(2000, 2100)])).sources).toHaveLength(3);
    await expect(scan([scratch.path('both.json'), dump(1400, 1500)])).rejects.toThrow(
      /both\.json \(made from/,
    );
  });

  it('are refused if they were joined in one file', async () => {
    const copies = Array.from({ length: 300 }, (_, index) => `user:${3 * index},${50 + 3 * index}`);
    const joined = dump(0, 900, copies);
    await expect(scan(joined)).rejects.toThrow(/25 of the 100 largest keys repeat/);
    saveProfile(await scan(joined, { allowOverlap: true }), scratch.path('joined.json'));
    expect((await scan(scratch.path('joined.json'))).sources[0].keys).toBe(1200);
  });

  it('are refused without sketches too', async () => {
    const unsketched = async (path) => {
      const profile = await scan(path);
      return { ...profile, sources: profile.sources.map((source) => ({ ...source, sketch: undefined })) };
    };
    const monday = await unsketched(dump(0, 1000));
    for (const [range, sign] of [
      [[0, 1000], /hold the same keys/],
      [[10, 1030], /70 of their 100 largest keys/],
    ]) {
      const other = await scan(dump(...range));
      expect(() => mergeProfiles([monday, other])).toThrow(sign);
    }
    expect(mergeProfiles([monday, await unsketched(dump(1000, 2000))]).warnings).toEqual([]);
  });
});

describe('different servers', () => {
  const common = ['config,90000', 'lock,80000', 'counter,70000'];

  it.each([10, 1000])('may have three names in common among %i', async (count) => {
    const { sources, warnings } = await scan([dump(0, count, common), dump(count, 2 * count, common)]);
    expect(sources.map(({ keys }) => keys)).toEqual([count + 3, count + 3]);
    expect(warnings).toMatchObject([
      { code: 'shared-keys', message: expect.stringContaining('3 key names') },
    ]);
  });

  it('may fill the same slots alike', async () => {
    const list = (word) =>
      scratch.write(`${word}.txt`, Array.from({ length: 200 }, (_, tag) => `{${tag}}:${word}\n`).join(''));
    expect((await scan([list('cart'), list('order')])).warnings).toEqual([]);
  });
});
