// One connection that never reconnects or resends: after a loss, nobody knows what the server carried out.
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { connect, isIP } from 'node:net';
import { addAbortSignal } from 'node:stream';
import { ClusterError, InputError } from '../model/errors.ts';
import type { Access, Endpoint } from './endpoint.ts';
import { pollUntil } from './poll.ts';
import type { Command, Reply } from './resp.ts';
import { Framer, Replies, Request } from './resp.ts';

export type { Command, Reply };

/** Commands that have been sent together. */
interface Pipeline extends PromiseWithResolvers<Replies> {
  count: number;
}

const CONNECT_TIMEOUT_MS = 10_000;
const HAS_SUBCOMMANDS = new Set([
  'ACL',
  'CLIENT',
  'CLUSTER',
  'COMMAND',
  'CONFIG',
  'FUNCTION',
  'MEMORY',
  'OBJECT',
]);

/** The server answered with an error. The connection is still good. */
export class ErrorReply extends ClusterError {
  /** In the server's words, without the arguments that it may quote. */
  readonly reply: string;

  constructor(address: string, command: Command, text: string) {
    // A server that does not know a command quotes its arguments, which may be a password.
    const reply = text.replace(/,? with args beginning[^]*/, '');
    super(reply.startsWith('NOPERM') ? 'forbidden' : 'refused', explain(address, command, reply));
    this.reply = reply;
  }

  /** Whether the command as such is out of reach: forbidden, renamed, or unknown to this version. */
  get unavailable(): boolean {
    return /^NOPERM.* to run |^ERR unknown (?:sub)?command/i.test(this.reply);
  }

  get redirected(): boolean {
    return /^(?:MOVED|ASK|TRYAGAIN) /.test(this.reply);
  }
}

export function commandName([name, subcommand]: Command): string {
  return HAS_SUBCOMMANDS.has(name) ? `${name} ${String(subcommand)}` : name;
}

function explain(address: string, command: Command, reply: string): string {
  const name = commandName(command);
  if (reply.startsWith('NOAUTH')) {
    return `${address} wants a password. Put it in SLOTSCOPE_PASSWORD, and any ACL user in SLOTSCOPE_USER.`;
  }
  if (name === 'AUTH') return `${address} refused the user or password. Check both.`;
  if (!reply.startsWith('NOPERM')) return `${address} refused ${name}: ${reply.replace(/\.$/, '')}.`;
  return reply.includes(' to run ')
    ? `The ACL on ${address} forbids ${name}. Grant +${name.toLowerCase().replace(' ', '|')} to this user.`
    : `The ACL on ${address} keeps ${name} from some keys. Grant ~* and every database to this user.`;
}

export function accepted(reply: Reply | ErrorReply): Reply {
  if (reply instanceof ErrorReply) throw reply;
  return reply;
}

/** A reply of names and values in turn. */
export function fieldsOf(reply: Reply): Record<string, string | undefined> {
  const items = (reply as (Buffer | number)[]).map(String);
  return Object.fromEntries(items.flatMap((item, at) => (at % 2 === 0 ? [[item, items[at + 1]]] : [])));
}

export class Connection {
  readonly address: string;
  /** Those that this server asked for: none if it has no password. */
  credentials: string[] = [];
  readonly #socket: Socket;
  readonly #timeoutMs: number;
  /** Oldest first. */
  readonly #waiting: Pipeline[] = [];
  readonly #framer = new Framer();
  #awaitsStream = false;
  #database = 0;
  #failure?: ClusterError;

  private constructor(address: string, socket: Socket, timeoutMs: number) {
    this.address = address;
    this.#timeoutMs = timeoutMs;
    this.#socket = socket
      .setNoDelay()
      .setKeepAlive(true, CONNECT_TIMEOUT_MS)
      .on('data', (chunk: Buffer) => {
        try {
          this.#receive(chunk);
        } catch (error) {
          this.#fail(error as Error);
        }
      })
      .on(
        'timeout',
        () => (this.#waiting.length > 0 || this.#awaitsStream) && this.#fail(new Error('timed out')),
      )
      .on('error', (error) => this.#fail(error))
      .on('close', () => this.close());
  }

  /** `names` are others that the node's certificate may carry. `signal` closes the connection. */
  static async open(
    endpoint: Endpoint,
    access: Access,
    { names = [], signal }: { names?: string[]; signal?: AbortSignal } = {},
  ): Promise<Connection> {
    const socket = access.tls ? await connectTls(endpoint, access, names) : connect(endpoint);
    if (signal) addAbortSignal(signal, socket);
    const connection = new Connection(`${endpoint.host}:${endpoint.port}`, socket, access.timeoutMs);
    try {
      const deadline = AbortSignal.timeout(Math.min(access.timeoutMs, CONNECT_TIMEOUT_MS));
      await once(socket, access.tls ? 'secureConnect' : 'connect', { signal: deadline }).catch(() => {
        throw connection.#fail(new Error('timed out'));
      });
      socket.setTimeout(access.timeoutMs);
      await connection.#authenticate(access.credentials);
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  /** Sends the request as one pipeline, and gives its replies unread. */
  async exchange({ bytes, count }: Request): Promise<Replies> {
    if (this.#failure) throw this.#failure;
    if (count === 0) return new Replies(bytes);
    const pipeline: Pipeline = { count, ...Promise.withResolvers() };
    this.#waiting.push(pipeline);
    this.#socket.write(bytes);
    return pipeline.promise;
  }

  /** Pipelines the commands, and gives each one's reply, which may be an error. */
  async attempt(commands: Command[]): Promise<(Reply | ErrorReply)[]> {
    const replies = await this.exchange(Request.of(commands));
    return commands.map((command) => replies.value((text) => new ErrorReply(this.address, command, text)));
  }

  /** For SYNC, after which the server no longer sends replies. The connection closes when the caller has had enough. */
  async *stream(...command: Command): AsyncGenerator<Buffer, never> {
    const socket = this.#socket.removeAllListeners('data').pause();
    try {
      socket.write(Request.of([command]).bytes);
      this.#awaitsStream = true;
      for await (const chunk of socket) {
        this.#awaitsStream = false;
        yield chunk as Buffer;
        this.#awaitsStream = true;
      }
      throw new Error('connection closed');
    } catch (error) {
      throw this.#fail(error as Error);
    } finally {
      this.close();
    }
  }

  /** Pipelines the commands, and throws the first error. */
  async all(commands: Command[]): Promise<Reply[]> {
    return (await this.attempt(commands)).map(accepted);
  }

  async call(...command: Command): Promise<Reply> {
    return accepted(await this.#whenLoaded(command));
  }

  async text(...command: Command): Promise<string> {
    return ((await this.call(...command)) as Buffer).toString();
  }

  /** Undefined if the server refuses. */
  async optional(...command: Command): Promise<Reply | undefined> {
    const reply = await this.#whenLoaded(command);
    return reply instanceof ErrorReply ? undefined : reply;
  }

  async select(database: number): Promise<void> {
    if (database !== this.#database) await this.call('SELECT', database);
    this.#database = database;
  }

  get closed(): boolean {
    return this.#failure !== undefined;
  }

  /** Whoever still waits for a reply gets an error. */
  close(): void {
    this.#fail(new Error('connection closed'));
  }

  #receive(chunk: Buffer): void {
    for (this.#framer.push(chunk); !this.#framer.isEmpty;) {
      const bytes = this.#framer.take(this.#waiting[0]?.count ?? 1);
      if (!bytes) return;
      const [replies, pipeline] = [new Replies(bytes), this.#waiting.shift()];
      if (pipeline) pipeline.resolve(replies);
      // A server that is full, or in protected mode, says so unasked and hangs up.
      else if (replies.isError) throw new ErrorReply(this.address, ['the connection'], replies.text());
      else throw new Error('a reply to no command');
    }
  }

  /** A drained primary becomes a replica, and turns commands away while it loads its new primary's data. */
  async #whenLoaded(command: Command): Promise<Reply | ErrorReply> {
    let reply: Reply | ErrorReply = null;
    await pollUntil(async () => {
      [reply] = await this.attempt([command]);
      return !(reply instanceof ErrorReply && reply.reply.startsWith('LOADING'));
    }, this.#timeoutMs);
    return reply;
  }

  async #authenticate(credentials: string[]): Promise<void> {
    if (credentials.length === 0) return;
    const [reply] = await this.attempt([['AUTH', ...credentials]]);
    if (!(reply instanceof ErrorReply)) this.credentials = credentials;
    // A password left in the environment should not shut out a server that has none.
    else if (!/without any password configured|no password is set/.test(reply.reply)) throw reply;
  }

  /** The first cause is the one that is reported. */
  #fail(cause: Error): ClusterError {
    this.#failure ??= lost(this.address, cause);
    this.#socket.destroy();
    for (const { reject } of this.#waiting.splice(0)) reject(this.#failure);
    return this.#failure;
  }
}

function lost(address: string, cause: NodeJS.ErrnoException): ClusterError {
  if (cause instanceof ErrorReply) return new ClusterError(cause.code, cause.message);
  if (/certificate/i.test(cause.message)) {
    return new ClusterError(
      'tls-failed',
      `TLS with ${address} failed: ${cause.message.trim()}. Check the host name, --cacert, and --cert with --key.`,
    );
  }
  return new ClusterError(
    'unreachable',
    `No answer from ${address} (${cause.code ?? cause.message}). Check that it is up, and that the URL has rediss:// if and only if it uses TLS.`,
  );
}

/** Nodes often announce bare addresses while their certificate names the cluster, so the URL's host counts too. */
async function connectTls(endpoint: Endpoint, access: Access, otherNames: string[]): Promise<Socket> {
  const tls = await import('node:tls');
  const names = [endpoint.host, ...otherNames, access.seed.host];
  try {
    return tls.connect({
      ...endpoint,
      secureContext: tls.createSecureContext(access.tls),
      rejectUnauthorized: true,
      servername: names.find((name) => !isIP(name)),
      checkServerIdentity: (_, certificate) => {
        const faults = names.map((name) => tls.checkServerIdentity(name, certificate));
        return faults.includes(undefined) ? undefined : faults[0];
      },
    });
  } catch (error) {
    throw new InputError(
      'bad-tls',
      `The TLS files cannot be used: ${(error as Error).message}. Check --cert and --key.`,
    );
  }
}
