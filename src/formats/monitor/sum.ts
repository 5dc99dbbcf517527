// Adds up the parts of logs, in their order.
import { KEPT_NAME_BYTES } from '../../kernel/contract.ts';
import { ExampleField, FindingField, FindingKind, LogFigure } from '../../kernel/log-contract.ts';
import { unpackCounts, unpackHitters } from '../../kernel/tally/packed.ts';
import { InputError, type Warning } from '../../model/errors.ts';
import type { ByteString } from '../../model/name.ts';
import { SLOT_COUNT } from '../../model/slots.ts';
import { CountsSum } from '../../profile/sum-counts.ts';
import { HeavyHitterSum } from '../../profile/sum-heavy-hitters.ts';
import type { Finding, Log, LogCounts } from '../../traffic/log-counts.ts';
import type { LogPart, PartCounts } from './part.ts';

/** Past this many, findings with new patterns are counted by kind and command alone. */
const MOST_FINDINGS = 32_768;
/** As in assembly/monitor/key-group.ts. */
const WORD = /[\dA-Za-z\x80-\xff]+/g;

export class LogSum {
  readonly #counts = new CountsSum();
  readonly #keys = new HeavyHitterSum();
  readonly #slots = { commands: new Float64Array(SLOT_COUNT), writes: new Float64Array(SLOT_COUNT) };
  readonly #logs: Log[] = [];
  /** For each slot, the last log that used it. */
  readonly #slotLogs = Array<Log | undefined>(SLOT_COUNT);
  readonly #commands: LogCounts['commands'] = new Map();
  readonly #databases: LogCounts['databases'] = new Map();
  readonly #findings = new Map<bigint | string, Finding>();
  readonly #figures = new Float64Array(LogFigure.LENGTH);
  readonly #warnings: Warning[] = [];
  /** In the present log. */
  #lines = 0;

  add(name: string, part: LogPart): void {
    if (part.linesBefore !== undefined) {
      this.#lines = part.linesBefore;
      this.#logs.push({ name, commands: 0, server: this.#logs.length });
    }
    const lineOffset = this.#lines + 1 - part.firstLine;
    if ('fault' in part) {
      const { code, line, problem } = part.fault;
      throw new InputError(code, `${name}, line ${lineOffset + line}: ${problem}`);
    }
    this.#lines += part.endLine - part.firstLine;
    if (part.endsInCutLine) this.#warn('cut-line', `${name}: its last line is cut short, and was left out.`);
    if (part.lostConnection)
      this.#warn(
        'lost-connection',
        `${name}: the server closed the connection, so the log may end early or have a gap.`,
      );

    const log = this.#logs.at(-1)!;
    this.#addKeys(log, part);
    this.#addCommands(log, part);
    for (const [signature, finding] of unpackFindings(part, name, lineOffset))
      this.#addFinding(signature, finding);
    part.figures.forEach((figure, index) => (this.#figures[index] += figure));
  }

  result(): LogCounts {
    const { slots, tags, prefixes } = this.#counts.result();
    const findings = [...this.#findings.values()];
    // A client that hangs up after MULTI leaves its address to another, whose commands then seem to be queued.
    const unfinished = this.#figures[LogFigure.UnfinishedCrossings];
    if (unfinished > 0) {
      const example = { log: '', line: 0, keys: [] };
      findings.push({
        kind: 'cross-slot',
        command: '(other)' as ByteString,
        count: unfinished,
        example,
        sharedWords: [],
      });
    }
    if (this.#figures[LogFigure.SocketTransactions] > 0) {
      this.#warn(
        'socket-transactions',
        "MONITOR does not tell a Unix socket's clients apart, so a transaction that spans slots may include another client's commands.",
      );
    }
    return {
      logs: this.#logs,
      slots: { ...this.#slots, uses: slots.keys, bytes: slots.bytes },
      keys: this.#keys.result(),
      tags,
      prefixes,
      commands: this.#commands,
      databases: this.#databases,
      findings,
      sortsByPattern: this.#figures[LogFigure.SortsByPattern],
      copiesToDatabase: this.#figures[LogFigure.CopiesToDatabase],
      warnings: this.#warnings,
    };
  }

  #addKeys(log: Log, part: PartCounts): void {
    const counts = unpackCounts(part.counts);
    const uses = counts.slots.keys;
    this.#keys.add(unpackHitters(part.keys), this.#slots.commands, uses);
    this.#counts.add(counts);
    for (let slot = 0; slot < SLOT_COUNT; slot++) {
      if (uses[slot] === 0) continue;
      this.#slots.commands[slot] += uses[slot] - part.slotRepeats[slot];
      this.#slots.writes[slot] += part.slotWrites[slot];
      const { server } = this.#slotLogs[slot] ?? log;
      if (server !== log.server)
        for (const other of this.#logs) if (other.server === server) other.server = log.server;
      this.#slotLogs[slot] = log;
    }
  }

  #addCommands(log: Log, { commands, databases, figures }: PartCounts): void {
    for (const { name, calls, bytes } of commands) {
      if (calls === 0) continue;
      const total = this.#commands.getOrInsert(name, { calls: 0, bytes: 0 });
      total.calls += calls;
      total.bytes += bytes;
      log.commands += calls;
    }
    databases.forEach((count, database) => {
      if (count > 0) this.#databases.set(database, (this.#databases.get(database) ?? 0) + count);
    });
    const times = [...(log.span ?? []), figures[LogFigure.FirstTime], figures[LogFigure.LastTime]].filter(
      (time) => time > 0,
    );
    if (times.length > 0) log.span = [Math.min(...times), Math.max(...times)];
  }

  #addFinding(signature: bigint | string, finding: Finding): void {
    if (this.#findings.size >= MOST_FINDINGS && !this.#findings.has(signature)) {
      signature = `${finding.kind} ${finding.command}`;
      finding = { ...finding, example: { ...finding.example, keys: [] }, sharedWords: [] };
    }
    this.#findings.getOrInsert(signature, { ...finding, count: 0 }).count += finding.count;
  }

  #warn(code: string, message: string): void {
    if (!this.#warnings.some((warning) => warning.message === message))
      this.#warnings.push({ code, message });
  }
}

function* unpackFindings(
  { findings, commands }: PartCounts,
  log: string,
  lineOffset: number,
): Generator<[bigint, Finding]> {
  const bytes = Buffer.from(findings);
  for (let at = 0; at < bytes.length;) {
    const fields = bytes.subarray(at, (at += FindingField.SIZE));
    const keys = Array.from({ length: fields.readUInt32LE(FindingField.KeyCount) }, () => {
      const nameLength = bytes.readUInt32LE(at + ExampleField.NameLength);
      const slot = bytes.readUInt32LE(at + ExampleField.Slot);
      const start = at + ExampleField.SIZE;
      at = start + Math.min(nameLength, KEPT_NAME_BYTES);
      return { name: bytes.toString('latin1', start, at) as ByteString, nameLength, slot };
    });
    const shared = fields.readUInt32LE(FindingField.SharedWords);
    const words = [...(keys[0]?.name ?? '').matchAll(WORD)].filter(
      (_, index) => index < 32 && shared & (1 << index),
    );
    const command = commands[fields.readUInt32LE(FindingField.Command)].name;
    yield [
      fields.readBigUInt64LE(FindingField.Signature),
      {
        kind:
          fields.readUInt32LE(FindingField.Kind) === FindingKind.CrossSlot ? 'cross-slot' : 'undeclared-keys',
        command,
        count: fields.readDoubleLE(FindingField.Count),
        example: { log, line: lineOffset + fields.readDoubleLE(FindingField.Line), keys },
        sharedWords: words.map(({ index, 0: word }) => [index, index + word.length]),
      },
    ];
  }
}
