// Fills in a batch: asks the node for each key's size, type, expiry and length, a pipeline at a time.
import { InputError } from '../../model/errors.ts';
import type { KeyType } from '../../model/key-facts.ts';
import { keySlot } from '../../model/key-slot.ts';
import { ErrorReply } from '../connection.ts';
import type { KeyCommand, Replies } from '../resp.ts';
import { keyCommand, Request } from '../resp.ts';
import type { Batch } from './batch.ts';
import { RowState } from './batch.ts';
import { ownershipChanged } from './ownership.ts';
import type { Pacer } from './pacer.ts';
import type { Reader } from './reader.ts';
import { LENGTH_COMMANDS } from './reader.ts';

export interface QuestionSettings {
  samples: number;
  /** Those that the node owns or imports. */
  slots: ReadonlySet<number>;
  /** A node answers for a slot that it imports only right after ASKING. */
  isImporting: boolean;
  wantsIdleTimes: boolean;
  readType: (name: string) => KeyType;
}

/** The server's default, which is cheap for any key and exact for all but the larger collections. */
const FEW_SAMPLES = 5;
const NO_KEY = -2;
const COMMAND_BYTES = 64;
const TYPE = keyCommand(['TYPE']);
const PTTL = keyCommand(['PTTL']);
const IDLETIME = keyCommand(['OBJECT', 'IDLETIME']);
const LENGTHS = new Map(Object.entries(LENGTH_COMMANDS).map(([type, name]) => [type, keyCommand([name])]));

export function sizeCommand(samples: number): KeyCommand {
  return keyCommand(['MEMORY', 'USAGE'], ['SAMPLES', samples]);
}

export class Questions {
  /** As the server names them, such as `ReJSON-RL`. */
  readonly moduleTypes = new Set<string>();
  readonly #reader: Reader;
  readonly #pacer: Pacer;
  readonly #settings: QuestionSettings;
  readonly #size: KeyCommand;
  /** Where the scan is paced, all keys are first measured cheaply, which shows the costly ones. */
  readonly #firstSize: KeyCommand;
  readonly #forEveryKey: KeyCommand[];
  readonly #typeNames: { name: Buffer; type: KeyType | undefined }[] = [];

  constructor(reader: Reader, pacer: Pacer, settings: QuestionSettings) {
    [this.#reader, this.#pacer, this.#settings] = [reader, pacer, settings];
    const { samples } = settings;
    this.#size = sizeCommand(samples);
    this.#firstSize =
      pacer.isOff || (samples > 0 && samples <= FEW_SAMPLES) ? this.#size : sizeCommand(FEW_SAMPLES);
    this.#forEveryKey = [
      ...(settings.wantsIdleTimes ? [IDLETIME] : []),
      ...(reader.facts.includes('type') ? [TYPE] : []),
      ...(reader.facts.includes('expiry') ? [PTTL] : []),
      ...(reader.facts.includes('bytes') ? [this.#firstSize] : []),
    ];
  }

  async answer(batch: Batch): Promise<void> {
    const { facts } = this.#reader;
    await this.#askEveryKey(batch);
    if (facts.includes('elements')) await this.#askLengths(batch);
    if (facts.includes('bytes') && this.#firstSize !== this.#size) await this.#askSizesAgain(batch);
  }

  async #askEveryKey(batch: Batch): Promise<void> {
    const commands = this.#forEveryKey;
    const request = new Request(batch.length * commands.length * COMMAND_BYTES);
    for (let row = 0; row < batch.length; row++)
      for (const command of commands) this.#add(request, command, batch, row);
    const replies = await this.#pacer.exchange(request);
    for (let row = 0; row < batch.length; row++) {
      for (const command of commands) {
        if (!this.#hasAnswer(replies, command, batch, row)) continue;
        let isGone: boolean;
        if (command === TYPE) {
          const type = this.#readType(replies);
          batch.types[row] = type ?? 'unknown';
          isGone = type === undefined;
        } else if (command === PTTL) isGone = (batch.timeLeft[row] = replies.integer()) === NO_KEY;
        else if (command === IDLETIME) isGone = (batch.idleSeconds[row] = replies.integer()) < 0;
        else isGone = (batch.bytes[row] = replies.integer()) < 0;
        if (isGone) batch.states[row] = RowState.Gone;
      }
    }
  }

  async #askLengths(batch: Batch): Promise<void> {
    const rows = batch.rows((row) => LENGTHS.has(batch.types[row]));
    const request = new Request(rows.length * COMMAND_BYTES);
    for (const row of rows) this.#add(request, LENGTHS.get(batch.types[row])!, batch, row);
    const replies = await this.#pacer.exchange(request);
    for (const row of rows) {
      if (this.#hasAnswer(replies, LENGTHS.get(batch.types[row])!, batch, row))
        batch.elements[row] = replies.integer();
    }
  }

  /** With the full number of samples, and so only a few collections at a time. */
  async #askSizesAgain(batch: Batch): Promise<void> {
    const samples = this.#settings.samples || Infinity;
    const rows = batch.rows(
      (row) =>
        batch.types[row] !== 'string' &&
        batch.types[row] !== 'module' &&
        batch.likelyElements(row) > FEW_SAMPLES,
    );
    for (let start = 0, end = 0; start < rows.length; start = end) {
      const request = new Request();
      let elements = 0;
      for (; end < rows.length && elements < this.#pacer.elements; end++) {
        this.#add(request, this.#size, batch, rows[end]);
        elements += Math.min(samples, batch.likelyElements(rows[end]));
      }
      const replies = await this.#pacer.exchangeCostly(request, elements);
      for (const row of rows.slice(start, end)) {
        if (this.#hasAnswer(replies, this.#size, batch, row) && (batch.bytes[row] = replies.integer()) < 0)
          batch.states[row] = RowState.Gone;
      }
    }
  }

  #add(request: Request, command: KeyCommand, { names, starts, ends }: Batch, row: number): void {
    if (this.#settings.isImporting) request.add(['ASKING']);
    request.addForKey(command, names, starts[row], ends[row]);
  }

  /** If the next reply is an error, this passes over it and notes what it says about the key. */
  #hasAnswer(replies: Replies, { command }: KeyCommand, batch: Batch, row: number): boolean {
    const { address } = this.#reader.connection;
    if (this.#settings.isImporting) {
      if (replies.isError) throw new ErrorReply(address, ['ASKING'], replies.text());
      replies.string();
    }
    if (!replies.isError) return true;
    const text = replies.text();
    if (/^MOVED |^CLUSTERDOWN Hash slot not served/.test(text)) {
      if (this.#settings.slots.has(keySlot(batch.name(row)))) throw ownershipChanged(address);
      batch.states[row] = RowState.Stray;
    } else if (text.startsWith('ASK ')) batch.states[row] = RowState.Gone;
    else if (text.includes('LFU')) {
      throw new InputError(
        'filter-needs-fact',
        `${address} has an LFU maxmemory-policy, and so keeps no idle times. Leave out --idle.`,
      );
      // With WRONGTYPE, the key has been replaced by one of another type.
    } else if (!text.startsWith('WRONGTYPE')) throw new ErrorReply(address, command, text);
    return false;
  }

  /** Undefined if there is no such key. A server has few types, so each name becomes a string only once. */
  #readType(replies: Replies): KeyType | undefined {
    replies.string();
    const { bytes, start, end } = replies;
    for (const { name, type } of this.#typeNames) {
      let at = 0;
      while (at < name.length && name[at] === bytes[start + at]) at++;
      if (at === name.length && at === end - start) return type;
    }
    const name = bytes.toString('latin1', start, end);
    const type = name === 'none' ? undefined : this.#settings.readType(name);
    if (type === 'module') this.moduleTypes.add(name);
    this.#typeNames.push({ name: Buffer.from(name, 'latin1'), type });
    return type;
  }
}
