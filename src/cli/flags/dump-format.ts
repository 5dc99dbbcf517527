// The flags that say how to read a dump. Few dumps need them, so they have a help page of their own.
import type { Command } from 'commander';
import { Option } from 'commander';
import type { FormatOptions } from '../../formats/options.ts';
import { EXPIRY_FORMATS, INPUT_FORMATS } from '../../formats/options.ts';
import { oneOf } from './values.ts';

const HELP_TOPIC = 'dump-format';

export function escapeOption(): Option {
  return new Option('--escape <redis|none>', 'whether \\xhh and the like stand for bytes').argParser(
    oneOf(['redis', 'none']),
  );
}

function formatFlags(): Option[] {
  return [
    new Option('--input-format <format>', 'how to read the input').choices(INPUT_FORMATS),
    new Option('--key-column <name|number>', 'the column of keys; numbers start at 1'),
    new Option('--size-column <name|number>', 'the column of sizes, or none'),
    new Option('--no-header', 'the first line is data'),
    new Option('--delimiter <char>', 'what separates the columns'),
    escapeOption(),
    new Option('--encoding <name>', 'the text encoding, if the keys were re-saved in one (utf-16le, gbk)'),
    new Option('--size-units <1000|1024>', 'the bytes in a K or KB of a size').argParser(oneOf([1000, 1024])),
    new Option('--decimal-mark <.|,>', 'the decimal mark in sizes').argParser(oneOf(['.', ','])),
    new Option(
      '--expiry-format <format>',
      'dates with the day or month first, time left in s or ms, or unread',
    ).choices(EXPIRY_FORMATS),
  ];
}

export function addFormatFlags(command: Command): Command {
  for (const option of formatFlags()) command.addOption(option.hideHelp());
  return command.addHelpText(
    'after',
    `\nA dump's format is recognised from its contents. For --key-column, --encoding\nand the other flags that overrule this, see: slotscope help ${HELP_TOPIC}`,
  );
}

export function addFormatHelp(program: Command): void {
  const topic: Command = program
    .command(HELP_TOPIC, { hidden: true })
    .description(
      'Every command that reads dumps takes these flags. They are needed only if a dump is ambiguous.',
    )
    .configureHelp({ commandUsage: () => 'slotscope COMMAND <input...> [options]' })
    .helpOption(false)
    .action(() => topic.help());
  for (const option of formatFlags()) topic.addOption(option);
}

/** Commander makes `header` true when --no-header is absent, which would rule out detection. */
export function formatOptions<Flags extends FormatOptions>(flags: Flags): Flags {
  return { ...flags, header: flags.header === false ? false : undefined };
}
