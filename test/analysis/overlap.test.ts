import { expect, it } from 'vitest';
import { analyze, render, scan } from '../../src/index.ts';
import { scratchFolder } from '../support/cli.ts';

const scratch = scratchFolder();
const table = (name, rows) => scratch.write(name, `db,key,size\n${rows.join('\n')}\n`);
const warningCodes = async (paths) => analyze(await scan(paths)).warnings.map(({ code }) => code);

it('warns of a few keys that are listed twice', async () => {
  expect(await warningCodes(table('joined.csv', ['0,a,10', '0,b,20', '0,b,25', '0,a,10']))).toEqual([
    'repeated-keys',
  ]);
});

it('takes one name in two databases for two keys', async () => {
  expect(await warningCodes(table('databases.csv', ['0,a,10', '1,a,10']))).not.toContain('repeated-keys');
});

it('names the input that keeps sizes from being compared', async () => {
  const profile = await scan([table('sized.csv', ['0,a,10']), scratch.write('bare.txt', 'b\nc\n')]);
  expect(await render(analyze(profile), { format: 'text' })).toMatch(
    /since\s+\S*bare\.txt\s+has\s+no\s+sizes/,
  );
});
