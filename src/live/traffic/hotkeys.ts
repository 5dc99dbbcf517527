// A node's busiest keys from HOTKEYS, which Redis has since 8.6. A node has one tracking session, and starting
// another throws away the results of the last. So one is started only where there is none, and then cleared away.
import { keySlot } from '../../model/key-slot.ts';
import { type ByteString, toBytes, toByteString } from '../../model/name.ts';
import { type ObservedKey, UNKNOWN_ACTIVITY } from '../../traffic/observation.ts';
import { type Connection, ErrorReply, fieldsOf, type Reply } from '../connection.ts';

interface Session {
  isActive: boolean;
  /** It tells one session from another. */
  startedAt: string;
  /** One command in this many is tracked. */
  sampling: number;
  cpu: Map<ByteString, number>;
  bytes: Map<ByteString, number>;
}

/** `own` is ours. `shared` and `kept` are someone else's: one still runs, and the other has results. */
export type TrackingState = 'own' | 'shared' | 'kept' | 'forbidden' | 'unsupported';

/** The most that the server allows. */
const TRACKED_KEYS = 64;
/** The server ends our session this long after the window, should this process be killed. */
const SPARE_SECONDS = 10;

export class Tracking implements AsyncDisposable {
  readonly state: TrackingState;
  readonly #connect: () => Promise<Connection>;
  readonly #first?: Session;

  private constructor(connect: () => Promise<Connection>, state: TrackingState, first?: Session) {
    this.#connect = connect;
    this.state = state;
    this.#first = first;
  }

  static async begin(connect: () => Promise<Connection>, seconds: number): Promise<Tracking> {
    const connection = await connect();
    const refused = (reply: ErrorReply): Tracking =>
      new Tracking(connect, reply.code === 'forbidden' ? 'forbidden' : 'unsupported');
    const [found] = await connection.attempt([['HOTKEYS', 'GET']]);
    if (found instanceof ErrorReply) return refused(found);
    const session = sessionOf(found);
    if (session) return new Tracking(connect, session.isActive ? 'shared' : 'kept', session);

    const duration = Math.ceil(seconds) + SPARE_SECONDS;
    const [started, first] = await connection.attempt([
      ['HOTKEYS', 'START', 'METRICS', 2, 'CPU', 'NET', 'COUNT', TRACKED_KEYS, 'DURATION', duration],
      ['HOTKEYS', 'GET'],
    ]);
    const running = first instanceof ErrorReply ? undefined : sessionOf(first);
    if (!(started instanceof ErrorReply)) return new Tracking(connect, 'own', running);
    return running ? new Tracking(connect, 'shared', running) : refused(started);
  }

  /** What each key has cost since `begin`. */
  async keys(): Promise<ObservedKey[]> {
    const [first, last] = [this.#first, this.state === 'kept' ? undefined : await this.#current()];
    if (!first || !last) return [];
    const rise = (figure: 'cpu' | 'bytes', name: ByteString): number | null => {
      const now = last[figure].get(name);
      // A key that was not listed before had at most as much as the last one that was.
      const unlisted = this.state === 'own' ? 0 : ([...first[figure].values()].at(-1) ?? 0);
      return now === undefined
        ? null
        : Math.max(now - (first[figure].get(name) ?? unlisted), 0) * last.sampling;
    };
    return [...new Set([...last.cpu.keys(), ...last.bytes.keys()])]
      .map((name): ObservedKey => ({
        name,
        nameLength: name.length,
        slot: keySlot(toBytes(name)),
        ...UNKNOWN_ACTIVITY,
        cpuMicroseconds: rise('cpu', name),
        bytes: rise('bytes', name),
        shareOfSlot: null,
        evidence: 'hotkeys',
      }))
      .filter(({ cpuMicroseconds, bytes }) => cpuMicroseconds || bytes);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.state !== 'own') return;
    try {
      if (await this.#current())
        await (
          await this.#connect()
        ).attempt([
          ['HOTKEYS', 'STOP'],
          ['HOTKEYS', 'RESET'],
        ]);
    } catch {
      // The node is out of reach, and will end the session itself. That must not hide the error that led here.
    }
  }

  /** Undefined if the session has been reset or replaced. */
  async #current(): Promise<Session | undefined> {
    if (!this.#first) return undefined;
    const session = sessionOf((await (await this.#connect()).optional('HOTKEYS', 'GET')) ?? null);
    return session?.startedAt === this.#first.startedAt ? session : undefined;
  }
}

function sessionOf(reply: Reply): Session | undefined {
  if (!Array.isArray(reply) || reply.length === 0) return undefined;
  const items = (Array.isArray(reply[0]) ? reply[0] : reply) as Reply[];
  const fields = fieldsOf(items);
  const ranking = (field: string): Map<ByteString, number> => {
    const at = items.findIndex((item) => Buffer.isBuffer(item) && item.toString() === field);
    const pairs = at < 0 ? [] : (items[at + 1] as Reply[]);
    return new Map(
      pairs.flatMap((name, index) =>
        index % 2 === 0 ? [[toByteString(name as Buffer), pairs[index + 1] as number]] : [],
      ),
    );
  };
  return {
    isActive: fields['tracking-active'] === '1',
    startedAt: fields['collection-start-time-unix-ms']!,
    sampling: Number(fields['sample-ratio']),
    cpu: ranking('by-cpu-time-us'),
    bytes: ranking('by-net-bytes'),
  };
}
