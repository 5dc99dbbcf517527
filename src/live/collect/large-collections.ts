// A sample of a collection's elements misses a few huge ones, or hits one and takes it for typical.
// Where the node's memory shows that this has happened, its large collections are measured again.
import type { KeyFacts, KeyType } from '../../model/key-facts.ts';
import type { Command, Reply } from '../connection.ts';
import { Request } from '../resp.ts';
import type { Pacer } from './pacer.ts';
import type { Reader } from './reader.ts';

export interface HeldKey extends KeyFacts {
  key: Buffer;
  bytes: number;
  type: KeyType;
  database: number;
  likelyElements: number;
}

/** The most elements that one MEMORY USAGE may go through: a few milliseconds' worth, or far more if nobody waits. */
const AT_ONCE = { withClients: 5000, alone: 500_000 };
/** Lists and streams are measured by blocks, which usually hold at least this many elements. */
const BLOCK_ELEMENTS = 50;
const WALK_COMMANDS: Partial<Record<KeyType, string>> = { hash: 'HSCAN', set: 'SSCAN', zset: 'ZSCAN' };
const WALK_STEP = 500;
/** An element is huge if it is this many times the size of the typical one. */
const HUGE = 16;
/** Huge elements that add less than this share to a collection leave its sampled size as good as any. */
const NOTABLE_SHARE = 0.1;

export class LargeCollections {
  readonly #reader: Reader;
  readonly #pacer: Pacer;
  readonly #asking: Command[];

  constructor(reader: Reader, pacer: Pacer, isImporting: boolean) {
    [this.#reader, this.#pacer, this.#asking] = [reader, pacer, isImporting ? [['ASKING']] : []];
  }

  /** Undefined if the server will not tell, or the key has gone. */
  async measure(held: HeldKey): Promise<number | undefined> {
    await this.#reader.connection.select(held.database);
    const walk = WALK_COMMANDS[held.type];
    const atOnce = this.#reader.isIdle || this.#pacer.isOff ? AT_ONCE.alone : AT_ONCE.withClients;
    if (held.likelyElements <= (walk ? atOnce : atOnce * BLOCK_ELEMENTS)) return this.#size(held, 0);
    return walk === undefined ? undefined : this.#walk(held, walk);
  }

  /** The size that the typical elements give, plus the length of each huge one. */
  async #walk(held: HeldKey, command: string): Promise<number | undefined> {
    const typical = Math.min(held.bytes, (await this.#size(held, 5)) ?? Infinity);
    const elements = held.elements ?? held.likelyElements;
    const threshold = (HUGE * typical) / elements;
    let [cursor, huge] = ['0', 0];
    do {
      const reply = await this.#ask([command, held.key, cursor, 'COUNT', WALK_STEP]);
      if (reply === undefined) return undefined;
      const [next, items] = reply as [Buffer, Buffer[]];
      for (const { length } of items) if (length > threshold) huge += length;
      cursor = next.toString();
    } while (cursor !== '0');
    return huge > NOTABLE_SHARE * typical ? typical + huge : held.bytes;
  }

  async #size({ key }: HeldKey, samples: number): Promise<number | undefined> {
    return ((await this.#ask(['MEMORY', 'USAGE', key, 'SAMPLES', samples])) as number | null) ?? undefined;
  }

  async #ask(command: Command): Promise<Reply | undefined> {
    const commands = [...this.#asking, command];
    const replies = await this.#pacer.exchange(Request.of(commands));
    return commands.map(() => replies.value(() => undefined)).at(-1);
  }
}
