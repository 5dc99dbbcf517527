// The other tools, installed under bench/peers/ and apart from the product. Each has a script there that takes
// the work, the format and the path, and prints how many keys it counted.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { buildSync } from 'esbuild';

export type Peer = 'clickhouse' | 'polars' | 'duckdb' | 'cluster-key-slot' | 'redis-check-rdb';

const FOLDER = 'bench/peers';
const POLARS = 'polars=1.44';

/** Installs the peer if it is missing. Its script is compiled, so that no loader slows it. */
export function peerCommand(peer: Peer, work: string, format: string, path: string): string[] {
  if (peer === 'redis-check-rdb') return [peer, path];
  if (peer === 'polars') {
    install('.conda', 'micromamba', 'create', '-y', '-p', './.conda', '-c', 'conda-forge', POLARS);
    return [`${FOLDER}/.conda/bin/python`, `${FOLDER}/with-polars.py`, work, format, path];
  }
  install('node_modules', 'npm', 'ci', '--no-audit', '--no-fund');
  buildSync({ entryPoints: [`${FOLDER}/${peer}.ts`], outdir: `${FOLDER}/dist`, format: 'esm' });
  return [process.execPath, `${FOLDER}/dist/${peer}.js`, work, format, path];
}

function install(target: string, program: string, ...args: string[]): void {
  if (!existsSync(`${FOLDER}/${target}`))
    execFileSync(program, args, { cwd: FOLDER, stdio: ['ignore', 2, 2] });
}
