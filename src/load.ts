// The library's way in: from the names of files, folders and running clusters to a Profile and its topology.
import { existsSync } from 'node:fs';
import type { ScanOptions } from './formats/scan-inputs.ts';
import { scanInputs } from './formats/scan-inputs.ts';
import { type InputList, listInputs } from './formats/folder/index.ts';
import { isUrl } from './io/paths.ts';
import type { KeySink } from './kernel/tally/sink.ts';
import type { TallySettings } from './kernel/tally/index.ts';
import {
  ClusterInputs,
  type ClusterOptions,
  isClusterUrl,
  topologyBeside,
  wereCollectedTogether,
} from './load-cluster.ts';
import { InputError } from './model/errors.ts';
import { mergeProfiles } from './profile/merge.ts';
import { scopeOf } from './profile/scope.ts';
import type { Profile } from './profile/profile.ts';
import { redactProfile } from './profile/redact.ts';
import type { Topology } from './topology/topology.ts';
import type { ConnectOptions } from './live/endpoint.ts';
import { fetchTopology } from './live/cluster.ts';
import { evenTopology, uncoveredSlots } from './topology/topology.ts';
import { slotsOfOwners } from './topology/owners.ts';
import { readTopology } from './topology/parse.ts';
import { SLOT_COUNT, type SlotRange } from './model/slots.ts';

export interface TopologyOptions extends ConnectOptions {
  /** A file, `-` for stdin, or the URL of a running cluster. */
  topology?: string;
  /** In place of a topology: this many primaries, split as `redis-cli --cluster create` would. */
  nodes?: number;
}

export interface LoadOptions extends ScanOptions, TopologyOptions, ClusterOptions {
  /** Replace key names, hash tags, prefixes and groups by numbers. */
  redact?: boolean;
  /** Count only the keys in the slots of these primaries, each named by its id, the start of its id, or its address. */
  owners?: string[];
  /** Count prefixes and groups for each primary of this topology, which is faster than for each slot. */
  byNode?: boolean;
  /** Refuse `nodes` if a folder or a cluster brings a topology, since moves must start from the real owners. */
  keepTopology?: boolean;
}

export interface Loaded {
  profile: Profile;
  /** The one that was asked for or, failing that, that of the cluster, of the folder, or beside a collected profile. */
  topology?: Topology;
  /** Every file that was read. */
  files: string[];
}

/** Reads dumps, snapshots, saved profiles, folders of them, or running clusters; `-` is stdin. */
export async function scan(
  inputs: string | string[],
  options: ScanOptions & ClusterOptions = {},
): Promise<Profile> {
  using clusters = new ClusterInputs(options);
  return await readAll(await openInputs(inputs, clusters, options), clusters, options);
}

/** `scan`, with the topology to judge the keys against. */
export function load(inputs: string | string[], options: LoadOptions = {}): Promise<Loaded> {
  return loadInto(() => undefined, inputs, options);
}

/** As `load`, and gives the keys to a sink, which is made once the topology is known. */
export async function loadInto(
  sinkFor: (topology?: Topology) => KeySink | undefined,
  inputs: string | string[],
  options: LoadOptions,
): Promise<Loaded> {
  using clusters = new ClusterInputs(options);
  const list = await openInputs(inputs, clusters, options);
  refuseStdinTwice(options, list.names);
  const real =
    clusters.topology && !clusters.isStandalone
      ? 'at the URL'
      : list.topologyPath && `in ${list.topologyPath}`;
  if (options.keepTopology && options.nodes && real) {
    throw new InputError(
      'topology-replaced',
      `--nodes would make up a cluster in place of the real one ${real}. Leave it out. To change the number of primaries, use plan with --primaries.`,
    );
  }
  // The topology comes first, so that a mistake in it does not cost a long scan.
  const given = await loadTopology({
    ...options,
    topology: options.topology ?? (options.nodes || clusters.topology ? undefined : list.topologyPath),
  });
  const beside = (given ?? clusters.topology) ? undefined : await readTopologyBeside(list.names);
  const expected = given ?? clusters.topology ?? beside;
  const profile = await readAll(
    list,
    clusters,
    { ...options, slots: wantedSlots(options, expected) },
    {
      slotSets: options.byNode ? slotSetsOf(expected) : undefined,
      sink: sinkFor(expected),
    },
  );
  const topology =
    given ?? clusters.topology ?? (beside && wereCollectedTogether(profile, beside) ? beside : undefined);
  return {
    profile: options.redact ? redactProfile(profile) : profile,
    topology,
    files: list.topologyPath === undefined ? list.names : [...list.names, list.topologyPath],
  };
}

/** Connects to the clusters among the inputs, and lists the files. */
export async function openInputs(
  inputs: string | string[],
  clusters: ClusterInputs,
  options: ScanOptions,
): Promise<InputList> {
  const names = [inputs].flat();
  const list = await listInputs(
    names.filter((name) => !isClusterUrl(name)),
    options,
  );
  await clusters.connect(names.filter(isClusterUrl));
  return list;
}

export async function readAll(
  list: InputList,
  clusters: ClusterInputs,
  options: ScanOptions,
  { slotSets, sink }: Pick<TallySettings, 'slotSets' | 'sink'> = {},
): Promise<Profile> {
  if (clusters.count === 0) return scanInputs(list, options, slotSets, sink);
  const hasFiles = list.names.length > 0;
  // Only complete profiles can be merged.
  const skip = hasFiles || clusters.count > 1 ? [] : options.skip;
  const files = hasFiles ? [await scanInputs(list, { ...options, skip }, slotSets, sink)] : [];
  const profiles = [
    ...files,
    ...(await clusters.read({ scope: scopeOf(options), top: options.top, skip, slotSets, sink })),
  ];
  return profiles.length === 1 ? profiles[0] : mergeProfiles(profiles, options);
}

async function readTopologyBeside(names: string[]): Promise<Topology | undefined> {
  const path = names.length === 1 && topologyBeside(names[0]);
  return path && existsSync(path) ? readTopology(path) : undefined;
}

export function refuseStdinTwice({ topology }: TopologyOptions, names: string[]): void {
  if (topology !== '-' || !names.includes('-')) return;
  throw new InputError(
    'stdin-twice',
    'The keys and the topology cannot both come from stdin. Put one in a file.',
  );
}

export function wantedSlots(
  { slots, owners = [] }: LoadOptions,
  topology?: Topology,
): SlotRange[] | undefined {
  if (owners.length === 0) return slots;
  if (!topology)
    throw new InputError(
      'no-topology',
      '--owner needs to know who owns the slots. Give --topology FILE or --nodes N.',
    );
  return slotsOfOwners(topology, { slots, owners });
}

/** The slots of each primary, and those of none. */
function slotSetsOf(topology?: Topology): SlotRange[][] {
  if (!topology) return [[[0, SLOT_COUNT - 1]]];
  return [...topology.primaries.map(({ slots }) => slots), uncoveredSlots(topology)].filter(
    ({ length }) => length > 0,
  );
}

export async function loadTopology(options: TopologyOptions): Promise<Topology | undefined> {
  const { topology, nodes } = options;
  if (topology === undefined) return nodes === undefined ? undefined : evenTopology(nodes);
  if (isUrl(topology)) return fetchTopology(topology, options);
  if (/^[\w.-]+:\d+$/.test(topology) && !existsSync(topology))
    throw new InputError(
      'file-access',
      `${topology}: no such file. For a running cluster, write redis://${topology}.`,
    );
  return readTopology(topology);
}
