// Rewrites snapshots as one for each primary of a topology.
//
// This is a scan with a sink (kernel/tally/sink.ts). router.ts sends each record, byte for byte, through
// buffers.ts to its snapshot-file.ts, and asks shared-records.ts about those that are not keys. The files lie in
// the draft of a destination.ts until coverage.ts and repeats.ts have found that nothing is missing or doubled.
import { writeFileSync } from 'node:fs';
import { formatName, likelyWriter } from '../formats/rdb/header.ts';
import type { KeySink } from '../kernel/tally/sink.ts';
import { ClusterInputs } from '../load-cluster.ts';
import {
  type LoadOptions,
  loadTopology,
  openInputs,
  readAll,
  refuseStdinTwice,
  type TopologyOptions,
  wantedSlots,
} from '../load.ts';
import { fileError, InputError, type Warning } from '../model/errors.ts';
import { counted } from '../model/quantities.ts';
import { sumOver } from '../model/slots.ts';
import { totalLoad } from '../profile/counts.ts';
import type { Profile } from '../profile/profile.ts';
import type { ScopeOptions, Filters } from '../profile/scope.ts';
import { serverName } from '../servers/version.ts';
import { type ClusterNode, slotOwners, type Topology } from '../topology/topology.ts';
import { checkCoverage } from './coverage.ts';
import { Destination } from './destination.ts';
import { haveAddresses, nodesConf } from './nodes-conf.ts';
import { refuseRepeatedKeys } from './repeats.ts';
import type { NodeFolder, Split } from './result.ts';
import { Router } from './router.ts';
import { MODULE_DATA_CHOICES, type ModuleData, SharedRecords } from './shared-records.ts';
import { SnapshotFile, SnapshotWriter } from './snapshot-file.ts';

export interface SplitOptions
  extends
    TopologyOptions,
    Pick<ScopeOptions, keyof Filters | 'asOf'>,
    Pick<LoadOptions, 'owners' | 'primaries' | 'onProgress' | 'onClusterProgress'> {
  /** A folder that is empty, or does not exist yet. */
  into: string;
  /** Puts the keys of every database in database 0. */
  mergeDatabases?: boolean;
  /** What becomes of a module's data that belongs to no key. Without it, such data is refused. */
  moduleData?: ModuleData;
}

/** Gives all the inputs to a sink. */
type Read = (sink: KeySink) => Promise<Profile>;

/** Leaves either every node's folder or none. */
export async function split(inputs: string | string[], options: SplitOptions): Promise<Split> {
  if (options.moduleData !== undefined && !MODULE_DATA_CHOICES.includes(options.moduleData))
    throw new InputError('bad-option', `--module-data takes ${MODULE_DATA_CHOICES.join(' or ')}.`);
  // The files take one snapshot at a time.
  using clusters = new ClusterInputs({ ...options, via: 'snapshot', parallel: 1 });
  const list = await openInputs(inputs, clusters, {});
  const topology = withoutFailed(await loadTarget(options, list.names));
  // A sketch can only estimate what inputs share. The search for repeats is exact.
  const scanOptions = { ...options, slots: wantedSlots(options, topology), allowOverlap: true };
  const read: Read = (sink) => readAll(list, clusters, scanOptions, { sink });
  try {
    using destination = new Destination(options.into);
    const result = await writeNodes(read, topology, destination, options);
    await destination.publish();
    return result;
  } catch (error) {
    throw fileError(options.into, error);
  }
}

/** The topology that may lie among the inputs is the old one, and never stands in for it. */
async function loadTarget(options: SplitOptions, names: string[]): Promise<Topology> {
  refuseStdinTwice(options, names);
  const topology = await loadTopology(options);
  if (topology) return topology;
  throw new InputError(
    'no-topology',
    'This needs to know the new cluster. Give --topology FILE or --nodes N.',
  );
}

/** A failed node that owns no slot has no part in the new cluster. */
function withoutFailed(topology: Topology): Topology {
  const primaries = topology.primaries
    .filter(({ failed, slots }) => !failed || slots.length > 0)
    .map((primary) => ({ ...primary, replicas: primary.replicas.filter(({ failed }) => !failed) }));
  return { ...topology, primaries };
}

async function writeNodes(
  read: Read,
  topology: Topology,
  destination: Destination,
  options: SplitOptions,
): Promise<Split> {
  const { primaries } = topology;
  const hasNodesConf = haveAddresses(primaries.flatMap((primary) => [primary, ...primary.replicas]));
  const addFolder = (node: ClusterNode): NodeFolder => {
    const folder = destination.addFolder(node);
    if (hasNodesConf) writeFileSync(destination.pathOf(folder, 'nodes.conf'), nodesConf(primaries, node));
    return { id: node.id, address: node.address, folder };
  };
  const folders = primaries.map(addFolder);
  const writer = new SnapshotWriter();
  const files = folders.map(({ folder }) => new SnapshotFile(destination.pathOf(folder, 'dump.rdb'), writer));

  const { profile, shared } = await copyRecords(read, topology, files, destination, options);
  const { keys, bytes } = profile.slots;
  const nodes = primaries.map(({ slots, replicas }, index) => ({
    ...folders[index],
    ranges: slots,
    keys: sumOver(keys, slots),
    bytes: sumOver(bytes, slots),
    fileBytes: files[index].size,
    replicas: hasNodesConf ? replicas.map(addFolder) : [],
  }));
  const times = profile.sources.flatMap(({ takenAt }) => takenAt ?? []);
  return {
    kind: 'split',
    into: options.into,
    format: formatName(shared.header),
    needs: serverName(likelyWriter(shared.header)),
    takenAt: times.length > 0 ? new Date(Math.min(...times)).toISOString() : null,
    hasNodesConf,
    totals: {
      ...totalLoad(profile),
      fileBytes: files.reduce((total, { size }) => total + size, 0),
      functionLibraries: shared.libraryCount,
    },
    leftOut: profile.filteredOut,
    nodes,
    warnings: profile.warnings,
  };
}

/** Fills and finishes the files, or throws if they would not make a whole cluster. */
async function copyRecords(
  read: Read,
  topology: Topology,
  files: SnapshotFile[],
  destination: Destination,
  options: SplitOptions,
): Promise<{ profile: Profile; shared: SharedRecords }> {
  const shared = new SharedRecords(options.moduleData ?? (files.length === 1 ? 'copy' : undefined));
  const router = new Router({
    files,
    owners: slotOwners(topology),
    shared,
    spillPath: destination.pathOf('.record'),
    mergeDatabases: options.mergeDatabases,
  });
  const profile = await read(router);
  const warnings = [...profile.warnings, ...checkCoverage(profile), ...strayWarnings(profile)];
  for (const [index, file] of files.entries()) {
    for (const record of shared.closing) file.append(record);
    await file.finish(shared.header);
    await refuseRepeatedKeys(
      { path: file.path, slots: topology.primaries[index].slots },
      router.keyspaces,
      profile.slots.keys,
    );
  }
  return { profile: { ...profile, warnings }, shared };
}

function strayWarnings({ sources }: Profile): Warning[] {
  const keys = sources
    .flatMap(({ node }) => node?.strays ?? [])
    .reduce((total, stray) => total + stray.keys, 0);
  const message = `${counted(keys, 'key was', 'keys were')} unreachable in the old cluster, on a node that did not own the slot. Such keys are restored, and clients will see them again.`;
  return keys > 0 ? [{ code: 'stray-keys', message }] : [];
}
