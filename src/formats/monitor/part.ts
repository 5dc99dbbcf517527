// Reads a log, or one byte range of it, on any thread.
import { decode } from '../../io/decode.ts';
import { decompress } from '../../io/decompress.ts';
import { type ByteReader, fileReader, sourceReader } from '../../io/reader.ts';
import { type ByteSource, openSource } from '../../io/source.ts';
import { copyOut, doublesAt, type Kernel } from '../../kernel/kernel.ts';
import { DATABASE_COUNT, KeyRuleCode, LogFigure, Role } from '../../kernel/log-contract.ts';
import { Tally } from '../../kernel/tally/index.ts';
import { type PackedCounts, packHitters } from '../../kernel/tally/packed.ts';
import { InputError } from '../../model/errors.ts';
import { MAX_TOP } from '../../model/limits.ts';
import type { ByteString } from '../../model/name.ts';
import { SLOT_COUNT } from '../../model/slots.ts';
import type { Scope } from '../../profile/scope.ts';
import type { ByteRange } from '../../scan/ranges.ts';
import type { Task, Thread } from '../../scan/task.ts';
import { type CommandSpec, commandSpecs, type KeyRule } from '../../servers/commands.ts';
import { Head, type TextStart } from '../head.ts';
import { skipPreamble } from '../redis-cli.ts';
import { type LinesRead, type LogFault, LogLines } from './lines.ts';

export type PartSettings = Pick<Scope, 'prefixDelimiter' | 'prefixDepth'>;

/** Line numbers are the kernel's. Those of the part itself start at `firstLine`. */
export type LogPart = {
  /** Set on the first part of a log: how many lines come before its first. */
  linesBefore?: number;
  firstLine: number;
} & ({ fault: LogFault } | (LinesRead & PartCounts));

export interface PartCounts {
  counts: PackedCounts;
  keys: ArrayBuffer;
  findings: ArrayBuffer;
  /** In the kernel's order, by which findings name them. */
  commands: { name: ByteString; calls: number; bytes: number }[];
  slotWrites: Float64Array;
  slotRepeats: Float64Array;
  databases: Float64Array;
  figures: Float64Array;
}

/**
 * A range is read from this far before its start, to learn which transactions and scripts are open there.
 * The longer run-up is for a range that turns out to finish one which began earlier still.
 */
const RUN_UP_BYTES = [1 << 20, 256 << 20];

/** Stands for commands that the kernel has no room to name. */
const OTHER_COMMAND = '(other)';

const RULE_CODES: Record<KeyRule, number> = {
  none: KeyRuleCode.None,
  range: KeyRuleCode.Range,
  counted: KeyRuleCode.Counted,
  stored: KeyRuleCode.Stored,
  streams: KeyRuleCode.Streams,
  sort: KeyRuleCode.Sort,
  georadius: KeyRuleCode.Georadius,
  migrate: KeyRuleCode.Migrate,
  stralgo: KeyRuleCode.Stralgo,
};

const ROLES: Record<string, number | undefined> = {
  multi: Role.Multi,
  exec: Role.Exec,
  discard: Role.Discard,
  reset: Role.Discard,
  copy: Role.Copy,
};

export async function openLog(path: string, signal?: AbortSignal): Promise<ByteSource> {
  let source = await openSource(path, signal);
  try {
    source = await decompress(source);
    source = await decode(source, undefined);
    if (source.head.length > 0) return source;
    throw new InputError(
      'empty-input',
      `${source.name}: this is empty. Even an idle server answers MONITOR with OK, so check that redis-cli connected.`,
    );
  } catch (error) {
    await source[Symbol.asyncDispose]();
    throw error;
  }
}

export const READ_LOG_PART: Task<
  { path: string; size?: number; range?: ByteRange; settings: PartSettings },
  LogPart
> = {
  name: 'log part',
  async run({ path, size, range, settings }, thread) {
    await using source = await openLog(path);
    if (size === undefined || !range) return await readWholeLog(source, settings, thread);
    const [from, to] = [range[0], range[1] === size ? Infinity : range[1]];
    const head = skipPreamble(new Head(source));
    for (let attempt = 0; ; attempt++) {
      await using reader = fileReader({ path, size });
      const offset = from - RUN_UP_BYTES[attempt];
      const start = offset > head.offset ? { offset } : head;
      const part = await readPart(reader, start, [from, to], settings, thread);
      const lacksStart = 'figures' in part && part.figures[LogFigure.Orphans] > 0;
      if (!lacksStart || start === head || attempt === RUN_UP_BYTES.length - 1) return part;
    }
  },
};

export async function readWholeLog(
  source: ByteSource,
  settings: PartSettings,
  thread: Thread,
): Promise<LogPart> {
  await using reader = sourceReader(source);
  return await readPart(reader, skipPreamble(new Head(source)), [0, Infinity], settings, thread);
}

/** `start` has a line only if it is the log's own. Any other lies within a line. */
async function readPart(
  reader: ByteReader,
  start: Pick<TextStart, 'offset'> & Partial<TextStart>,
  [from, to]: ByteRange,
  scope: PartSettings,
  thread: Thread,
): Promise<LogPart> {
  const { kernel } = thread;
  const tally = Tally.begin(
    ['bytes', 'type'],
    { name: 'the log', scope, skip: ['largestKeys', 'sketch'], slotSets: [[[0, SLOT_COUNT - 1]]] },
    kernel,
  );
  kernel.beginLog();
  describeCommands(kernel);

  const lines = new LogLines(reader, thread, start.offset);
  if (start.line === undefined) await lines.skipRestOfLine();
  await lines.runUpTo(from);
  const place = { firstLine: kernel.logLines.value, linesBefore: from === 0 ? start.line! - 1 : undefined };
  const read = await lines.countUpTo(to);
  if ('fault' in read) return { ...place, ...read };
  if (to === Infinity) kernel.endLog();

  const doubles = (address: number, count: number): Float64Array => doublesAt(kernel, address, count).slice();
  return {
    ...place,
    ...read,
    counts: tally.pack(),
    keys: packHitters(kernel, kernel.HOT_KEYS, MAX_TOP, MAX_TOP),
    findings: copyOut(kernel, kernel.FINDINGS, kernel.findingsEnd.value - kernel.FINDINGS),
    commands: Array.from({ length: kernel.commandCount() }, (_, number) => ({
      name: kernel.heap.toString(
        'latin1',
        kernel.commandNameStart(number),
        kernel.commandNameStart(number + 1),
      ) as ByteString,
      calls: kernel.commandCalls(number),
      bytes: kernel.commandBytes(number),
    })),
    slotWrites: doubles(kernel.SLOT_WRITES, SLOT_COUNT),
    slotRepeats: doubles(kernel.SLOT_REPEATS, SLOT_COUNT),
    databases: doubles(kernel.DATABASE_COMMANDS, DATABASE_COUNT),
    figures: doubles(kernel.LOG_FIGURES, LogFigure.LENGTH),
  };
}

function describeCommands(kernel: Kernel): void {
  const specs = commandSpecs();
  const containers = new Set(specs.keys().flatMap((name) => name.split('|').slice(0, -1)));
  const describe = (name: string, { access, rule, first, last, step }: CommandSpec): void => {
    const isScript = /^(eval|fcall)/.test(name);
    const role = containers.has(name)
      ? Role.HasSubcommands
      : isScript
        ? Role.Script
        : (ROLES[name] ?? Role.Plain);
    const length = kernel.heap.write(name, kernel.COMMAND_NAME, 'latin1');
    kernel.addCommand(length, RULE_CODES[rule], first, last, step, role, access === 'write');
  };
  describe(OTHER_COMMAND, { access: 'other', rule: 'none', first: 0, last: 0, step: 0 });
  for (const [name, spec] of specs) describe(name, spec);
}
