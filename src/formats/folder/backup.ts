// A folder made by `redis-cli --cluster backup`. A second backup into it replaces nodes.json and the files of
// today's primaries, but leaves those of nodes that have since failed over, moved or left.
import { basename } from 'node:path';
import { InputError } from '../../model/errors.ts';
import { counted } from '../../model/quantities.ts';
import type { ClusterNode, Primary, Topology } from '../../topology/topology.ts';
import type { Choice, FolderFile } from './files.ts';
import { newerFirst } from './files.ts';

const BACKUP_NAME = /-node-.*-[\da-f]{40}/;
const NODE_ID = /[\da-f]{40}/;

export interface BackupChoice extends Choice {
  /** Whether each primary that owns slots is known to have its file. */
  isWhole: boolean;
}

/** The id of the node that a file is named after. */
export function nodeIdOf(name: string): string | undefined {
  return NODE_ID.exec(basename(name))?.[0];
}

/** One file for each primary. Refuses a backup that lacks one. */
export function chooseBackup(folder: string, files: FolderFile[], { primaries }: Topology): BackupChoice {
  const byNode = Map.groupBy(files, ({ name }) => nodeIdOf(name));
  const own = new Map(primaries.map((primary) => [primary, fileOf(primary, byNode)]));
  const times = [...own.values()].flatMap((file) => (file ? [file.takenAt ?? 0] : []));
  // People save replicas to spare the primaries. But a replica's file may also date from its time as a primary.
  const isRecent = (file?: FolderFile): boolean =>
    file !== undefined && (times.length === 0 || (file.takenAt ?? 0) > Math.min(...times));
  const chosen = new Set<FolderFile>();
  const missing: Primary[] = [];
  for (const [primary, ownFile] of own) {
    const file = ownFile ?? primary.replicas.map((replica) => fileOf(replica, byNode)).find(isRecent);
    if (file) chosen.add(file);
    else if (primary.slots.length > 0) missing.push(primary);
  }

  const listed = new Set(primaries.flatMap(({ id, replicas }) => [id, ...replicas.map(({ id }) => id)]));
  const isNamed = ({ name }: FolderFile): boolean =>
    BACKUP_NAME.test(basename(name)) || listed.has(nodeIdOf(name)!);
  const renamed = files.filter((file) => !isNamed(file));
  if (missing.length > renamed.length && renamed.length < files.length) throw incomplete(folder, missing);
  if (missing.length > 0) for (const file of renamed) chosen.add(file);

  const primaryIds = new Set(primaries.map(({ id }) => id));
  const reasonFor = (id = ''): string => {
    if (primaryIds.has(id)) return 'an older or second copy of a primary in nodes.json';
    return listed.has(id) ? 'from a node that nodes.json lists as a replica' : 'from no node in nodes.json';
  };
  return {
    chosen: files.filter((file) => chosen.has(file)),
    skipped: files
      .filter((file) => !chosen.has(file))
      .map(({ name }) => ({ name, reason: reasonFor(nodeIdOf(name)) })),
    isWhole: missing.length === 0,
  };
}

/** A node that changed its address has a file under each. */
function fileOf(
  { id, address }: ClusterNode,
  byNode: Map<string | undefined, FolderFile[]>,
): FolderFile | undefined {
  const files = (byNode.get(id) ?? []).toSorted(newerFirst);
  const ending = `-${address.replace(/:(\d+)$/, '-$1')}-${id}`;
  return files.find(({ name }) => basename(name).includes(ending)) ?? files[0];
}

function incomplete(folder: string, [first, ...others]: Primary[]): InputError {
  const more =
    others.length > 0 ? ` or of ${counted(others.length, 'other primary', 'other primaries')}` : '';
  return new InputError(
    'incomplete-backup',
    `${folder}: this backup has no file of ${first.address} (${first.id})${more}, so the totals would be short. Take the backup again, or name the files to read only those.`,
  );
}
