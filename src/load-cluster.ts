// The running clusters among the inputs of `load`.
import { existsSync } from 'node:fs';
import { isUrl } from './io/paths.ts';
import { Cluster } from './live/cluster.ts';
import type { CollectProgress, ReadOptions } from './live/collect/options.ts';
import { readSettings } from './live/collect/options.ts';
import type { ShardSettings } from './live/collect/shard.ts';
import type { ConnectOptions } from './live/endpoint.ts';
import { readAccess } from './live/endpoint.ts';
import { formatRanges } from './model/slots.ts';
import type { Profile } from './profile/profile.ts';
import type { Topology } from './topology/topology.ts';

export interface ClusterOptions extends ConnectOptions, ReadOptions {
  onClusterProgress?: (progress: CollectProgress) => void;
}

export function isClusterUrl(name: string): boolean {
  return isUrl(name) && !existsSync(name);
}

/** Connects first and reads later, since how the keys are counted may depend on the topology. */
export class ClusterInputs implements Disposable {
  readonly #clusters: Cluster[] = [];
  readonly #options: ClusterOptions;
  /** That of the cluster, if there is only one. Reading adds the open slots, which only their own nodes show. */
  topology?: Topology;

  constructor(options: ClusterOptions) {
    this.#options = options;
  }

  get count(): number {
    return this.#clusters.length;
  }

  get isStandalone(): boolean {
    return this.#clusters.every(({ standalone }) => standalone);
  }

  async connect(urls: string[]): Promise<void> {
    if (urls.length > 0) readSettings(this.#options);
    for (const url of urls) this.#clusters.push(await Cluster.open(readAccess(url, this.#options)));
    if (urls.length === 1) this.topology = this.#clusters[0].topology;
  }

  async read(tally: ShardSettings['tally']): Promise<Profile[]> {
    const profiles: Profile[] = [];
    for (const cluster of this.#clusters) {
      const { readCluster } = await import('./live/collect/collect.ts');
      const collected = await readCluster(
        cluster,
        readSettings(this.#options),
        tally,
        this.#options.onClusterProgress,
      );
      profiles.push(collected.profile);
      this.topology &&= collected.topology;
    }
    return profiles;
  }

  [Symbol.dispose](): void {
    for (const cluster of this.#clusters) cluster[Symbol.dispose]();
  }
}

/** Where `collect` puts the topology, unless it is told otherwise. */
export function topologyBeside(profilePath: string): string {
  return `${profilePath}.nodes.txt`;
}

/** A profile may have been written over since, and the topology beside it left behind. */
export function wereCollectedTogether({ sources }: Profile, { primaries }: Topology): boolean {
  return sources.every(({ node }) => {
    const primary = primaries.find(({ id, address }) => node && [id, address].includes(node.id));
    return primary && formatRanges(node!.slots ?? primary.slots) === formatRanges(primary.slots);
  });
}
