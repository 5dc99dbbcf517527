// The commands that carry out a change, and its bare ranges.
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
  const entry = endpointOf(
    nodes.find(({ added, failed, after }) => !added && !failed && after.slots > 0) ?? nodes[0],
  );
  const replicas = missingReplicas(change, view);
  const joining = nodes.filter(({ added, received }) => added && received.slots > 0);
  const flags = [
    ...joining.flatMap((node) => {
      const count = replicas.find(([{ id }]) => id === node.id)?.[1] ?? 0;
      return [
        '--join',
        [endpointOf(node), ...newReplicas(node, count)].map((endpoint) => endpoint.join(':')).join(','),
      ];
    }),
    ...(nodes.some(({ added, removed }) => removed && !added) ? ['--forget'] : []),
  ];
  const blocks = [
    ...step(
      'Before any data moves, start and join these replicas, so that the moved keys keep as many copies as ' +
        'they have now. If add-node finds that the nodes do not agree yet, run it again a few seconds later.',
      replicas.filter(([{ added }]) => !added).flatMap(([node, count]) => addReplicas(node, count)),
    ),
    ...step(
      `${joining.length > 0 ? 'Start the new nodes, empty and in cluster mode. ' : ''}Save this result with --out plan.json. ` +
        'The first command checks it against the cluster and changes nothing. The second carries it out.',
      moves.length + flags.length > 0 ? applyCommands(entry, flags) : [],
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

function newReplicas(primary: Node, count: number): Endpoint[] {
  const name = NODE_ID.test(primary.id) ? primary.address : primary.id;
  return Array.from({ length: count }, (_, index) => placeholder(`${name}-replica-${index + 1}`));
}

function addReplicas(primary: Node, count: number): string[] {
  const rest = `${endpointOf(primary).join(':')} --cluster-slave --cluster-master-id ${idOf(primary)}`;
  return newReplicas(primary, count).map(
    (replica) => `redis-cli --cluster add-node ${replica.join(':')} ${rest}`,
  );
}

function applyCommands([host, port]: Endpoint, flags: string[]): string[] {
  const url = `redis://${host.includes(':') ? `[${host}]` : host}:${port}`;
  const check = ['slotscope', 'apply', 'plan.json', '--cluster', url, ...flags].map(shellWord).join(' ');
  return [check, `${check} --undo-out undo.json --execute`];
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
