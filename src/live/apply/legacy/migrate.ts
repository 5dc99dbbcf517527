// MIGRATE: where the source dials, and how long it may block. It serves nobody until the target has answered,
// not even the cluster bus, so a source that waits for cluster-node-timeout is failed over.
import { ClusterError } from '../../../model/errors.ts';
import { formatBytes } from '../../../model/quantities.ts';
import { hasFeature } from '../../../servers/version.ts';
import type { Command } from '../../connection.ts';
import { ErrorReply } from '../../connection.ts';
import type { Endpoint } from '../../endpoint.ts';
import { splitAddress } from '../../endpoint.ts';
import { versionOf } from '../compatibility.ts';
import type { Context } from '../context.ts';
import { groupBySize } from '../groups.ts';
import { nameKeys } from '../journal.ts';
import type { SizedKey } from '../key-sizes.ts';
import { total } from '../key-sizes.ts';
import { ANY_KEYS, requireAllowed } from '../permissions.ts';
import type { Transfer } from '../steps.ts';
import type { NodeState, Survey } from '../survey.ts';

/** The outcome of one MIGRATE. */
export interface SentBatch {
  keys: SizedKey[];
  error?: ErrorReply;
  /** How many keys left the source. Some may have, even with an error. */
  moved: number;
}

/** The most that the source sends before it serves its clients again. A larger key travels alone. */
const BURST = { keys: 250, bytes: 1 << 20, commands: 8 };
/** Less would take an ordinary pause of the target, such as a fork, for a stall. */
const SHORTEST_TIMEOUT_MS = 600;
/** The slowest that one large key was seen to move, in bytes of memory. */
export const LARGE_KEY_BYTES_PER_SECOND = 25e6;

export class Migrator {
  readonly move: Transfer['move'];
  readonly source: NodeState;
  readonly target: NodeState;
  /** The largest key that blocks its node for well under the node timeout. */
  readonly largestSafeKey: number;
  /** The largest argument that the target accepts. */
  readonly largestPayload: number;
  readonly #endpoint: Endpoint;
  readonly #nodeTimeoutMs: number;
  /** How long a burst may wait for a stalled target. Each MIGRATE in it waits anew, so they share this. */
  readonly #burstMs: number;

  constructor({ move, source, target }: Transfer, { primaries }: Survey, { tls, timeoutMs }: Context) {
    [this.move, this.source, this.target] = [move, source, target];
    this.#endpoint = endpointFor(source, target, tls);
    this.#nodeTimeoutMs = Math.min(...primaries.map(({ config }) => Number(config['cluster-node-timeout'])));
    this.#burstMs = Math.min(this.#nodeTimeoutMs / 3, timeoutMs);
    this.largestSafeKey = (LARGE_KEY_BYTES_PER_SECOND * this.#nodeTimeoutMs * 2) / 3 / 1000;
    const limits = ['proto-max-bulk-len', 'client-query-buffer-limit'].map((name) =>
      Number(target.config[name]),
    );
    this.largestPayload = Math.min(...limits);
  }

  /** Every command of a legacy migration, those for settling a timeout included. */
  async requirePermissions(): Promise<void> {
    const [key] = ANY_KEYS;
    const both: Command[] = [
      ['CLUSTER', 'SETSLOT', 0, 'STABLE'],
      ['ASKING'],
      ['DUMP', key],
      ['MEMORY', 'USAGE', key],
    ];
    await requireAllowed(this.source.connection, [
      ...both,
      ['MIGRATE', '', 0, '', 0, 1, 'KEYS', ...ANY_KEYS],
      ...(hasFeature(versionOf(this.source), 'countsMigrateTimeouts') ? [] : [['SLOWLOG', 'GET'] as Command]),
    ]);
    await requireAllowed(this.target.connection, [
      ...both,
      ['RESTORE-ASKING', key, 0, ''],
      ['SELECT', 0],
      ['WATCH', ...ANY_KEYS],
      ['DEL', ...ANY_KEYS],
      ['CLIENT', 'KILL', 'ID', 0],
    ]);
  }

  async requireMovable({ key, slot, database, size }: SizedKey): Promise<void> {
    if (size <= Math.min(this.largestSafeKey, this.largestPayload)) return;
    const subject = `The key ${nameKeys([key])} in slot ${slot} takes ${formatBytes(size)}`;
    if (size > this.largestSafeKey) {
      const needed = Math.ceil((this.#nodeTimeoutMs * size) / this.largestSafeKey / 1000 + 1) * 1000;
      throw new ClusterError(
        'key-too-large',
        `${subject}. MIGRATE could block ${this.source.node.address} long enough for a failover. Split the key, or set cluster-node-timeout to ${needed} on every node while it moves.`,
      );
    }
    await this.source.connection.select(database);
    const payload = (await this.source.connection.optional('DUMP', key)) as Buffer | null | undefined;
    if ((payload?.length ?? 0) <= this.largestPayload) return;
    throw new ClusterError(
      'key-too-large',
      `${subject}, more than ${this.target.node.address} accepts at once. Raise its proto-max-bulk-len and client-query-buffer-limit.`,
    );
  }

  /**
   * Unless the source dials the very address at which this run has reached the target, it tries that address with
   * a key of a slot that is still closed. The target's refusal proves the way and the login, and nothing is copied.
   */
  async requireReachable(sample: SizedKey): Promise<void> {
    const { host, port } = this.#endpoint;
    if (`${host}:${port}` === this.target.connection.address) return;
    await this.source.connection.select(sample.database);
    const [reply] = await this.source.connection.attempt([this.#command([sample], this.#burstMs, ['COPY'])]);
    // A node that has yet to join knows of no owner.
    if (!(reply instanceof ErrorReply) || /MOVED |CLUSTERDOWN /.test(reply.reply)) return;
    throw new ClusterError(
      'migrate-failed',
      `${this.source.node.address} cannot send keys to ${host}:${port}: ${reply.reply}. Check the firewall between them, and the target's cluster-announce-ip and cluster-announce-port.`,
    );
  }

  /** Splits keys, which come slot by slot, into bursts of batches. One MIGRATE may name the keys of one slot only. */
  toBursts(keys: SizedKey[], cautious: boolean): SizedKey[][][] {
    const batches = [...Map.groupBy(keys, ({ slot }) => slot).values()].flatMap((ofSlot) =>
      groupBySize(ofSlot, ({ size }) => size, BURST.bytes, BURST.keys),
    );
    const share = (batch: SizedKey[]): number =>
      Math.max(batch.length / BURST.keys, total(batch, 'size') / BURST.bytes);
    const commands = cautious ? 1 : Math.min(BURST.commands, Math.floor(this.#burstMs / SHORTEST_TIMEOUT_MS));
    return groupBySize(batches, share, 1, commands);
  }

  /** Sends one burst, all of one database. An error does not say which keys moved, so the slot is counted around it. */
  async send(burst: SizedKey[][], replace: boolean): Promise<SentBatch[]> {
    const { connection } = this.source;
    await connection.select(burst[0][0].database);
    const replies = await connection.attempt(
      burst.flatMap((batch) => {
        const count: Command = ['CLUSTER', 'COUNTKEYSINSLOT', batch[0].slot];
        return [count, this.#command(batch, this.#burstMs / burst.length, replace ? ['REPLACE'] : []), count];
      }),
    );
    return burst.map((keys, at) => {
      const [before, reply, after] = replies.slice(3 * at, 3 * at + 3);
      const moved =
        Buffer.isBuffer(reply) && reply.toString() === 'NOKEY' ? 0 : Number(before) - Number(after);
      return { keys, moved, error: reply instanceof ErrorReply ? reply : undefined };
    });
  }

  #command(keys: SizedKey[], timeoutMs: number, flags: string[]): Command {
    const { host, port } = this.#endpoint;
    const { credentials } = this.target.connection;
    const login = credentials.length > 0 ? [credentials.length > 1 ? 'AUTH2' : 'AUTH', ...credentials] : [];
    const names = keys.map(({ key }) => key);
    return [
      'MIGRATE',
      host,
      port,
      '',
      keys[0].database,
      Math.ceil(timeoutMs),
      ...flags,
      ...login,
      'KEYS',
      ...names,
    ];
  }
}

/**
 * CLUSTER NODES gives the address for clients like the one that asks. MIGRATE uses TLS if and only if the source has
 * tls-cluster, and should not pass through whatever Valkey's cluster-announce-client settings put before clients.
 */
function endpointFor(source: NodeState, target: NodeState, clientTls: boolean): Endpoint {
  const { config } = target;
  const listed = splitAddress(
    (source.view.primaries.find(({ id }) => id === target.node.id) ?? target.node).address,
  );
  const tls = source.config['tls-cluster'] === 'yes';
  const name = tls ? 'tls-port' : 'port';
  const ownPort = Number(config[`cluster-announce-${name}`]) || Number(config[name]);
  const port =
    tls !== clientTls || Number(config[`cluster-announce-client-${name}`]) > 0 ? ownPort : listed.port;
  if (port > 0) return { host: config['cluster-announce-ip'] || listed.host, port };
  throw new ClusterError(
    'no-route',
    `${source.node.address} has tls-cluster ${tls ? 'yes' : 'no'}, so it would send keys to the ${name} of ${target.node.address}, which has none. Give both nodes the same TLS settings.`,
  );
}
