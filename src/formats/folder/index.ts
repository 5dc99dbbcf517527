// Which files the arguments stand for, and which node each file is from.
//
// files.ts says what each file of a folder is. Of those that hold keys, backup.ts picks the ones that a backup's
// nodes.json calls for, and append-only.ts the one that is current in a server's data directory.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isFolder, isUrl, refuseRepeats } from '../../io/paths.ts';
import { InputError } from '../../model/errors.ts';
import type { Holder } from '../../profile/strays.ts';
import { readTopology } from '../../topology/parse.ts';
import type { Topology } from '../../topology/topology.ts';
import type { FormatOptions } from '../options.ts';
import { chooseCurrent, findAppendOnly } from './append-only.ts';
import { chooseBackup, nodeIdOf } from './backup.ts';
import type { Choice, FolderFile, Skipped } from './files.ts';
import { examineFolder, skipAll } from './files.ts';

const BACKUP_NODES = 'nodes.json';
/** `cluster-config-file` is often set to a name with the port in it. */
const NODE_CONFIG = /^(nodes?.*|.*[-_.]nodes)\.conf$/;

export interface InputList {
  names: string[];
  skipped: Skipped[];
  /** The `nodes.json` of a backup folder, or the `nodes.conf` of a data directory. */
  topologyPath?: string;
  /** Known to hold every shard. */
  wholeCluster: boolean;
  /** By name, for the files that are known to be from one shard. */
  holders: Map<string, Holder>;
  /** The bases of append-only files in which no later command changes a key. */
  currentBases: string[];
}

/** A topology that lies among the inputs. If it cannot be read, whoever needs it says why. */
interface View {
  path: string;
  topology?: Topology;
}

type Listing = Omit<InputList, 'topologyPath'> & { views: View[] };

/** The files that the arguments stand for: folders are opened up, and nothing may come twice. */
export async function listInputs(names: string[], options: FormatOptions = {}): Promise<InputList> {
  const lists: Listing[] = [];
  const backups = new Map<string, Promise<View>>();
  for (const name of names) {
    if (isUrl(name) && !existsSync(name)) {
      throw new InputError(
        'file-access',
        'This takes files and folders, not a URL. For a running cluster, save its snapshots with redis-cli --cluster backup.',
      );
    }
    lists.push(isFolder(name) ? await listFolder(name, options) : await listFile(name, backups));
  }
  const files = lists.flatMap((list) => list.names);
  refuseRepeats(files);
  const views = lists.flatMap((list) => list.views);
  const topologyPath = commonView(views)?.path;
  return {
    names: files,
    skipped: [
      ...lists.flatMap((list) => list.skipped).filter(({ name }) => !files.includes(name)),
      ...skipAll(
        topologyPath === undefined ? views.map(({ path }) => ({ name: path })) : [],
        'they differ on who owns the slots, so none is taken as the topology',
      ),
    ],
    topologyPath,
    wholeCluster: lists.length > 0 && lists.every((list) => list.wholeCluster),
    holders: new Map(lists.flatMap((list) => [...list.holders])),
    currentBases: lists.flatMap((list) => list.currentBases),
  };
}

/** A file of a backup is from the same node whether it is named or its folder is. */
async function listFile(name: string, backups: Map<string, Promise<View>>): Promise<Listing> {
  const path = join(dirname(name), BACKUP_NODES);
  const view =
    nodeIdOf(name) && existsSync(path) ? await backups.getOrInsertComputed(path, readView) : undefined;
  const holders = holdersOf([name], view?.topology, nodeIdOf);
  return { names: [name], skipped: [], wholeCluster: false, holders, currentBases: [], views: [] };
}

async function listFolder(folder: string, options: FormatOptions): Promise<Listing> {
  const files = await examineFolder(folder, options);
  const views = await Promise.all(topologyFiles(files).map(({ name }) => readView(name)));
  const topology = views.length === 1 ? views[0].topology : undefined;
  const isBackup = topology !== undefined && basename(views[0].path) === BACKUP_NODES;
  const wanted = files.some(({ kind }) => kind === 'snapshot') ? 'snapshot' : 'dump';
  const candidates = files.filter(({ kind }) => kind === wanted);
  const aof =
    isBackup && candidates.some(({ name }) => nodeIdOf(name))
      ? undefined
      : await findAppendOnly(files, options);
  const backup = isBackup && !aof ? chooseBackup(folder, candidates, topology) : undefined;
  const { chosen, skipped }: Choice = aof
    ? chooseCurrent(aof, wanted === 'snapshot' ? candidates : [])
    : (backup ?? { chosen: candidates, skipped: [] });

  for (const { fault } of chosen) if (fault) throw fault;
  const names = chosen.map(({ name }) => name);
  if (names.length === 0) {
    throw new InputError(
      'empty-folder',
      `${folder}: this folder holds no RDB file, profile or table with a known header. A bare key list must be named, as must a folder inside this one.`,
    );
  }
  const explained = new Set([
    ...names,
    ...skipped.map(({ name }) => name),
    ...views.map(({ path }) => path),
    ...(aof?.names ?? []),
  ]);
  // Several snapshots beside one nodes.conf were gathered by hand, and are not all that node's.
  const ownId = names.length === 1 && chosen[0].kind === 'snapshot' ? topology?.myself : undefined;
  return {
    names,
    skipped: [...skipped, ...files.filter(({ name }) => !explained.has(name))],
    wholeCluster: backup?.isWhole ?? false,
    holders: holdersOf(names, topology, (name) => nodeIdOf(name) ?? ownId),
    currentBases: names.filter((name) => name === aof?.base?.name),
    views,
  };
}

function topologyFiles(files: FolderFile[]): FolderFile[] {
  const others = files.filter(({ kind }) => kind === 'other');
  const backup = others.filter(({ name }) => basename(name) === BACKUP_NODES);
  return backup.length > 0 ? backup : others.filter(({ name }) => NODE_CONFIG.test(basename(name)));
}

async function readView(path: string): Promise<View> {
  try {
    return { path, topology: await readTopology(path) };
  } catch (error) {
    if (error instanceof InputError) return { path };
    throw error;
  }
}

/** One that stands for all, unless they are of different clusters or times. Only some show a migration. */
function commonView(views: View[]): View | undefined {
  const ownership = ({ topology }: View): string =>
    String(topology?.primaries.map(({ id, slots }) => `${id} ${slots.join()}`).sort());
  if (new Set(views.map(ownership)).size > 1) return undefined;
  return views.find(({ topology }) => topology?.migrating.length) ?? views[0];
}

function holdersOf(
  names: string[],
  topology: Topology | undefined,
  idOf: (name: string) => string | undefined,
): Map<string, Holder> {
  const holders = new Map<string, Holder>();
  for (const name of names) {
    const nodeId = idOf(name);
    const shard = topology?.primaries.find(
      ({ id, replicas }) => id === nodeId || replicas.some((replica) => replica.id === nodeId),
    );
    if (!shard) continue;
    const open = topology!.migrating.filter(({ from, to }) => from === shard.id || to === shard.id);
    holders.set(name, { id: shard.id, slots: shard.slots, openSlots: open.map(({ slot }) => slot) });
  }
  return holders;
}
