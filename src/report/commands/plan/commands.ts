// The commands that carry out a change: join the new nodes, run `slotscope apply`, remove the drained nodes.
import { formatRanges } from '../../../model/slots.ts';
import type { Change, NodeChange } from '../../../plan/result.ts';
import type { Block, Section } from '../../document.ts';
import { shellWord } from '../../escape.ts';
import type { View } from './view.ts';

type Node = Pick<NodeChange, 'id' | 'address'>;
type Endpoint = [host: string, port: string];

// A node's name is users' text. What these two match needs no quoting and cannot pass for an option.
const ADDRESS = /^(\w[\w.:-]*|::[\w.:]+):([1-9]\d*)$/;
const NODE_ID = /^[\da-f]{40}$/;

export function commandsSection(change: Change, view: View): Section[] {
  const { nodes, moves } = change;
  const joining = nodes.filter(({ added, removed }) => added && !removed);
  const leaving = nodes.filter(({ added, removed }) => removed && !added);
  const entry = endpointOf(nodes.find(({ added, failed }) => !added && !failed) ?? nodes[0]);
  const survivor = endpointOf(nodes.find(({ failed, after }) => !failed && after.slots > 0) ?? nodes[0]);
  const blocks = [
    ...step(
      'Start the new primaries, empty and in cluster mode, and join them.',
      joining.map((node) => `redis-cli --cluster add-node ${endpointOf(node).join(':')} ${entry.join(':')}`),
    ),
    ...step(
      'Before any data moves, start and join these replicas, so that the moved keys keep as many copies as ' +
        'they have now. If add-node finds that the nodes do not agree yet, run it again a few seconds later.',
      missingReplicas(change, view).flatMap(([node, count]) => addReplicas(node, count)),
    ),
    ...step(
      'Save this result with --out plan.json. The first command checks it against the cluster and changes ' +
        'nothing. The second moves the slots.',
      moves.length > 0 ? applyCommands(change, entry) : [],
    ),
    ...step(
      'Only when every slot has moved, remove the drained nodes and their replicas.',
      leaving.flatMap((node) => [...node.replicas, node]).map((node) => removeNode(node, survivor)),
    ),
    ...step(
      'For tools of your own, these are the moves in order: the slots, the id of the source, and the id of ' +
        'the target. Memory may not fit in another order. --format csv gives the addresses too.',
      moves.map(({ slots, from, to }) => `${formatRanges(slots)} ${shellWord(from)} ${shellWord(to)}`),
    ),
  ];
  if (blocks.length === 0) return [];
  const text = 'Replace the words that end in _HOST or _PORT, if there are any, with real hosts and ports.';
  return [
    { id: 'commands', title: 'Commands', detail: true, blocks: [{ kind: 'paragraph', text }, ...blocks] },
  ];
}

/** Each target that has fewer working replicas than one of its sources, with how many it lacks. */
export function missingReplicas({ moves }: Change, view: View): [node: NodeChange, count: number][] {
  const replicasOf = (id: string): number => view.node(id).replicas.filter(({ failed }) => !failed).length;
  return [...Map.groupBy(moves, ({ to }) => to)].flatMap(([to, incoming]) => {
    const count = Math.max(...incoming.map(({ from }) => replicasOf(from))) - replicasOf(to);
    return count > 0 ? [[view.node(to), count]] : [];
  });
}

function step(text: string, lines: string[]): Block[] {
  if (lines.length === 0) return [];
  return [
    { kind: 'paragraph', text },
    { kind: 'commands', lines },
  ];
}

function addReplicas(primary: Node, count: number): string[] {
  const name = NODE_ID.test(primary.id) ? primary.address : primary.id;
  return Array.from({ length: count }, (_, index) => {
    const addresses = [placeholder(`${name}-replica-${index + 1}`), endpointOf(primary)];
    const role = `--cluster-slave --cluster-master-id ${idOf(primary)}`;
    return `redis-cli --cluster add-node ${addresses.map((each) => each.join(':')).join(' ')} ${role}`;
  });
}

function applyCommands({ nodes }: Change, [host, port]: Endpoint): string[] {
  const url = `redis://${host.includes(':') ? `[${host}]` : host}:${port}`;
  const pairs = nodes
    .filter(({ id, added, received }) => added && received.slots > 0 && !NODE_ID.test(id))
    .flatMap((node) => ['--node', `${node.id}=${endpointOf(node).join(':')}`]);
  const check = ['slotscope', 'apply', 'plan.json', '--cluster', url, ...pairs].map(shellWord).join(' ');
  return [check, `${check} --execute`];
}

/** del-node has to reach the node that it removes, so a failed node is only forgotten by the others. */
function removeNode(node: Node & { failed: boolean }, survivor: Endpoint): string {
  return node.failed
    ? `redis-cli --cluster call ${survivor.join(':')} CLUSTER FORGET ${idOf(node)}`
    : `redis-cli --cluster del-node ${survivor.join(':')} ${idOf(node)}`;
}

function endpointOf({ id, address }: Node): Endpoint {
  const [, host, port] = ADDRESS.exec(address) ?? [];
  return host ? [host, port] : placeholder(id);
}

/** `NEW_1_HOST` and `NEW_1_PORT` for `new-1`. */
function placeholder(name: string): Endpoint {
  const word = name.replace(/\W/g, '_').toUpperCase();
  return [`${word}_HOST`, `${word}_PORT`];
}

/** The node's id or, where the topology does not give it, a command that asks the node. */
function idOf(node: Node): string {
  const [host, port] = endpointOf(node);
  return NODE_ID.test(node.id) ? node.id : `"$(redis-cli -h ${host} -p ${port} CLUSTER MYID)"`;
}
