// The first lines of a traffic report: what is busy, whether moving slots can help, and what does.
import { counted, formatCount, formatPercent } from '../../../model/quantities.ts';
import type { HotSlot } from '../../../traffic/result.ts';
import { code, formatRatio, strong } from '../../cells.ts';
import type { Document, Span, Text } from '../../document.ts';
import { busyName } from '../../traffic-phrases.ts';
import { formatSeconds, type View } from './view.ts';

/** From this share of a key's commands, it counts as mostly read or mostly written. */
const MOSTLY = 0.8;

export function verdictOf(view: View): Pick<Document, 'verdict' | 'advice'> {
  const load = loadVerdict(view);
  const failures = failureVerdict(view);
  if (failures.length === 0)
    return { verdict: load, advice: [...loadAdvice(view), ...readinessAdvice(view)] };
  return {
    verdict: { tone: 'bad', text: [strong('Not ready for a cluster: '), `${failures.join(', and ')}.`] },
    advice: [
      ...readinessAdvice(view),
      ...(view.verdict.kind === 'unknown' ? [] : [load.text]),
      ...loadAdvice(view),
    ],
  };
}

function failureVerdict({ crossSlot, undeclaredKeys }: View): string[] {
  return [
    crossSlot.commands ? `${counted(crossSlot.commands, 'command')} would get CROSSSLOT` : '',
    undeclaredKeys.commands ? `${counted(undeclaredKeys.commands, 'script call')} used undeclared keys` : '',
  ].filter(Boolean);
}

function readinessAdvice({
  source,
  crossSlot,
  undeclaredKeys,
  otherDatabases,
  limitedCommands,
  totals,
}: View): Text[] {
  if (source !== 'log' || totals.commands === 0) return [];
  const cured = crossSlot.groups.reduce((total, { cure }) => total + (cure?.commands ?? 0), 0);
  const rest = `${cured > 0 ? 'Split the rest' : 'Split them'} into one for each slot, or give their keys a common hash tag.`;
  const cure =
    cured > 0
      ? `The hash tags proposed below would cure ${cured === crossSlot.commands ? 'them all' : formatCount(cured)}. `
      : '';
  return [
    crossSlot.commands
      ? (cure + (cured < crossSlot.commands ? rest : '')).trim()
      : 'No command in the log would get CROSSSLOT.',
    undeclaredKeys.commands
      ? 'Pass every key that a script uses in KEYS. An undeclared one fails whenever another node has it.'
      : '',
    otherDatabases.length > 0
      ? 'Databases other than 0 are in use. Move their keys into 0 under a prefix, unless the cluster will be Valkey 9 with cluster-databases set.'
      : '',
    limitedCommands.length > 0
      ? `Check the uses of ${limitedCommands.map(({ command }) => commandText(command)).join(', ')}: a cluster limits them.`
      : '',
  ].filter(Boolean);
}

export function commandText(command: string): string {
  return command
    .replace('|', ' ')
    .replace(/\b(?!with\b|or\b|other\b)[a-z][\w.]*/g, (word) => word.toUpperCase());
}

function loadVerdict(view: View): Document['verdict'] {
  const { verdict, totals, seconds, measure, label } = view;
  const { kind, node, ratio, slot } = verdict;
  const noun = measure === 'commands' ? 'commands' : 'CPU time';
  const seen =
    counted(totals.commands!, 'command') + (seconds === null ? '' : ` in ${formatSeconds(seconds)}`);
  const isCompared = view.nodes.filter((primary) => primary.ratio !== null).length > 1;
  const busyNode = isCompared ? `${label(node!)} has ${formatRatio(ratio!)} its share of the ${noun}` : '';
  if (kind === 'idle') return { tone: 'muted', text: [strong('Too little traffic to judge: '), `${seen}.`] };
  if (kind === 'even')
    return {
      tone: 'good',
      text: [strong('Traffic is even: '), `the busiest primary, ${busyNode.replace(' has ', ', has ')}.`],
    };
  if (kind === 'spread')
    return {
      tone: 'warning',
      text: [strong('Busy primary: '), `${busyNode}, and moving slots can even that out.`],
    };
  if (kind === 'unknown') {
    if (isCompared)
      return {
        tone: 'warning',
        text: [strong('Busy primary: '), `${busyNode}. Without figures for slots, the cause is not known.`],
      };
    return {
      tone: slot ? 'good' : 'muted',
      text: slot
        ? [strong('No hot slot: '), `of ${seen}, the busiest slot has ${formatPercent(slot.share)}.`]
        : `${seen}.`,
    };
  }
  const { busiest, share } = slot!;
  const cause: Span[] = busiest
    ? [', and ', ...busyName(busiest), ` takes ${formatPercent(busiest.shareOfSlot)} of that`]
    : [];
  return {
    tone: 'bad',
    text: [
      strong(busiest ? `Hot ${busiest.kind === 'tag' ? 'hash tag' : 'key'}: ` : 'Hot slot: '),
      `${busyNode && `${busyNode}. `}${busyNode ? 'Slot' : 'slot'} ${slot!.slot} has ${formatPercent(share)} of all ${noun}`,
      ...cause,
      '.',
    ],
  };
}

function loadAdvice(view: View): Text[] {
  const { verdict, measure, nodes, source } = view;
  const { kind, movingHelps, bestRatio, slot } = verdict;
  const plan = code(
    `slotscope plan DUMP --traffic traffic.json --by ${measure === 'commands' ? 'commands' : 'cpu'}`,
  );
  const howToPlan: Span[] = ['Save this report with ', code('--out traffic.json'), ', and run ', plan, '.'];
  if (kind === 'idle')
    return [source === 'log' ? 'Record for longer, or at a busier time.' : 'Run again at a busier time.'];
  if (kind === 'even') return ['Moving slots would gain little.'];
  if (kind === 'spread')
    return [[`The busiest primary could come down to about ${formatRatio(bestRatio!)}. `, ...howToPlan]];
  const needsTopology: Text[] =
    nodes.length === 0
      ? [['For the traffic of each primary, add ', code('--topology FILE'), ' or ', code('--nodes N'), '.']]
      : [];
  if (kind === 'unknown') return needsTopology;

  const whole =
    slot!.busiest?.kind === 'key' ? 'A key cannot be moved away from itself' : 'A slot moves whole';
  const moving: Text =
    movingHelps === null
      ? `${whole}, so in any cluster one primary gets at least that much.`
      : movingHelps
        ? [
            `${whole}, so moving the slots around it only brings its primary down to about ${formatRatio(bestRatio!)}. `,
            ...howToPlan,
          ]
        : `Moving slots cannot help. ${whole}, and would make its next primary as busy.`;
  return [moving, remedy(view, slot!), ...needsTopology];
}

function remedy({ hotKeys, nodes }: View, { slot, owner, busiest }: HotSlot): Text {
  if (!busiest)
    return `To relieve slot ${slot}, rename its busy keys so that they fall into other slots, or read them from replicas.`;
  if (busiest.kind === 'tag')
    return 'What helps: drop that hash tag where no command needs its keys together, or tag by something finer.';
  // A cluster does not tell a key's reads from its writes, but a hot key makes up most of its primary's.
  const { commands, writes } =
    hotKeys.find((key) => key.key === busiest.key && key.commands !== null) ??
    nodes.find(({ id }) => id === owner) ??
    {};
  const written = commands ? writes! / commands : 0.5;
  const forReads =
    'cache it in the clients (CLIENT TRACKING), read it from replicas, or keep copies under several names';
  const forWrites = 'split it into several keys in different slots, or batch the writes in the application';
  if (written >= MOSTLY) return `What helps, as it is mostly written: ${forWrites}.`;
  if (written <= 1 - MOSTLY) return `What helps, as it is mostly read: ${forReads}.`;
  return `What helps with reads: ${forReads}. With writes: ${forWrites}.`;
}
