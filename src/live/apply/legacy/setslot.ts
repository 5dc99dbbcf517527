// CLUSTER SETSLOT for many slots at once. A node saves its configuration once for all that it reads together, so one
// pipeline does for most. Valkey holds each command until its replicas have it, so there they go side by side.
import { keySlot } from '../../../model/key-slot.ts';
import { hasFeature } from '../../../servers/version.ts';
import type { Command, ErrorReply, Reply } from '../../connection.ts';
import { accepted, Connection } from '../../connection.ts';
import type { Access } from '../../endpoint.ts';
import { splitAddress } from '../../endpoint.ts';
import { versionOf } from '../compatibility.ts';
import type { NodeState } from '../survey.ts';

const EXTRA_CONNECTIONS = 31;

export class SlotSetter implements Disposable {
  readonly #access: Access;
  /** By node id, the connections beside the run's own. */
  readonly #extras = new Map<string, Connection[]>();

  constructor(access: Access) {
    this.#access = access;
  }

  async set(node: NodeState, slots: number[], state: string, peer?: NodeState): Promise<void> {
    const waits = hasFeature(versionOf(node), 'replicatedSetSlot');
    // By default it gives up on its replicas after two seconds.
    const rest = [
      state,
      ...(peer ? [peer.node.id] : []),
      ...(waits ? ['TIMEOUT', this.#access.timeoutMs] : []),
    ];
    const spread = waits && Number(node.info.connected_slaves) > 0 && slots.length > 1;
    const connections = [node.connection, ...(spread ? await this.#extrasFor(node) : [])];
    const claims = state === 'NODE' && peer?.node.id === node.node.id && slots.length > 0;
    try {
      await Promise.all(
        connections.map(async (connection, index) => {
          const own = slots.filter((_, at) => at % connections.length === index);
          const commands = own.map((slot): Command => ['CLUSTER', 'SETSLOT', slot, ...rest]);
          await (claims && !waits
            ? runUnlessPaused(connection, commands, keyIn(own))
            : connection.all(commands));
        }),
      );
    } catch (error) {
      this[Symbol.dispose]();
      throw error;
    }
  }

  [Symbol.dispose](): void {
    for (const connection of [...this.#extras.values()].flat()) connection.close();
    this.#extras.clear();
  }

  /** Makes do with as many as the node lets in. */
  async #extrasFor({ node, connection }: NodeState): Promise<Connection[]> {
    if (!this.#extras.has(node.id)) {
      const names = [splitAddress(node.address).host, ...(node.hostname ? [node.hostname] : [])];
      const open = async (): Promise<Connection> => {
        const extra = await Connection.open(splitAddress(connection.address), this.#access, { names });
        await extra.call('CLUSTER', 'INFO');
        return extra;
      };
      const opened = await Promise.allSettled(Array.from({ length: EXTRA_CONNECTIONS }, open));
      this.#extras.set(
        node.id,
        opened.flatMap((one) => (one.status === 'fulfilled' ? [one.value] : [])),
      );
    }
    return this.#extras.get(node.id)!.filter(({ closed }) => !closed);
  }
}

/**
 * Redis runs SETSLOT even while it is paused for a planned failover, and would stay a primary with just those slots.
 * A transaction with a write in it waits for the pause to end, and no pause can begin halfway through it. The write is
 * a RESTORE of an empty payload, which always fails.
 */
async function runUnlessPaused(connection: Connection, commands: Command[], key: string): Promise<void> {
  const replies = await connection.all([
    ['ASKING'],
    ['MULTI'],
    ['RESTORE-ASKING', key, 0, ''],
    ...commands,
    ['EXEC'],
  ]);
  for (const reply of (replies.at(-1) as (Reply | ErrorReply)[]).slice(1)) accepted(reply);
}

/** Some key name that leads to one of the slots. */
function keyIn(slots: number[]): string {
  const wanted = new Set(slots);
  for (let number = 0; ; number++) if (wanted.has(keySlot(`${number}`))) return `${number}`;
}
