// CLUSTER SETSLOT for many slots at once. A node saves its configuration once for all that it reads together, so one
// pipeline does for most. Valkey holds each command until its replicas have it, so there they go side by side.
import { hasFeature } from '../../../servers/version.ts';
import type { Command } from '../../connection.ts';
import { Connection } from '../../connection.ts';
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
    try {
      await Promise.all(
        connections.map((connection, index) => {
          const own = slots.filter((_, at) => at % connections.length === index);
          return connection.all(own.map((slot): Command => ['CLUSTER', 'SETSLOT', slot, ...rest]));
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
