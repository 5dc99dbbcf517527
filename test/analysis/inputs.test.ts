import { expect, it } from 'vitest';
import { analyze, load } from '../../src/index.ts';
import { scratchFolder } from '../support/cli.ts';
import { prose, taggedRows, toCsv } from './dumps.ts';

const { write } = scratchFolder();
const { profile } = await load([write('keys.csv', toCsv(taggedRows('acme', 1000)))], { threads: 1 });
const [source] = profile.sources;

it('says what share of the total is rough', async () => {
  const analysis = analyze({ ...profile, sources: [{ ...source, roughBytes: 12_500 }] });
  expect(await prose(analysis)).toContain('12.5% of the bytes are a rough estimate');
  expect(await prose(analyze(profile))).not.toContain('rough');
});

it('sums up 1,000 inputs in a sentence, and lists them on request', async () => {
  const sources = Array.from({ length: 1000 }, (_, shard) => ({ ...source, name: `shard-${shard}.csv` }));
  const analysis = analyze({ ...profile, sources });
  expect(await prose(analysis)).toContain('from 1,000 inputs, read as CSV (columns: key, size as bytes).');
  expect(await prose(analysis)).not.toContain('shard-999');
  expect(await prose(analysis, { verbose: true })).toContain('shard-999.csv');
});

it('gives no byte total if one input has no sizes', async () => {
  const analysis = analyze({ ...profile, sources: [source, { ...source, facts: [] }] });
  expect(analysis).toMatchObject({ measure: 'keys', totals: { bytes: null }, topKeys: [] });
  expect(await prose(analysis)).toContain('Only key counts are compared, since');
});

it('states the error bound of tags that the scan could not all keep', async () => {
  const entries = [{ ...profile.tags.entries[0], missed: { keys: 3, bytes: 300 } }];
  const analysis = analyze({ ...profile, tags: { entries, missed: { keys: 7, bytes: 700 } } });
  expect(await prose(analysis)).toContain(
    'A row may be short by up to 3 keys, 300 B. No untracked tag exceeds 7 keys, 700 B.',
  );
});
