// The library's `traffic`: it chooses between a running cluster and saved logs, as load.ts does for keys.
import { type LogOptions, readLogs } from './formats/monitor/index.ts';
import { checkRange } from './formats/scan-inputs.ts';
import { isUrl } from './io/paths.ts';
import { watchCluster, type WatchOptions } from './live/traffic/watch.ts';
import { loadTopology, type TopologyOptions } from './load.ts';
import { InputError } from './model/errors.ts';
import { MAX_TOP } from './model/limits.ts';
import { trafficOfLogs } from './traffic/from-logs.ts';
import { redactTraffic } from './traffic/redact.ts';
import type { TrafficReport } from './traffic/result.ts';
import { DEFAULT_TOP, rankTraffic } from './traffic/traffic.ts';

export interface TrafficOptions extends LogOptions, WatchOptions, TopologyOptions {
  /** The length of the lists; 20 by default. */
  top?: number;
  /** Replace key names, hash tags and prefixes by numbers. */
  redact?: boolean;
}

/** Which node, slot and key is busy, from the URL of a running cluster or from saved MONITOR output. `-` is stdin. */
export async function traffic(
  inputs: string | string[],
  options: TrafficOptions = {},
): Promise<TrafficReport> {
  const names = [inputs].flat();
  const { top = DEFAULT_TOP } = options;
  checkRange('top', top, 0, MAX_TOP);
  const report = await (names.some(isUrl) ? ofCluster : ofLogs)(names, options, top);
  return options.redact ? redactTraffic(report) : report;
}

async function ofCluster(names: string[], options: TrafficOptions, top: number): Promise<TrafficReport> {
  if (names.length > 1)
    throw new InputError(
      'bad-option',
      'Give either one URL, from which the other nodes are found, or saved logs.',
    );
  if (options.topology !== undefined || options.nodes !== undefined)
    throw new InputError(
      'bad-option',
      'A running cluster gives its own topology. Leave out --topology and --nodes.',
    );
  const { observed, topology } = await watchCluster(names[0], options);
  return rankTraffic(observed, topology, top);
}

async function ofLogs(names: string[], options: TrafficOptions, top: number): Promise<TrafficReport> {
  if (options.window !== undefined)
    throw new InputError(
      'bad-option',
      '--window is for a running cluster. A log is read whole, so leave it out.',
    );
  if (options.topology === '-' && names.includes('-'))
    throw new InputError(
      'stdin-twice',
      'The log and the topology cannot both come from stdin. Put one in a file.',
    );
  const topology = await loadTopology(options);
  const { prefixDelimiter, prefixDepth } = options;
  return trafficOfLogs(await readLogs(names, options), topology, { prefixDelimiter, prefixDepth }, top);
}
