import { expect, test } from 'vitest';
import { readPlan } from '../../src/index.ts';
import { scratchFolder } from '../support/cli.ts';

const scratch = scratchFolder();

test('a key dump given for a plan is refused as a plan', async () => {
  const dump = scratch.write('keys.txt', 'some:key\n'.repeat(2_000_000));
  await expect(readPlan(dump)).rejects.toThrow('too large for a plan');
});
