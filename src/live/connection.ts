// One connection that never reconnects or resends: after a loss, nobody knows what the server carried out.
import type { ConnectionOptions } from 'node:tls';
import type { Valkey } from 'iovalkey';
import { ClusterError, InputError } from '../model/errors.ts';
import type { Access, Endpoint } from './endpoint.ts';
import { pollUntil } from './poll.ts';

export type Command = [name: string, ...args: (string | number | Buffer)[]];
export type Reply = Buffer | number | null | Reply[];

const CONNECT_TIMEOUT_MS = 10_000;
const NO_CLIENT_LOG = ',-ioredis:*';
const HAS_SUBCOMMANDS = new Set(['CLIENT', 'CLUSTER', 'CONFIG', 'MEMORY']);

/** An error reply. The connection is still good. */
export class Refusal extends ClusterError {
  /** In the server's words, without the arguments that it may quote. */
  readonly reply: string;

  constructor(address: string, command: Command, reply: string) {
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

export function accepted(reply: Reply | Refusal): Reply {
  if (reply instanceof Refusal) throw reply;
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
  readonly #client: Valkey;
  #database = 0;
  #failure?: Error;

  private constructor(address: string, client: Valkey) {
    this.address = address;
    this.#client = client.on('error', (error: Error) => (this.#failure ??= error));
  }

  /** `hostname` is another name that the node's certificate may carry. */
  static async open({ host, port }: Endpoint, access: Access, hostname?: string): Promise<Connection> {
    const { Valkey } = await loadClient();
    const client = new Valkey({
      host,
      port,
      family: 0,
      tls: access.tls && (await tlsOptions(access, hostname ?? host, host)),
      lazyConnect: true,
      enableReadyCheck: false,
      retryStrategy: () => null,
      connectTimeout: Math.min(access.timeoutMs, CONNECT_TIMEOUT_MS),
      disconnectTimeout: 0,
      socketTimeout: access.timeoutMs,
    });
    const connection = new Connection(`${host}:${port}`, client);
    try {
      await client.connect().catch((error: Error) => Promise.reject(connection.#lost(error)));
      await connection.#authenticate(access.credentials);
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  /** Pipelines the commands, and gives each one's reply or refusal. */
  async attempt(commands: Command[]): Promise<(Reply | Refusal)[]> {
    if (commands.length === 0) return [];
    const pipeline = this.#client.pipeline();
    for (const [name, ...args] of commands) pipeline.callBuffer(name, args);
    return (await pipeline.exec())!.map(([error, reply], index) => {
      if (!error) return reply as Reply;
      if (error.name !== 'ReplyError') throw this.#lost(error);
      // A server that does not know a command quotes its arguments, which may be a password.
      return new Refusal(
        this.address,
        commands[index],
        error.message.replace(/,? with args beginning[^]*/, ''),
      );
    });
  }

  /** Pipelines the commands, and throws the first refusal. */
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
    return reply instanceof Refusal ? undefined : reply;
  }

  async select(database: number): Promise<void> {
    if (database !== this.#database) await this.call('SELECT', database);
    this.#database = database;
  }

  get closed(): boolean {
    return this.#client.status === 'end';
  }

  close(): void {
    if (!this.closed) this.#client.disconnect();
  }

  /** A drained primary becomes a replica, and turns commands away while it loads its new primary's data. */
  async #whenLoaded(command: Command): Promise<Reply | Refusal> {
    let reply: Reply | Refusal = null;
    await pollUntil(async () => {
      [reply] = await this.attempt([command]);
      return !(reply instanceof Refusal && reply.reply.startsWith('LOADING'));
    }, this.#client.options.socketTimeout!);
    return reply;
  }

  async #authenticate(credentials: string[]): Promise<void> {
    if (credentials.length === 0) return;
    const [reply] = await this.attempt([['AUTH', ...credentials]]);
    if (!(reply instanceof Refusal)) this.credentials = credentials;
    // A password left in the environment should not shut out a server that has none.
    else if (!/without any password configured|no password is set/.test(reply.reply)) throw reply;
  }

  #lost(error: Error): ClusterError {
    const { message, code } = (this.#failure ?? error) as NodeJS.ErrnoException;
    if (/certificate/i.test(message)) {
      return new ClusterError(
        'tls-failed',
        `TLS with ${this.address} failed: ${message.trim()}. Check the host name, --cacert, and --cert with --key.`,
      );
    }
    const cause = message.startsWith('Socket timeout') ? 'timed out' : (code ?? 'connection closed');
    return new ClusterError(
      'unreachable',
      `No answer from ${this.address} (${cause}). Check that it is up, and that the URL has rediss:// if and only if it uses TLS.`,
    );
  }
}

async function loadClient(): Promise<{ Valkey: typeof Valkey }> {
  // Under DEBUG=*, the client would log every command, and AUTH with them.
  if (process.env.DEBUG && !process.env.DEBUG.includes(NO_CLIENT_LOG)) process.env.DEBUG += NO_CLIENT_LOG;
  return import('iovalkey');
}

/** Nodes often announce bare addresses while their certificate names the cluster, so the URL's host counts too. */
async function tlsOptions({ tls, seed }: Access, name: string, host: string): Promise<ConnectionOptions> {
  const [{ checkServerIdentity, createSecureContext }, { isIP }] = [
    await import('node:tls'),
    await import('node:net'),
  ];
  const names = [host, name, seed.host];
  try {
    return {
      secureContext: createSecureContext(tls),
      rejectUnauthorized: true,
      servername: names.find((candidate) => !isIP(candidate)),
      checkServerIdentity: (_, certificate) => {
        const faults = names.map((candidate) => checkServerIdentity(candidate, certificate));
        return faults.includes(undefined) ? undefined : faults[0];
      },
    };
  } catch (error) {
    throw new InputError(
      'bad-tls',
      `The TLS files cannot be used: ${(error as Error).message}. Check --cert and --key.`,
    );
  }
}
