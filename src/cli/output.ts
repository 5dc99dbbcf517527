// Where results go: stdout or a file, and never over something the command reads.
import { fstatSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { InvalidArgumentError, Option } from 'commander';
import { requireWritable, writeFileAtomically } from '../io/write.ts';
import { jsonParts } from '../report/output/json.ts';
import type { Warning } from '../model/errors.ts';
import { InputError } from '../model/errors.ts';
import type { Labels } from '../report/document.ts';
import type { Format, RenderOptions, Result } from '../report/render.ts';
import { formatOfPath, FORMATS, render } from '../report/render.ts';
import { tell } from './messages.ts';

export interface OutputFlags {
  format?: Format;
  out?: string;
  verbose?: boolean;
  label?: Labels;
  per?: RenderOptions['per'];
}

const PIPED_WIDTH = 100;

export function addOutputFlags(
  command: Command,
  formats: readonly Format[] = FORMATS.filter((format) => format !== 'prometheus'),
): Command {
  return command
    .optionsGroup('Output:')
    .addOption(
      new Option('-f, --format <format>', 'text, unless the name given to --out says otherwise').choices(
        formats,
      ),
    )
    .option('-o, --out <file>', 'write to a file instead of stdout')
    .option('-v, --verbose', 'every section and row in the text report');
}

/** The output flags of a command that can also write metrics. */
export function addMetricFlags(command: Command): Command {
  return addOutputFlags(command, FORMATS).option(
    '--label <name=value>',
    'add a label to every Prometheus metric, such as cluster=shop; repeatable',
    addLabel,
  );
}

function addLabel(text: string, earlier: Labels = {}): Labels {
  const [, name, value] = /^(\w+)=(.+)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it like cluster=shop.');
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError(`${name} has a value already.`);
  return { ...earlier, [name]: value };
}

export function chosenFormat({ format, out }: OutputFlags): Format {
  return format ?? (out === undefined ? undefined : formatOfPath(out)) ?? 'text';
}

export function writesToFile(flags: OutputFlags): flags is OutputFlags & { out: string } {
  return flags.out !== undefined && flags.out !== '-';
}

export function renderOptions(flags: OutputFlags): RenderOptions {
  const { stdout, env } = process;
  const terminal = !writesToFile(flags) && stdout.isTTY;
  return {
    format: chosenFormat(flags),
    width: terminal ? Math.min(stdout.columns || PIPED_WIDTH, PIPED_WIDTH) : PIPED_WIDTH,
    color: terminal && !env.NO_COLOR && env.TERM !== 'dumb',
    verbose: flags.verbose,
    labels: flags.label,
    per: flags.per,
  };
}

/** Writes a result, and its warnings to stderr. */
export async function emit(result: Result & { warnings?: Warning[] }, flags: OutputFlags): Promise<void> {
  const options = renderOptions(flags);
  await writeTo(
    flags.out ?? '-',
    options.format === 'json' ? jsonParts(result) : await render(result, options),
  );
  warn(result.warnings ?? []);
}

export async function writeTo(path: string, text: string | Iterable<string>): Promise<void> {
  const parts = typeof text === 'string' ? [text] : text;
  if (path !== '-') return writeFileAtomically(path, parts);
  for (const part of parts) if (!(await print(part))) return;
}

/** Waits until it is written, or with 2>&1 a warning could land inside it. False if the reader has gone. */
export function print(text: string): Promise<boolean> {
  return new Promise((resolve) => process.stdout.write(text, (error) => resolve(!error)));
}

export function warn(warnings: readonly Warning[]): void {
  for (const { message } of warnings) tell(`warning: ${message}`);
}

const isOutputFlag = (name: string): boolean => name === 'out' || name.endsWith('Out');

function outputPaths(flags: object): string[] {
  return Object.entries(flags).flatMap(([name, path]) =>
    isOutputFlag(name) && path !== '-' ? [String(path)] : [],
  );
}

/** Device and inode see through links and through other spellings of a path. */
function fileIdentity(path: string): string | undefined {
  try {
    const stats = path === '-' ? fstatSync(0, { bigint: true }) : statSync(path, { bigint: true });
    return stats.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
  } catch {
    return undefined;
  }
}

export function refuseOverwriting(inputs: readonly string[], flags: object): void {
  for (const output of outputPaths(flags)) {
    const identity = fileIdentity(output);
    if (identity !== undefined && inputs.some((input) => fileIdentity(input) === identity)) {
      throw new InputError(
        'output-is-input',
        `${output} is an input of this command. Write to another file.`,
      );
    }
  }
}

/** Runs before every command, so that a long scan does not end in an output that cannot be written. */
export function checkOutputFlags(command: Command): void {
  const flags = command.opts();
  const outputs = outputPaths(flags);
  if (new Set(outputs.map((path) => resolve(path))).size < outputs.length) {
    throw new InputError('output-twice', `${outputs[0]} is named for two outputs. Give each its own file.`);
  }
  for (const output of outputs) requireWritable(output);
  const formats = command.options.find(({ long }) => long === '--format')?.argChoices;
  // The --out of a command that saves a profile says nothing of the report's format.
  const namesReport = !command.options.some(({ long, mandatory }) => long === '--out' && mandatory);
  if (namesReport && formats && !formats.includes(chosenFormat(flags))) {
    throw new InputError(
      'no-such-format',
      `${command.name()} has no ${chosenFormat(flags)} form. Give --format with one of: ${formats.join(', ')}.`,
    );
  }
  refuseOverwriting(inputPaths(command), flags);
}

/** The values of the arguments and flags that name files to read. A key or a pattern may look like one too. */
function inputPaths(command: Command): string[] {
  const takesKeys = command.registeredArguments.some((argument) => argument.name() === 'key');
  const flagged = command.options
    .filter((option) => /<(?:file|input)/.test(option.flags) && !isOutputFlag(option.attributeName()))
    .flatMap((option) => (command.getOptionValue(option.attributeName()) ?? []) as string | string[]);
  return [...(takesKeys ? [] : command.args), ...flagged];
}
