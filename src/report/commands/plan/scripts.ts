// Shell scripts that carry out a change. A node's name is users' text, so only what is plainly a
// host, a port or an id is written into a command; the operator supplies the rest in variables.
import type { Change, Move, NodeChange } from '../../../plan/result.ts';
import type { Block, Section } from '../../document.ts';

interface Endpoint {
  host: string;
  port: string;
  /** Undefined where the server has to be asked. */
  id?: string;
  /** The line that insists on the variables, if there are any. */
  guard?: string;
}

type Member = Pick<NodeChange, 'id' | 'address'>;
type Locate = (node: Member) => Endpoint;

const ADDRESS = /^(\w[\w.:-]*|::[\w.:]+):([1-9]\d*)$/;
const NODE_ID = /^[\da-f]{40}$/;

function locate({ id, address }: Member, ordinal: number): Endpoint {
  const known = NODE_ID.test(id) ? id : undefined;
  const [, host, port] = ADDRESS.exec(address) ?? [];
  if (host) return { host, port, id: known };
  const name = /^(new|node)-\d+$/.test(id) ? id.replace('-', '_').toUpperCase() : `SERVER_${ordinal}`;
  const guard = `: "\${${name}_HOST:?}" "\${${name}_PORT:?}" # ${id.replace(/[^\w.:-]/g, '?')}`;
  return { host: `"$${name}_HOST"`, port: `"$${name}_PORT"`, id: known, guard };
}

/** Gives the lines of `write`, after those that make a script stop at the first error. */
function script(ordinals: Map<string, number>, write: (at: Locate) => string[]): Block {
  const guards = new Set<string>();
  const lines = write((node) => {
    const endpoint = locate(node, ordinals.get(node.id)!);
    if (endpoint.guard) guards.add(endpoint.guard);
    return endpoint;
  });
  return { kind: 'commands', lines: ['set -eu', ...guards, ...lines] };
}

const client = (program: string, { host, port }: Endpoint): string => `${program} -e -h ${host} -p ${port}`;
const hostAndPort = ({ host, port }: Endpoint): string => `${host}:${port}`;
const idOf = (program: string, node: Endpoint): string =>
  node.id ?? `"$(${client(program, node)} CLUSTER MYID)"`;

function moveLines(
  change: Change,
  program: string,
  at: Locate,
  start: (source: Endpoint, target: Endpoint, ranges: string) => string,
): string[] {
  const nodes = new Map(change.nodes.map((node) => [node.id, node]));
  const linesFor = ({ from, to, slots }: Move): string[] => {
    const [source, target] = [at(nodes.get(from)!), at(nodes.get(to)!)];
    return [
      ...(nodes.get(to)!.added ? [`await_node ${source.host} ${source.port} ${idOf(program, target)}`] : []),
      start(source, target, slots.flat().join(' ')),
      `await_slot ${target.host} ${target.port} ${slots[0][0]}`,
    ];
  };
  const awaitNode = [
    '# A source refuses a target that it has yet to hear of.',
    `await_node() { until ${program} -h "$1" -p "$2" CLUSTER NODES | grep -q "^$3"; do sleep 1; done; }`,
  ];
  return [
    ...(change.moves.some(({ to }) => nodes.get(to)!.added) ? awaitNode : []),
    '# A node reports statistics only for the slots that it owns. The last pause lets the others hear of it.',
    `await_slot() { until ${program} -h "$1" -p "$2" CLUSTER SLOT-STATS SLOTSRANGE "$3" "$3" | grep -q key-count; do sleep 1; done; sleep 1; }`,
    ...change.moves.flatMap(linesFor),
  ];
}

export function commandsSection(change: Change): Section[] {
  const { nodes, moves } = change;
  const everyone = nodes.flatMap((node) => [node, ...node.replicas]);
  const ordinals = new Map(everyone.map(({ id }, index) => [id, index + 1]));
  const joining = nodes.filter(({ added, removed }) => added && !removed);
  const leaving = nodes.filter(({ added, removed }) => removed && !added);
  const seed = nodes.find(({ added, failed }) => !added && !failed) ?? nodes[0];
  const survivor = nodes.find(({ failed, after }) => !failed && after.slots > 0) ?? seed;
  const blocks: Block[] = [];
  const step = (text: string, write: (at: Locate) => string[]): number =>
    blocks.push({ kind: 'paragraph', text }, script(ordinals, write));

  if (joining.length > 0) {
    step(
      'Start the new servers, empty and in cluster mode, and join them. Give them their replicas before any data moves.',
      (at) => [
        ...joining.map(
          (node) => `redis-cli --cluster add-node ${hostAndPort(at(node))} ${hostAndPort(at(seed))}`,
        ),
        ...joining.map(
          (node) =>
            `until ${client('redis-cli', at(node))} CLUSTER INFO | grep -q cluster_state:ok; do sleep 1; done`,
        ),
      ],
    );
  }
  if (moves.length > 0) {
    step(
      'On Redis 8.4 or later, move the slots. If a wait does not end, ask that target for CLUSTER MIGRATION STATUS ALL.',
      (at) =>
        moveLines(
          change,
          'redis-cli',
          at,
          (_, target, ranges) => `${client('redis-cli', target)} CLUSTER MIGRATION IMPORT ${ranges}`,
        ),
    );
    step(
      'Or on Valkey 9 or later. If a wait does not end, ask that source and target for CLUSTER GETSLOTMIGRATIONS.',
      (at) =>
        moveLines(
          change,
          'valkey-cli',
          at,
          (source, target, ranges) =>
            `${client('valkey-cli', source)} CLUSTER MIGRATESLOTS SLOTSRANGE ${ranges} NODE ${idOf('valkey-cli', target)}`,
        ),
    );
  }
  if (leaving.length > 0) {
    step(
      'Remove the drained nodes, replicas first. del-node sends CLUSTER FORGET to every other node, and refuses a node that still owns slots.',
      (at) =>
        leaving
          .flatMap((node) => [...node.replicas, node])
          .map((node) =>
            node.failed
              ? `redis-cli --cluster call ${hostAndPort(at(survivor))} CLUSTER FORGET ${idOf('redis-cli', at(node))}`
              : `redis-cli --cluster del-node ${hostAndPort(at(survivor))} ${idOf('redis-cli', at(node))}`,
          ),
    );
  }
  if (blocks.length === 0) return [];
  const text =
    'slotscope apply carries out the moves on any version, with checks. By hand, run each block below as a script, in ' +
    'order; these do not check memory. Set the variables that it names, and REDISCLI_AUTH if there is a password.';
  return [
    { id: 'commands', title: 'Commands', detail: true, blocks: [{ kind: 'paragraph', text }, ...blocks] },
  ];
}
