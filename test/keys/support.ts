import { listKeys, writeKeys } from '../../src/index.ts';

export async function keysText(inputs, options = {}) {
  const runs = [];
  await writeKeys(inputs, (rows) => void runs.push(rows), options);
  return Buffer.concat(runs).toString();
}

export const rowsOf = (inputs, options = {}) => Array.fromAsync(listKeys(inputs, options));
