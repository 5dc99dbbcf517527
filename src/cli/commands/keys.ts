import { fstatSync } from 'node:fs';
import { extname } from 'node:path';
import { promisify } from 'node:util';
import type { Command } from 'commander';
import { Option } from 'commander';
import type { KeyFormat } from '../../keys/columns.ts';
import { writeFileInParts } from '../../io/write.ts';
import { KEY_FORMATS } from '../../keys/columns.ts';
import type { WrittenKeys } from '../../keys/keys.ts';
import { lendKeys } from '../../keys/keys.ts';
import type { WriteRows } from '../../keys/row-writer.ts';
import { counted } from '../../model/quantities.ts';
import { addConnectionFlags } from '../flags/connection.ts';
import { addFormatFlags } from '../flags/dump-format.ts';
import type { InputFlags } from '../flags/inputs.ts';
import { addFilterFlags, addTopologyFlags, threadsOption, withLoadOptions } from '../flags/inputs.ts';
import { addReadFlags } from '../flags/live.ts';
import { discardDraftsOnSignal } from '../interrupt.ts';
import { tell } from '../messages.ts';
import { refuseOverwriting, warn } from '../output.ts';

interface Flags extends InputFlags {
  format?: KeyFormat;
  out?: string;
}

const EXTENSIONS: Record<string, KeyFormat | undefined> = {
  '.csv': 'csv',
  '.jsonl': 'jsonl',
  '.ndjson': 'jsonl',
  '.json': 'jsonl',
};

export function register(program: Command): void {
  const command = program
    .command('keys')
    .description('list the keys that pass the filters, as text, CSV or JSON Lines')
    .argument('<input...>', 'key dumps, RDB snapshots, folders of them, or a redis:// URL; - reads stdin')
    .optionsGroup('Output:')
    .addOption(
      new Option('-f, --format <format>', 'text, unless the name given to --out says otherwise').choices(
        KEY_FORMATS,
      ),
    )
    .option('-o, --out <file>', 'write to a file instead of stdout')
    .option('--allow-overlap', 'list the keys of all inputs even if some are the same')
    // A limit that one thread always keeps to. Scripts give every command the same flags.
    .addOption(threadsOption().hideHelp())
    .action(run);
  addFormatFlags(addConnectionFlags(addReadFlags(addFilterFlags(addTopologyFlags(command)))));
}

async function run(inputs: string[], flags: Flags): Promise<void> {
  const { out = '-', format = EXTENSIONS[extname(out).toLowerCase()] } = flags;
  const list = (write: WriteRows): Promise<WrittenKeys> =>
    withLoadOptions(
      flags,
      async (options) => {
        const written = await lendKeys(inputs, write, { ...options, format });
        refuseOverwriting(written.files, flags);
        return written;
      },
      // A line of progress would be drawn among the rows, or over the program that shows them.
      { quiet: out === '-' && !fstatSync(process.stdout.fd).isFile() },
    );
  if (out === '-') return printRows(list);
  discardDraftsOnSignal();
  const { keys, warnings } = await writeFileInParts(out, list);
  warn(warnings);
  if (process.stderr.isTTY) tell(`Saved ${counted(keys, 'key')} to ${out}.`);
}

/** A reader that has seen enough, such as `head`, ends the scan, and is no failure. */
async function printRows(list: (write: WriteRows) => Promise<WrittenKeys>): Promise<void> {
  const { stdout } = process;
  try {
    const { warnings } = await list(promisify<Buffer>(stdout.write.bind(stdout)));
    warn(warnings);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  }
}
