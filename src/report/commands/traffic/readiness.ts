// The sections on what would fail in a cluster.
import type { ExampleKey, FailingGroup, TrafficReport } from '../../../traffic/result.ts';
import { counted, formatCount } from '../../../model/quantities.ts';
import { countCell, figures, muted, nameInProse, names, strong, table } from '../../cells.ts';
import type { Section, Span, Text } from '../../document.ts';
import { commandText } from './verdict.ts';

const LIMITS: Record<TrafficReport['limitedCommands'][number]['limit'], string> = {
  'one-node': 'Acts on one node only. Send it to every primary.',
  refused: 'Refused, unless Valkey 9 has cluster-databases set.',
  'same-slot': "Refused, unless its patterns have the key's hash tag (Redis 7.4, Valkey 8).",
};

export function readinessSections({
  crossSlot,
  undeclaredKeys,
  otherDatabases,
  limitedCommands,
}: TrafficReport): Section[] {
  const failures = (
    id: string,
    title: string,
    { commands, groups }: TrafficReport['crossSlot'],
  ): Section[] => {
    const unlisted = groups.reduce((rest, group) => rest - group.commands, commands ?? 0);
    const items = [
      ...groups.map(groupText),
      ...(unlisted > 0 ? [muted(`${formatCount(unlisted)} more. Raise --top to list them.`)] : []),
    ];
    return commands
      ? [{ id, title: `${title} (${formatCount(commands)})`, blocks: [{ kind: 'list', items }] }]
      : [];
  };
  const limits = [
    ...otherDatabases.map(({ database, commands }) => [
      `Keys in database ${database}`,
      countCell(commands),
      LIMITS.refused,
    ]),
    ...limitedCommands.map(({ command, commands, limit }) => [
      commandText(command),
      countCell(commands),
      LIMITS[limit],
    ]),
  ];
  const limitsSection: Section = {
    id: 'cluster-limits',
    title: 'Limited in a cluster',
    blocks: [table([{ title: 'What' }, ...figures('Commands'), ...names('In a cluster')], limits)],
  };
  return [
    ...failures('cross-slot', 'Would get CROSSSLOT', crossSlot),
    ...failures('undeclared-keys', 'Scripts that use undeclared keys', undeclaredKeys),
    ...(limits.length > 0 ? [limitsSection] : []),
  ];
}

function groupText({ command, commands, patterns, example, cure }: FailingGroup): Text {
  const what =
    command === 'multi'
      ? counted(commands, 'transaction')
      : `${formatCount(commands)} ${commandText(command)}`;
  if (!example) return [strong(what), ' on other keys.'];
  const cured = cure?.commands === commands ? 'them' : `${formatCount(cure?.commands ?? 0)} of them`;
  return [
    strong(what),
    ' on ',
    ...listed(patterns.map((pattern) => nameInProse('pattern', pattern))),
    ', such as ',
    ...keyList(example.keys),
    muted(` (${example.log}, line ${example.line})`),
    '.',
    ...(cure ? [` A hash tag would cure ${cured}: `, ...keyList(cure.keys), '.'] : []),
  ];
}

function keyList(keys: ExampleKey[]): Span[] {
  return listed(keys.map((key) => nameInProse('key', key)));
}

function listed(spans: Span[]): Span[] {
  return spans.flatMap((span, index) => [
    index === 0 ? '' : index === spans.length - 1 ? ' and ' : ', ',
    span,
  ]);
}
