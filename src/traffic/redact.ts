// Pseudonyms for every name in a traffic report, numbered in the order in which it shows them.
import { hashTag } from '../model/key-slot.ts';
import type { NameFields } from '../model/name.ts';
import { numbering } from '../profile/redact.ts';
import { commandSpecs } from '../servers/commands.ts';
import type { CommandTraffic, Failures, HotSlot, TrafficReport } from './result.ts';

export function redactTraffic(report: TrafficReport): TrafficReport {
  const [keyNumber, tagNumber, prefixNumber, commandNumber] = ['key', 'tag', 'prefix', 'command'].map(
    numbering,
  );
  const tagPseudonym = (tag: Uint8Array): string => tagNumber(Buffer.from(tag).toString('latin1'));
  const hideKey = <Row extends NameFields<'key'>>(row: Row): Row =>
    renamed('key', row, (name) => {
      const tag = hashTag(name);
      return keyNumber(`${row.keyLength} ${name.toString('latin1')}`) + (tag ? `{${tagPseudonym(tag)}}` : '');
    });
  const prefixPseudonym = (name: Buffer): string => prefixNumber(name.toString('latin1'));
  const hideSlot = ({ busiest, ...slot }: HotSlot): HotSlot => ({
    ...slot,
    busiest: busiest && (busiest.kind === 'key' ? hideKey(busiest) : renamed('tag', busiest, tagPseudonym)),
  });
  const hideFailures = ({ commands, groups }: Failures): Failures => ({
    commands,
    groups: groups.map(({ patterns, example, cure, ...group }) => ({
      ...group,
      patterns: patterns.map((pattern) => renamed('pattern', pattern, prefixPseudonym)),
      example: example && { ...example, keys: example.keys.map(hideKey) },
      cure: cure && { ...cure, keys: cure.keys.map(hideKey) },
    })),
  });
  // An unknown command may be one that was renamed to keep it secret. A module's has a dot in its name.
  const hideCommand = (row: CommandTraffic): CommandTraffic =>
    commandSpecs().has(row.command) || row.command.includes('.')
      ? row
      : { ...row, command: commandNumber(row.command) };

  const { verdict } = report;
  return {
    ...report,
    redacted: true,
    hotKeys: report.hotKeys.map(hideKey),
    verdict: { ...verdict, slot: verdict.slot && hideSlot(verdict.slot) },
    hotSlots: report.hotSlots.map(hideSlot),
    prefixes: report.prefixes.map((prefix) => renamed('prefix', prefix, prefixPseudonym)),
    commands: report.commands.map(hideCommand),
    unknownCommands: report.unknownCommands.map(hideCommand),
    crossSlot: hideFailures(report.crossSlot),
    undeclaredKeys: hideFailures(report.undeclaredKeys),
  };
}

function renamed<Field extends string, Row extends NameFields<Field>>(
  field: Field,
  row: Row,
  pseudonymOf: (name: Buffer) => string,
): Row {
  const { [`${field}Hex`]: hex, [`${field}Length`]: _, ...rest } = row as Record<string, unknown>;
  const name = typeof hex === 'string' ? Buffer.from(hex, 'hex') : Buffer.from(row[field]);
  return { ...rest, [field]: pseudonymOf(name) } as Row;
}
