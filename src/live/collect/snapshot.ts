// A node's RDB snapshot, streamed into the kernel as if we were a replica that wants no commands afterwards.
import type { ReadResult } from '../../formats/format.ts';
import { describeSnapshot } from '../../formats/rdb/describe.ts';
import { Walk } from '../../formats/rdb/walk.ts';
import { streamReader } from '../../io/reader.ts';
import type { Chunks } from '../../io/source.ts';
import type { TallySettings } from '../../kernel/tally/index.ts';
import { unpackCounts } from '../../kernel/tally/packed.ts';
import { ClusterError } from '../../model/errors.ts';
import { formatBytes } from '../../model/quantities.ts';
import type { Counts } from '../../profile/counts.ts';
import type { Thread } from '../../scan/task.ts';
import type { ClusterNode } from '../../topology/topology.ts';
import type { Cluster } from '../cluster.ts';
import { nodesOf } from '../cluster.ts';
import type { Connection } from '../connection.ts';
import { ErrorReply } from '../connection.ts';
import { splitAddress } from '../endpoint.ts';
import { type Info, readInfo } from '../info.ts';

/** Pages that are written to while the child runs get copied. At least this share of them is allowed for. */
const COPIED_SHARE = 0.25;
const LONGEST_HEADER = 4096;

/** Lets one node of a host fork at a time. */
export class Snapshots {
  readonly #cluster: Cluster;
  readonly #lastOnHost = new Map<string, Promise<unknown>>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  read(node: ClusterNode, settings: TallySettings, thread: Thread): Promise<ReadResult<Counts>> {
    const turn = (this.#lastOnHost.get(hostOf(node)) ?? Promise.resolve()).then(() =>
      this.#read(node, settings, thread),
    );
    this.#lastOnHost.set(hostOf(node), turn);
    return turn;
  }

  async #read(node: ClusterNode, settings: TallySettings, thread: Thread): Promise<ReadResult<Counts>> {
    const connection = await this.#cluster.connect(node);
    const info = await readInfo(connection, 'default');
    requireRoom(node.address, info, await this.#neighbours(node));
    await connection.call('REPLCONF', 'capa', 'eof');
    await connection.optional('REPLCONF', 'rdb-only', 1);
    // Valkey otherwise writes an older format, which cannot hold the expiry of hash fields.
    if (info.valkey_version) await connection.optional('REPLCONF', 'version', info.valkey_version);
    await using reader = streamReader(payload(connection));
    const walked = await new Walk(reader, settings, thread).run();
    const result = describeSnapshot(settings.name, walked, walked.ending!);
    return { ...result, counts: unpackCounts(result.counts) };
  }

  /** The INFO of the other nodes on the same host, as far as they answer. */
  async #neighbours(node: ClusterNode): Promise<Info[]> {
    const others = nodesOf(this.#cluster.topology).filter(
      (other) => other.id !== node.id && !other.failed && hostOf(other) === hostOf(node),
    );
    const infos = await Promise.allSettled(
      others.map(async (other) => readInfo(await this.#cluster.connect(other), 'memory')),
    );
    return infos.flatMap((info) => (info.status === 'fulfilled' ? [info.value] : []));
  }
}

function hostOf({ address }: ClusterNode): string {
  return splitAddress(address).host;
}

/** A server that does not tell its host's memory is taken at the user's word. */
export function requireRoom(address: string, info: Info, neighbours: Info[]): void {
  const total = Number(info.total_system_memory);
  const used = [info, ...neighbours].reduce((sum, node) => sum + Number(node.used_memory_rss ?? 0), 0);
  const needed = Math.max(COPIED_SHARE * Number(info.used_memory_rss), Number(info.rdb_last_cow_size ?? 0));
  if (!(total > 0 && used + needed > total)) return;
  throw new ClusterError(
    'no-room-to-fork',
    `A snapshot of ${address} may take ${formatBytes(needed)} more, and the nodes on its host already hold ${formatBytes(used)} of ${formatBytes(total)}. Leave out --via snapshot: a scan needs no room.`,
  );
}

/** The bytes of the snapshot. The server either gives their number first, or a mark that will end them. */
async function* payload(connection: Connection): Chunks {
  let header: Buffer | undefined = Buffer.alloc(0);
  let [left, mark, tail] = [Infinity, Buffer.alloc(0) as Buffer, Buffer.alloc(0) as Buffer];
  try {
    for await (let chunk of connection.stream('SYNC')) {
      if (header) {
        // Until the snapshot is ready, line ends show that the server is alive.
        header = Buffer.concat([header, chunk]);
        while (header[0] === 0x0a) header = header.subarray(1);
        const end: number = header.indexOf('\r\n');
        if (end < 0 && header.length < LONGEST_HEADER) continue;
        const line = header.toString('latin1', 0, Math.max(0, end));
        const [, eof, length] = /^\$(?:EOF:(\w{40})|(\d+))$/.exec(line) ?? [];
        if (!eof && !length)
          throw new ErrorReply(connection.address, ['SYNC'], line.slice(1) || 'no snapshot came');
        [chunk, header] = [header.subarray(end + 2), undefined];
        [left, mark] = eof ? [Infinity, Buffer.from(eof)] : [Number(length), mark];
      }
      yield chunk.subarray(0, Math.min(left, chunk.length));
      if ((left -= chunk.length) <= 0) return;
      if (mark.length === 0) continue;
      tail = Buffer.concat([tail, chunk.subarray(-mark.length)]).subarray(-mark.length);
      if (tail.equals(mark)) return;
    }
  } catch (error) {
    if (!(error instanceof ClusterError && error.code === 'unreachable')) throw error;
    throw new ClusterError(
      error.code,
      `The connection to ${connection.address} was lost before its snapshot was complete. Its log may say why. Run again, or leave out --via snapshot.`,
    );
  }
}
