// The keys of one database of one node, a pipelined batch at a time.
import type { Tally } from '../../kernel/tally/index.ts';
import type { KeyFacts } from '../../model/key-facts.ts';
import type { Command, Connection, Reply } from '../connection.ts';
import { accepted, ErrorReply } from '../connection.ts';
import { ownershipChanged } from './ownership.ts';
import type { Reader } from './reader.ts';
import { LENGTH_COMMANDS } from './reader.ts';
import { RecentKeys } from './recent-keys.ts';

export interface Scan {
  reader: Reader;
  sink: Tally;
  /** Keys to ask for at once. */
  batchKeys: number;
  samples: number;
  /** Whether the key is in one of the shard's slots. */
  owns(key: Buffer): boolean;
  /** The server's clock, in Unix milliseconds. */
  now(): number;
  /** Told of each batch. The scan waits for it. */
  pace(keys: number): Promise<void>;
}

const NO_EXPIRY = -1;
const NO_KEY = -2;

export async function scanDatabase(scan: Scan, database: number): Promise<void> {
  const { connection } = scan.reader;
  await connection.select(database);
  const recent = new RecentKeys();
  let cursor = '0';
  do {
    // Not `call`: a replica that is loading has lost its place in the scan, and must not be waited for.
    const [reply] = await connection.all([['SCAN', cursor, 'COUNT', scan.batchKeys]]);
    const [next, found] = reply as [Buffer, Buffer[]];
    cursor = next.toString();
    const keys = found.filter((key) => recent.admit(key) && scan.owns(key));
    for (const facts of await describe(scan, keys, database)) scan.sink.add(facts);
    await scan.pace(found.length);
  } while (cursor !== '0');
}

/** Leaves out the keys that have gone since SCAN named them. */
async function describe(scan: Scan, keys: Buffer[], database: number): Promise<KeyFacts[]> {
  const { connection, facts } = scan.reader;
  const ask = (wanted: boolean, command: (key: Buffer) => Command): Promise<(Reply | undefined)[]> =>
    askEach(connection, wanted ? keys.map(command) : []);
  const [sizes, types, lifetimes] = await Promise.all([
    ask(facts.includes('bytes'), (key) => ['MEMORY', 'USAGE', key, 'SAMPLES', scan.samples]),
    ask(facts.includes('type'), (key) => ['TYPE', key]),
    ask(facts.includes('expiry'), (key) => ['PTTL', key]),
  ]);
  const now = scan.now();
  const described = keys.flatMap((key, at): KeyFacts[] => {
    const bytes = sizes[at] as number | null | undefined;
    const type = (types[at] as Buffer | undefined)?.toString();
    const left = (lifetimes[at] ?? NO_EXPIRY) as number;
    if (bytes === null || type === 'none' || left === NO_KEY) return [];
    return [
      {
        key,
        database,
        bytes,
        type: type === undefined ? undefined : scan.sink.readType(type),
        expiresAt: left === NO_EXPIRY ? undefined : now + left,
      },
    ];
  });
  if (facts.includes('elements')) await addLengths(connection, described);
  return described;
}

async function addLengths(connection: Connection, keys: KeyFacts[]): Promise<void> {
  const collections = keys.filter(({ type }) => LENGTH_COMMANDS[type!]);
  const lengths = await askEach(
    connection,
    collections.map(({ key, type }) => [LENGTH_COMMANDS[type!]!, key as Buffer]),
  );
  collections.forEach((collection, at) => (collection.elements = lengths[at] as number | undefined));
}

async function askEach(connection: Connection, commands: Command[]): Promise<(Reply | undefined)[]> {
  return (await connection.attempt(commands)).map((reply) => {
    if (!(reply instanceof ErrorReply)) return reply;
    if (reply.redirected) throw ownershipChanged(connection.address);
    // The key has been replaced by one of another type.
    return reply.reply.startsWith('WRONGTYPE') ? undefined : accepted(reply);
  });
}
