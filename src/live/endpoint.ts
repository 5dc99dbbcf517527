// Where to connect and as whom. No message here repeats the URL: a malformed one may hold a password anywhere.
import { readFileSync } from 'node:fs';
import { fileError, InputError } from '../model/errors.ts';

/** Paths of PEM files. */
export interface TlsFiles {
  /** The authority to trust in place of the system's. */
  ca?: string;
  /** A client certificate, which needs its `key`. */
  cert?: string;
  key?: string;
}

export interface ConnectOptions {
  /** An ACL user. The URL's comes first, and `SLOTSCOPE_USER` last. */
  user?: string;
  /** The URL's comes first; `SLOTSCOPE_PASSWORD`, `REDISCLI_AUTH` and `VALKEYCLI_AUTH` come last. */
  password?: string;
  tls?: TlsFiles;
  /** Seconds that a node may stay silent; 60 by default. */
  timeout?: number;
  /** Where to reach the nodes that announce another address: `ANNOUNCED=REACHABLE`, each side a `HOST:PORT` or a `HOST`. */
  map?: readonly string[];
}

export interface Endpoint {
  host: string;
  port: number;
}

/** What every connection to one cluster shares. */
export interface Access {
  seed: Endpoint;
  /** The arguments of AUTH: none, a password, or a user and a password. */
  credentials: string[];
  tls?: Partial<Record<keyof TlsFiles, Buffer>>;
  timeoutMs: number;
  /** By announced `host:port`, or by host. Without a port, the announced one stays. */
  map: Map<string, Partial<Endpoint>>;
}

const SCHEME = /^(?:redis|valkey)(s?):\/\//i;
const DEFAULT_PORT = 6379;
const LAST_PORT = 65_535;
const DEFAULT_TIMEOUT_SECONDS = 60;
const MAX_TIMEOUT_SECONDS = 86_400;

export function readAccess(url: string, options: ConnectOptions): Access {
  const { secure, user, password, ...seed } = parseUrl(url.trim());
  const { timeout = DEFAULT_TIMEOUT_SECONDS } = options;
  if (!(timeout > 0 && timeout <= MAX_TIMEOUT_SECONDS)) {
    throw new InputError(
      'bad-option',
      `The timeout must be above 0 and at most ${MAX_TIMEOUT_SECONDS} seconds.`,
    );
  }
  return {
    seed,
    credentials: chooseCredentials(user || options.user, password || options.password),
    tls: readTls(secure, options.tls ?? {}),
    timeoutMs: Math.ceil(timeout * 1000),
    map: readMap(options.map ?? []),
  };
}

/** From `ip:port` as servers print it. */
export function splitAddress(address: string): Endpoint {
  const colon = address.lastIndexOf(':');
  return { host: address.slice(0, colon), port: Number(address.slice(colon + 1)) };
}

/** Where `--map` says to reach a node that announces these names and this port, if it says. */
export function mappedEndpoint({ map }: Access, hosts: string[], port: number): Endpoint | undefined {
  const names = [...hosts.map((host) => `${host}:${port}`), ...hosts];
  const found = names.map((name) => map.get(name.toLowerCase())).find(Boolean);
  return found && { host: found.host!, port: found.port ?? port };
}

function readMap(entries: readonly string[]): Access['map'] {
  const map: Access['map'] = new Map();
  for (const entry of entries) {
    const [announced, reachable, ...more] = entry.split('=').map(readPlace);
    if (!announced || !reachable || more.length > 0) {
      throw new InputError(
        'bad-option',
        '--map takes ANNOUNCED=REACHABLE, such as 10.0.0.2:6379=127.0.0.1:7002, or two hosts to keep the ports.',
      );
    }
    const name = announced.port ? `${announced.host}:${announced.port}` : announced.host;
    if (map.has(name)) throw new InputError('bad-option', `--map names ${name} twice. Give it once.`);
    map.set(name, reachable);
  }
  return map;
}

/** `host`, `host:port`, `[ipv6]`, `[ipv6]:port`, or `ipv6:port` as servers print it. */
export function readPlace(text: string): { host: string; port?: number } | undefined {
  const match = /^(?:\[([\da-f:.]+)\]|([\w.-]+|[\da-f:.]+(?=:\d+$)))(?::(\d{1,5}))?$/.exec(
    text.trim().toLowerCase(),
  );
  const port = match?.[3] === undefined ? undefined : Number(match[3]);
  return match && port !== 0 && (port ?? 0) <= LAST_PORT ? { host: match[1] ?? match[2], port } : undefined;
}

function parseUrl(text: string): Endpoint & { secure: boolean; user: string; password: string } {
  const scheme = SCHEME.exec(text);
  if (!scheme) throw badUrl('must start with redis://, rediss://, valkey:// or valkeys://');
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // An unescaped / ? or # in a password ends the host early, and the rest lands in these parts.
  if (!url?.hostname || !/^(?:\/\d*)?$/.test(url.pathname + url.search + url.hash)) {
    throw badUrl('is malformed');
  }
  return {
    secure: scheme[1] !== '',
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || DEFAULT_PORT),
    user: unescape(url.username),
    password: unescape(url.password),
  };
}

function unescape(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw badUrl('has a % that starts no escape');
  }
}

function badUrl(cause: string): InputError {
  return new InputError(
    'bad-url',
    `The server's URL ${cause}. Write it like redis://HOST:PORT, and put any password in SLOTSCOPE_PASSWORD.`,
  );
}

function chooseCredentials(givenUser?: string, givenPassword?: string): string[] {
  const { env } = process;
  const user = givenUser || env.SLOTSCOPE_USER;
  const password = givenPassword || env.SLOTSCOPE_PASSWORD || env.REDISCLI_AUTH || env.VALKEYCLI_AUTH;
  if (user) return [user, password ?? ''];
  return password ? [password] : [];
}

function readTls(secure: boolean, { ca, cert, key }: TlsFiles): Access['tls'] {
  if (!secure) {
    if ((ca ?? cert ?? key) === undefined) return undefined;
    throw new InputError(
      'bad-tls',
      'TLS files were given, but the URL is not for TLS. Start it with rediss://.',
    );
  }
  if ((cert === undefined) !== (key === undefined)) {
    throw new InputError('bad-tls', 'A client certificate needs both --cert and --key.');
  }
  return { ca: readPem(ca), cert: readPem(cert), key: readPem(key) };
}

function readPem(path: string | undefined): Buffer | undefined {
  if (path === undefined) return undefined;
  try {
    const contents = readFileSync(path);
    if (contents.includes('-----BEGIN ')) return contents;
  } catch (error) {
    throw fileError(path, error);
  }
  throw new InputError('bad-tls', `${path}: this is not a PEM file. Convert it with openssl.`);
}
