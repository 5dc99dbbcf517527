// Real servers on loopback. `.ci/servers` installs the builds.
import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Valkey } from 'iovalkey';

/** `system` is the redis-server on the PATH. */
export type Build = 'system' | 'redis-6.2' | 'redis-7.2' | 'redis-7.4' | 'redis-8.8' | 'valkey-9.1';

type Directives = Record<string, string | number>;

export interface ServerOptions {
  /** Directives as in redis.conf, such as `{ maxmemory: '8mb' }`, or a function of the server's port that gives them. */
  config?: Directives | ((port: number) => Directives);
  /** Required of clients and replicas. */
  password?: string;
  /** File paths. With them, every link of the server uses TLS. */
  tls?: { ca: string; cert: string; key: string };
}

export type Server = Awaited<ReturnType<typeof startServer>>;
export type Node = Awaited<ReturnType<typeof startNode>>;

const HOST = '127.0.0.1';
const FOLDER = process.env.SLOTSCOPE_SERVERS ?? join(homedir(), '.cache/slotscope/servers');

/** The path of a build's `server`, `cli` or `check-rdb`, if it is installed. */
export function program(build: Build, name = 'server') {
  const candidates =
    build === 'system'
      ? (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, `redis-${name}`))
      : [join(FOLDER, build, 'bin', `${build.split('-')[0]}-${name}`)];
  return candidates.find((path) => existsSync(path));
}

/** For `describe.skipIf(lacks(build))`. In CI nothing is skipped, so a missing build fails its tests. */
export function lacks(build: Build) {
  return program(build) === undefined && process.env.CI !== 'true';
}

/** Retries until `check` stops throwing, and gives its result. */
export async function eventually<T>(check: () => T | Promise<T>) {
  for (const deadline = Date.now() + 60_000; ; await sleep(25)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** A standalone server with a connected `client`. `folder` is where SAVE writes dump.rdb. */
export async function startServer(build: Build, { config = {}, password, tls }: ServerOptions = {}) {
  const path = program(build);
  if (!path) throw new Error(`The ${build} server is not installed. Run .ci/servers.`);
  const folder = mkdtempSync(join(tmpdir(), 'slotscope-server-'));
  const directives = (port: number) => ({
    bind: HOST,
    dir: folder,
    save: '',
    'repl-diskless-sync-delay': 0,
    ...(password && { requirepass: password, masterauth: password }),
    ...(tls ? tlsDirectives(port, tls) : { port }),
    ...(typeof config === 'function' ? config(port) : config),
  });
  const started = await listen(path, directives);
  const { port } = started;
  let { child } = started;
  // The tests' own client trusts the server that it has just started.
  const secure = tls && { rejectUnauthorized: false };
  const client = new Valkey({ host: HOST, port, password, tls: secure, retryStrategy: () => null });
  client.on('error', () => {});
  // The log goes to a pipe, and a server that fills it during a synchronous spawn would stop answering.
  await client.config('SET', 'loglevel', 'warning');
  const address = `${HOST}:${port}`;
  const crash = async () => {
    client.disconnect();
    if (child.kill('SIGKILL')) await once(child, 'exit');
  };
  /** After a crash, with the same port and folder. */
  const restart = async () => {
    ({ child } = await listen(path, directives, port));
    await client.connect();
    await client.config('SET', 'loglevel', 'warning');
  };
  const stop = async () => {
    await crash();
    rmSync(folder, { recursive: true, force: true });
  };
  // As if its machine had stalled: the system still accepts connections and bytes for it.
  const [freeze, thaw] = (['SIGSTOP', 'SIGCONT'] as const).map((signal) => () => void child.kill(signal));
  const url = `${tls ? 'rediss' : 'redis'}://${address}`;
  return {
    host: HOST,
    port,
    address,
    url,
    folder,
    client,
    pid: child.pid!,
    stop,
    crash,
    restart,
    freeze,
    thaw,
  };
}

/** Primaries with equal runs of slots, then `empty` primaries with none. `replicas` is per slot owner. */
export async function startCluster(
  build: Build,
  {
    primaries: owners = 3,
    empty = 0,
    replicas: copies = 0,
    ...options
  }: ServerOptions & { primaries?: number; empty?: number; replicas?: number } = {},
) {
  const nodes: Node[] = [];
  const stop = async () => {
    await Promise.all(nodes.map((node) => node.stop()));
  };
  try {
    while (nodes.length < owners * (1 + copies) + empty) nodes.push(await startNode(build, options));
    const [primaries, replicas] = [nodes.slice(0, owners + empty), nodes.slice(owners + empty)];
    for (const [index, { client }] of primaries.entries()) {
      await client.call('CLUSTER', 'SET-CONFIG-EPOCH', index + 1);
      if (index < owners) await client.call('CLUSTER', 'ADDSLOTS', ...equalShare(index, owners));
    }
    await introduce(nodes, nodes);
    await settled(nodes);
    for (const [index, { client }] of replicas.entries())
      await client.call('CLUSTER', 'REPLICATE', primaries[index % owners].id);
    for (const { client } of replicas) await replyHas(client, ['INFO', 'replication'], 'link_status:up');
    await introduce(replicas, nodes);
    await settled(nodes);
    return { url: nodes[0].url, nodes, primaries, replicas, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Adds a node, which may be of another build, as an empty primary or as a replica of `primary`. */
export async function joinNode(
  { nodes }: { nodes: Node[] },
  build: Build,
  options: ServerOptions = {},
  primary?: Node,
) {
  const node = await startNode(build, options);
  nodes.push(node);
  await introduce([node], nodes);
  await settled(nodes);
  if (!primary) return node;
  await node.client.call('CLUSTER', 'REPLICATE', primary.id);
  await replyHas(node.client, ['INFO', 'replication'], 'link_status:up');
  await introduce([node], nodes);
  await settled(nodes);
  return node;
}

/** Waits until the nodes know each other and agree on roles and slots. */
export async function settled(nodes: Node[]) {
  await eventually(async () => {
    const views = await Promise.all(nodes.map(viewOf));
    if (new Set(views).size > 1 || views[0].split('\n').length !== nodes.length)
      throw new Error(`The nodes disagree:\n${views.join('\n\n')}`);
  });
  for (const { client } of nodes) await replyHas(client, ['CLUSTER', 'INFO'], 'cluster_state:ok');
}

/** A meeting carries a node's role and slots at once, where gossip takes seconds. */
async function introduce(callers: Node[], nodes: Node[]) {
  for (const caller of callers)
    for (const { port } of nodes)
      if (port !== caller.port) await caller.client.call('CLUSTER', 'MEET', HOST, port);
}

async function viewOf({ client }: Node) {
  const lines = String(await client.call('CLUSTER', 'NODES'))
    .trim()
    .split('\n');
  return lines
    .map((line) => line.replace('myself,', '').split(' '))
    .map(([id, , flags, primary, , , , , ...slots]) => [id, flags, primary, ...slots].join(' '))
    .sort()
    .join('\n');
}

function replyHas(client: Valkey, [command, ...args]: string[], text: string) {
  return eventually(async () => {
    const reply = String(await client.call(command, ...args));
    if (!reply.includes(text)) throw new Error(`No ${text} in:\n${reply}`);
  });
}

async function startNode(build: Build, { config, ...options }: ServerOptions) {
  const server = await startServer(build, {
    ...options,
    config: (port) => ({
      'cluster-enabled': 'yes',
      ...(typeof config === 'function' ? config(port) : config),
    }),
  });
  return { ...server, id: String(await server.client.call('CLUSTER', 'MYID')) };
}

function equalShare(index: number, shares: number) {
  const [from, end] = [index, index + 1].map((edge) => Math.round((edge * 16384) / shares));
  return Array.from({ length: end - from }, (_, offset) => from + offset);
}

function tlsDirectives(port: number, { ca, cert, key }: NonNullable<ServerOptions['tls']>) {
  return {
    port: 0,
    'tls-port': port,
    'tls-ca-cert-file': ca,
    'tls-cert-file': cert,
    'tls-key-file': key,
    'tls-auth-clients': 'optional',
    'tls-cluster': 'yes',
    'tls-replication': 'yes',
  };
}

/** The server's own bind decides whether a port is free, so parallel test files cannot race for one. */
async function listen(path: string, directives: (port: number) => object, fixedPort?: number) {
  for (;;) {
    // The cluster bus is 10,000 higher; both stay below the ports that the system hands to clients.
    const port = fixedPort ?? randomInt(12_000, 22_000);
    const args = Object.entries(directives(port)).flatMap(([name, value]) => [`--${name}`, String(value)]);
    const child = spawn(path, args, { stdio: ['ignore', 'pipe', 'pipe'] });
    const kill = () => child.kill('SIGKILL');
    process.setMaxListeners(0).once('exit', kill);
    child.once('exit', () => process.off('exit', kill));
    let log = '';
    const ready = await new Promise((resolve, reject) => {
      for (const stream of [child.stdout, child.stderr])
        stream.on('data', (text) => /ready to accept/i.test((log += text)) && resolve(true));
      child.once('error', reject).once('close', () => resolve(false));
    });
    if (ready) return { child, port };
    if (fixedPort || !log.includes('Address already in use'))
      throw new Error(`${path} did not start:\n${log}`);
  }
}
