// Small generated dumps, scanned by the real engine.
import { analyze, load, render } from '../../src/index.ts';
import { seededRandom } from '../../src/model/random.ts';
import { scratchFolder } from '../support/cli.ts';
import { expectedSlot } from '../support/oracle.ts';

export const THREE_NODES = '10.0.0.1:6379 0-5460\n10.0.0.2:6379 5461-10922\n10.0.0.3:6379 10923-16383\n';

/** Keys without tags, of 50 to 149 bytes. */
export function uniformRows(count, seed = 1) {
  const random = seededRandom(seed);
  return Array.from({ length: count }, (_, index) => ({
    key: `user:${Math.floor(random() * 1e6)}${index}:profile`,
    bytes: 50 + Math.floor(random() * 100),
  }));
}

export function taggedRows(tag, count, bytes = 100) {
  return Array.from({ length: count }, (_, index) => ({ key: `cart:{${tag}}:${index}`, bytes }));
}

export function rowsIn(rows, from, to) {
  return rows.filter(({ key }) => expectedSlot(key) >= from && expectedSlot(key) <= to);
}

export function total(rows) {
  return { keys: rows.length, bytes: rows.reduce((sum, { bytes }) => sum + bytes, 0) };
}

export function toCsv(rows) {
  return `key,size\n${rows.map(({ key, bytes }) => `"${key.replaceAll('"', '""')}",${bytes}\n`).join('')}`;
}

/** Call it at the top level. `dump` is rows or a file's text; `cluster` a node count or a topology's text. */
export function analyzer() {
  const { write } = scratchFolder();
  return async (dump, cluster?, options = {}) => {
    const file = write('dump', typeof dump === 'string' ? dump : toCsv(dump));
    const where =
      typeof cluster === 'string' ? { topology: write('nodes.txt', cluster) } : { nodes: cluster };
    const { profile, topology } = await load([file], { threads: 1, ...where, ...options });
    return analyze(profile, topology, options);
  };
}

/** The terminal report with its line breaks undone, for matching sentences. */
export async function prose(analysis, options = {}) {
  return (await render(analysis, options)).replaceAll(/\s+/g, ' ');
}
