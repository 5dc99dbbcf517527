// The opening of the report: what is wrong and why, then what to do about it, most urgent first.
import type { Balance, HeavyNode, NodeLoad, SlotFiller } from '../../../analysis/result.ts';
import { counted, formatCount, formatPercent } from '../../../model/quantities.ts';
import { countSlots, SLOT_COUNT } from '../../../model/slots.ts';
import { code, fillerName, formatRatio } from '../../cells.ts';
import type { Document, Span, Text } from '../../document.ts';
import type { View } from './view.ts';
import { culpritOf, SEVERE_RATIO, tagNames } from './view.ts';
import { strayAdvice, withStrays } from '../../strays.ts';

type Verdict = Document['verdict'];

export function verdictOf(view: View): Verdict {
  return withStrays(view, withFullNodes(view, loadVerdict(view)));
}

/** The limit is the one that `collect` recorded. */
function fullness({ bytes, maxmemory }: NodeLoad): number {
  return (bytes ?? 0) / (maxmemory ?? Infinity);
}

/** A balanced cluster can be full, too. */
function withFullNodes({ nodes, label }: View, verdict: Verdict): Verdict {
  const [fullest, ...others] = nodes
    .filter((node) => fullness(node) > 1)
    .sort((a, b) => fullness(b) - fullness(a));
  if (!fullest) return verdict;
  const more = others.length > 0 ? ` and ${counted(others.length, 'more primary', 'more primaries')}` : '';
  return {
    tone: 'bad',
    text: [verdict.text, ` The data alone exceeds maxmemory on ${label(fullest.id)}${more}.`].flat(),
  };
}

function loadVerdict(view: View): Verdict {
  const { totals, nodes, balance, filter } = view;
  if (totals.keys === 0) {
    return {
      tone: 'warning',
      text: filter?.leftOut.keys ? 'No key passes the filter.' : 'The input holds no keys.',
    };
  }
  // Which primary has most of some chosen slots says nothing about balance.
  if (nodes.length === 0 || filter?.slots) return heaviestSlot(view);
  const verdict = balance ? VERDICTS[balance.status](view, balance) : undefined;
  if (verdict && totals.uncovered.keys === 0) return verdict;
  const stranded = `${counted(totals.uncovered.keys, 'key is', 'keys are')} in slots that no primary owns.`;
  return { tone: 'bad', text: verdict ? [`${stranded} `, verdict.text].flat() : stranded };
}

const VERDICTS = { 'partial-dump': partialDump, balanced, skewed };

function subject({ measure, filter }: View): string {
  return `the ${filter ? 'filtered ' : ''}${measure}`;
}

function heaviestSlot(view: View): Verdict {
  const [slot] = view.topSlots;
  const part = formatPercent(view.distribution.max / view.load(view.totals));
  const text: Span[] = [
    `The heaviest slot${slot ? `, ${slot.slot},` : ''} holds ${part} of ${subject(view)}`,
    ...(slot?.filler ? [', mostly in the ', ...fillerName(slot.filler)] : []),
    '.',
  ];
  return { tone: 'muted', text };
}

function partialDump(_: View, { missing, primaries }: Balance): Verdict {
  const absent = `${formatCount(missing.length)} of ${formatCount(missing.length + primaries)} primaries`;
  return {
    tone: 'warning',
    text: `The dump probably covers only part of the cluster: ${absent} ${missing.length === 1 ? 'has' : 'have'} no keys.`,
  };
}

function balanced(view: View, { primaries, heaviest }: Balance): Verdict {
  if (primaries === 1)
    return { tone: 'muted', text: `${view.label(heaviest.id)} is the only primary that owns slots.` };
  const share = `${formatRatio(heaviest.ratio)} its share of ${subject(view)}`;
  return {
    tone: 'good',
    text: `Balanced: the heaviest of ${formatCount(primaries)} primaries holds ${share}.`,
  };
}

function skewed(view: View, { heavyNodes: [node], heavyCount }: Balance): Verdict {
  const text: Span[] = [
    `${view.label(node.id)} holds ${formatRatio(node.ratio)} its share of ${subject(view)}`,
    ...reason(view, node),
    heavyCount > 1 ? `. ${counted(heavyCount - 1, 'more primary is', 'more primaries are')} heavy.` : '.',
  ];
  const severe = node.ratio >= SEVERE_RATIO && node.causes[0].kind !== 'chance';
  return { tone: severe ? 'bad' : 'warning', text };
}

function reason(view: View, node: HeavyNode): Span[] {
  const [{ kind, part, slots = 0 }] = node.causes;
  if (kind === 'unexplained') return [', more than chance gives'];
  const lead = part >= 0.9 ? ', ' : part > 0.5 ? ', mostly ' : ', partly ';
  if (kind === 'chance') return [`${lead}by chance`];
  const because = `${lead}because of`;
  if (kind === 'stray-keys') return [`${because} the unreachable keys`];
  if (kind === 'slot-count') {
    const even = (SLOT_COUNT - countSlots(view.uncovered)) / view.balance!.primaries;
    const owned = `${counted(view.node(node.id).slotCount, 'slot')}, against a mean of ${formatCount(even)}`;
    return [`${because} uneven slot counts: it owns ${owned}`];
  }
  const culprit = culpritOf(node);
  const plural = kind === 'hot-tag' ? 'large hash tags' : 'large keys';
  if (!culprit) return [`${because} ${plural}`];
  if (slots > 1) return [`${because} ${slots} ${plural}, led by `, fillerName(culprit)[1]];
  return [`${because} the large `, ...fillerName(culprit)];
}

/** Redis advises against more primaries than this, so a ceiling above it is not worth mentioning. */
const MOST_PRIMARIES = 1000;
/** A reshard that takes less than this off the heaviest primary is not worth proposing. */
const WORTHWHILE_GAIN = 1.05;
/** With more large tags or keys than this, the advice names none, since fixing one would not help. */
const FEW_CULPRITS = 3;
const PLAN = code('slotscope plan');

export function adviceOf(view: View): Text[] {
  const { totals, nodes, balance, filter } = view;
  if (totals.keys === 0) return [];
  if (nodes.length === 0) return [...strayAdvice(view), ...withoutTopology(view)];
  const repairs = [...strayAdvice(view), ...repairsOf(view)];
  if (!balance) return repairs;
  if (balance.status === 'partial-dump') {
    return [
      ...repairs,
      [
        'A SCAN or an RDB covers one shard. Give a dump of every primary, or run ',
        code('slotscope collect'),
        '.',
      ],
    ];
  }
  if (filter)
    return [...repairs, 'These figures cover only the filtered keys. Drop the filter to judge a reshard.'];
  const steps = [
    ...repairs,
    ...(balance.status === 'skewed' ? remedies(view, balance) : []),
    ...idlePrimaries(view),
  ];
  if (nodes.some((node) => fullness(node) > 1))
    steps.push(['Run ', code('slotscope capacity'), ' to see how much memory the cluster needs.']);
  return steps.length === 0 && balance.primaries > 1 ? ['No reshard is needed.'] : steps;
}

function withoutTopology({ load, totals, distribution }: View): Text[] {
  const ceiling = Math.floor(load(totals) / distribution.max);
  const limit = `A slot cannot be split, so this load cannot be even on more than ${counted(ceiling, 'primary', 'primaries')}.`;
  return [
    [
      'To compare primaries, add ',
      code('--topology FILE'),
      ', or ',
      code('--nodes N'),
      ' for a new cluster.',
    ],
    ...(ceiling < MOST_PRIMARIES ? [limit] : []),
  ];
}

function repairsOf({ nodes, uncovered, migrating }: View): Text[] {
  const faults = [
    nodes.some(({ failed, slotCount }) => failed && slotCount > 0) ? 'slots on a failed primary' : '',
    uncovered.length > 0 ? 'slots without an owner' : '',
    migrating.length > 0 ? 'slots in migration' : '',
  ].filter(Boolean);
  if (faults.length === 0) return [];
  return [[`First look into the ${faults.join(' and the ')}, with `, code('redis-cli --cluster check'), '.']];
}

function idlePrimaries({ nodes }: View): Text[] {
  const idle = nodes.filter(({ slotCount, failed }) => slotCount === 0 && !failed).length;
  if (idle === 0) return [];
  return [
    [
      `${counted(idle, 'primary owns', 'primaries own')} no slots; `,
      PLAN,
      ` can put ${idle === 1 ? 'it' : 'them'} to use.`,
    ],
  ];
}

function remedies(view: View, balance: Balance): Text[] {
  const { measure } = view;
  const {
    heavyNodes: [node],
    oversizedSlot,
    floorRatio,
    heavyAbove,
    primaries,
  } = balance;
  const [{ kind, slots = 0 }] = node.causes;
  if (kind === 'stray-keys') return ['Then analyze again, to see whether a reshard is needed.'];
  const leader = slots <= FEW_CULPRITS ? culpritOf(node) : undefined;
  const culprit = kind === 'chance' ? undefined : (oversizedSlot?.filler ?? leader);
  const cure = culprit ? [lastingFix(culprit, view)] : [];
  if (!oversizedSlot && floorRatio <= heavyAbove) {
    const caveat =
      kind === 'slot-count' ? [] : ['; ', code('redis-cli --cluster rebalance'), ' only counts slots'];
    return [['Run ', PLAN, ` to move slots by their ${measure}`, ...caveat, '.'], ...cure];
  }
  const obstacle = oversizedSlot
    ? `slot ${oversizedSlot.slot} alone holds ${formatRatio(oversizedSlot.ratio)} a primary's share`
    : `slots cannot be split, so some primary keeps at least ${formatRatio(floorRatio)} its share`;
  const limit = `No reshard can even this out: ${obstacle}.`;
  if (kind === 'chance')
    return [`${limit} Too few slots are in use for ${counted(primaries, 'primary', 'primaries')}.`];
  return [
    node.ratio > floorRatio * WORTHWHILE_GAIN ? [`${limit} Run `, PLAN, ' to see how near one gets.'] : limit,
    ...cure,
  ];
}

function lastingFix(filler: SlotFiller, { withoutTags }: View): Text {
  if (filler.kind === 'key')
    return ['For a lasting cure, trim the ', ...fillerName(filler), ' or split it over several slots.'];
  const cure = [
    'For a lasting cure, shrink the ',
    ...fillerName(filler),
    '. If its keys must share a slot, as those of a job queue or a script do, delete old ones or divide them among several tags. If not, drop the tag',
  ];
  if (!withoutTags) return [...cure, '; ', code('--drop-tag'), ' shows the effect.'];
  const heaviest = formatRatio(Math.max(...withoutTags.nodes.map(({ ratio }) => ratio ?? 0)));
  return [
    ...cure,
    '. Without ',
    ...tagNames(withoutTags.tags),
    `, the heaviest primary would hold ${heaviest} its share.`,
  ];
}
