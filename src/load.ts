import { existsSync } from 'node:fs';
import type { ScanOptions } from './formats/scan-inputs.ts';
import { scanInputs } from './formats/scan-inputs.ts';
import { listInputs } from './formats/folder/index.ts';
import { isUrl } from './io/paths.ts';
import type { KeySink } from './kernel/tally/sink.ts';
import { InputError } from './model/errors.ts';
import type { Profile } from './profile/profile.ts';
import { redactProfile } from './profile/redact.ts';
import type { Topology } from './topology/topology.ts';
import type { ConnectOptions } from './live/endpoint.ts';
import { fetchTopology } from './live/cluster.ts';
import { evenTopology, findPrimary, uncoveredSlots } from './topology/topology.ts';
import { readTopology } from './topology/parse.ts';
import { SLOT_COUNT, type SlotRange, slotsIn, toRanges } from './model/slots.ts';

export interface TopologyOptions extends ConnectOptions {
  /** A file, `-` for stdin, or the URL of a running cluster. */
  topology?: string;
  /** In place of a topology: this many primaries, split as `redis-cli --cluster create` would. */
  nodes?: number;
}

export interface LoadOptions extends ScanOptions, TopologyOptions {
  /** Replace key names, hash tags, prefixes and groups by numbers. */
  redact?: boolean;
  /** Count only the keys in the slots of these primaries, each named by its id, the start of its id, or its address. */
  owners?: string[];
  /** Count prefixes and groups for each primary of this topology, which is faster than for each slot. */
  byNode?: boolean;
  /** Refuse `nodes` if a folder brings a topology, since moves must start from the real owners. */
  keepTopology?: boolean;
}

export interface Loaded {
  profile: Profile;
  /** The one that was asked for or, failing that, the one in a backup folder or a data directory. */
  topology?: Topology;
  /** Every file that was read. */
  files: string[];
}

/** Reads dumps, snapshots, saved profiles or folders of them; `-` is stdin. */
export async function scan(inputs: string | string[], options: ScanOptions = {}): Promise<Profile> {
  return scanInputs(await listInputs([inputs].flat(), options), options);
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
  const list = await listInputs([inputs].flat(), options);
  refuseStdinTwice(options, list.names);
  if (options.keepTopology && options.nodes && list.topologyPath !== undefined) {
    throw new InputError(
      'topology-replaced',
      `--nodes would make up a cluster in place of the real one in ${list.topologyPath}. Leave it out. To change the number of primaries, use plan with --add or --remove.`,
    );
  }
  // The topology comes first, so that a mistake in it does not cost a long scan.
  const topology = await loadTopology({
    ...options,
    topology: options.topology ?? (options.nodes ? undefined : list.topologyPath),
  });
  const profile = await scanInputs(
    list,
    { ...options, slots: wantedSlots(options, topology) },
    options.byNode ? slotSetsOf(topology) : undefined,
    sinkFor(topology),
  );
  return {
    profile: options.redact ? redactProfile(profile) : profile,
    topology,
    files: list.topologyPath === undefined ? list.names : [...list.names, list.topologyPath],
  };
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
  const owned = new Set(owners.flatMap((owner) => slotsIn(findPrimary(topology, owner).slots)));
  return toRanges(slots ? owned.intersection(new Set(slotsIn(slots))) : owned);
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
