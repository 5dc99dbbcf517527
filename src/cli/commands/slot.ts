import type { Command } from 'commander';
import type { KeyLookup } from '../../analysis/slot-lookup.ts';
import { findTags, lookUpKeys, runningLookup } from '../../analysis/slot-lookup.ts';
import type { KeyListOptions } from '../../formats/key-list.ts';
import { keyFromArgument, keysFromLine, openKeyList } from '../../formats/key-list.ts';
import { writeFileAtomically } from '../../io/write.ts';
import type { TopologyOptions } from '../../load.ts';
import { loadTopology } from '../../load.ts';
import { InputError } from '../../model/errors.ts';
import type { RenderOptions } from '../../report/render.ts';
import { renderBatches } from '../../report/slot-stream.ts';
import type { Topology } from '../../topology/topology.ts';
import type { ConnectionFlags } from '../flags/connection.ts';
import { addConnectionFlags, tlsFiles } from '../flags/connection.ts';
import { escapeOption } from '../flags/dump-format.ts';
import { addTopologyFlags } from '../flags/inputs.ts';
import { oneOf, repeated } from '../flags/values.ts';
import { tell } from '../messages.ts';
import type { OutputFlags } from '../output.ts';
import {
  addOutputFlags,
  emit,
  print,
  refuseOverwriting,
  renderOptions,
  warn,
  writesToFile,
} from '../output.ts';

interface Flags extends OutputFlags, ConnectionFlags, TopologyOptions, KeyListOptions {
  tagForSlot?: string[];
  tagForNode?: string[];
}

export function register(program: Command): void {
  const command = program
    .command('slot')
    .description('show the slot of each key, or find a hash tag for a slot or node')
    .argument('[key...]', 'keys; with none, they are read from a pipe or at a prompt')
    .optionsGroup('Hash tags:')
    .option(
      '--tag-for-slot <slots>',
      'find a short tag for each of these slots, such as 0-9,500',
      repeated(String),
    )
    .option(
      '--tag-for-node <node|all>',
      'find a short tag that lands on this primary; repeatable',
      repeated(String),
    )
    .action(run);
  addOutputFlags(addConnectionFlags(addTopologyFlags(command)))
    .optionsGroup('Keys:')
    .addOption(escapeOption())
    .option(
      '--input-format <list|redis-cli>',
      'take piped lines as they stand, or as quoted by redis-cli',
      oneOf(['list', 'redis-cli']),
    )
    .option('--encoding <name>', 'the text encoding of piped keys, if they were re-saved in one');
}

async function run(keys: string[], flags: Flags): Promise<void> {
  const wantsTags = flags.tagForSlot !== undefined || flags.tagForNode !== undefined;
  const readsStdin = !wantsTags && (keys.length === 0 || (keys.length === 1 && keys[0] === '-'));
  if (wantsTags && keys.length > 0) {
    throw new InputError('keys-and-tags', 'Give keys to look up, or ask for hash tags, but not both.');
  }
  if (readsStdin && flags.topology === '-') {
    throw new InputError('stdin-twice', 'The topology comes from stdin, so give the keys as arguments.');
  }
  const topology = await loadTopology({ ...flags, tls: tlsFiles(flags) });
  if (wantsTags)
    return emit(findTags({ slots: flags.tagForSlot?.join(), nodes: flags.tagForNode }, topology), flags);
  if (!readsStdin)
    return emit(
      lookUpKeys(
        keys.map((key) => keyFromArgument(key, flags.escape)),
        topology,
      ),
      flags,
    );
  return process.stdin.isTTY && !writesToFile(flags) ? prompt(topology, flags) : lookUpPiped(topology, flags);
}

async function lookUpPiped(topology: Topology | undefined, flags: Flags): Promise<void> {
  refuseOverwriting(['-'], flags);
  const { batches, warnings } = await openKeyList('-', flags);
  const report = renderKeyLookups(batches, topology, renderOptions(flags));
  if (writesToFile(flags))
    writeFileAtomically(flags.out, [await process.getBuiltinModule('node:stream/consumers').buffer(report)]);
  else for await (const piece of report) if (!(await print(piece))) return;
  warn(warnings);
}

async function prompt(topology: Topology | undefined, flags: Flags): Promise<void> {
  const { createInterface } = process.getBuiltinModule('node:readline');
  const { stdin, stderr } = process;
  stderr.write('Type one or more keys. Put "quotes" around spaces or \\xhh bytes. Ctrl-D ends.\n');
  const lines = createInterface({ input: stdin, output: stderr, prompt: 'slot> ' });
  lines.prompt();
  for await (const line of lines) {
    if (/^\s*(exit|quit)\s*$/.test(line)) return lines.close();
    try {
      const keys = keysFromLine(line, flags.escape);
      if (keys.length > 0) await emit(lookUpKeys(keys, topology), flags);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      tell(error.message);
    }
    lines.prompt();
  }
  stderr.write('\n');
}

/** The report of `lookUpKeys` on any number of keys, a piece at a time and in bounded memory. */
async function* renderKeyLookups(
  batches: AsyncIterable<Uint8Array[]>,
  topology: Topology | undefined,
  options: RenderOptions,
): AsyncGenerator<string> {
  const lookUp = runningLookup(topology);
  async function* lookups(): AsyncGenerator<KeyLookup> {
    for await (const keys of batches) yield lookUp(keys);
  }
  yield* renderBatches(lookups(), options);
}
