// The opening of the report: what is the matter, and what to do about it.
import type { Balance, Cause, HeavyNode, SlotFiller } from '../../../analysis/result.js';
import { counted, formatPercent } from '../../../model/quantities.js';
import type { Document, Span, Text } from '../../document.js';
import { code } from '../cells.js';
import type { View } from './view.js';
import { fillerName, formatRatio } from './view.js';

type Opening = Pick<Document, 'verdict' | 'advice'>;

/** From this multiple of its share, a heavy primary is shown as a fault rather than a blemish. */
export const SEVERE_RATIO = 1.25;
/** Redis advises against more primaries than this, so a ceiling above it is no news. */
const MOST_PRIMARIES = 1000;
/** A reshard that takes less than this off the heaviest primary is not worth proposing. */
const WORTHWHILE_GAIN = 1.05;
const PLAN = code('slotscope plan');

export function verdictOf(view: View): Opening {
  const { totals, nodes, balance, filter } = view;
  if (totals.keys === 0) {
    const text = filter?.leftOut.keys ? 'No key passes the filter.' : 'The input holds no keys.';
    return { verdict: { tone: 'warning', text }, advice: [] };
  }
  if (nodes.length === 0) return slotsOnly(view);
  const opening = balance ? judged(view, balance) : undefined;
  if (opening && totals.uncovered.keys === 0) return opening;
  const stranded = `${counted(totals.uncovered.keys, 'key is', 'keys are')} in slots that no primary owns.`;
  return {
    verdict: { tone: 'bad', text: opening ? [opening.verdict.text, ' ', stranded].flat() : stranded },
    advice: [
      ['First give every slot an owner; ', code('redis-cli --cluster fix'), ' does that.'],
      ...(opening?.advice ?? []),
    ],
  };
}

function subject({ measure, filter }: View): string {
  return `the ${filter ? 'filtered ' : ''}${measure}`;
}

function slotsOnly(view: View): Opening {
  const [heaviest] = view.topSlots;
  const part = view.distribution.max / view.load(view.totals);
  const ceiling = Math.floor(view.load(view.totals) / view.distribution.max);
  const text: Span[] = [
    `The heaviest slot${heaviest ? `, ${heaviest.slot},` : ''} holds ${formatPercent(part)} of ${subject(view)}`,
    ...(heaviest?.filler ? [', mostly in the ', ...fillerName(heaviest.filler)] : []),
    '.',
  ];
  const advice: Text[] = [
    [
      'To compare primaries, add ',
      code('--topology FILE'),
      ', or ',
      code('--nodes N'),
      ' for a new cluster.',
    ],
  ];
  if (ceiling < MOST_PRIMARIES) {
    advice.push(
      `A slot cannot be split, so this load cannot be even on more than ${counted(ceiling, 'primary', 'primaries')}.`,
    );
  }
  return { verdict: { tone: 'muted', text }, advice };
}

function judged(view: View, balance: Balance): Opening {
  if (balance.status === 'partial-dump') return partialDump(balance);
  const { verdict, advice } = balance.status === 'balanced' ? balanced(view, balance) : skewed(view, balance);
  if (!view.filter) return { verdict, advice };
  return {
    verdict,
    advice: ['These figures cover only the filtered keys. Drop the filter to judge a reshard.'],
  };
}

function partialDump({ missing, primaries }: Balance): Opening {
  const text =
    `The dump probably covers only part of the cluster: ${missing.length} of ${missing.length + primaries} ` +
    `primaries ${missing.length === 1 ? 'has' : 'have'} no keys in it.`;
  return {
    verdict: { tone: 'warning', text },
    advice: [
      [
        'A SCAN or an RDB covers one shard. Give a dump of every primary, or make one with ',
        code('slotscope collect'),
        '.',
      ],
    ],
  };
}

function balanced(view: View, { primaries, heaviest }: Balance): Opening {
  const text =
    primaries === 1
      ? `${view.label(heaviest.id)} is the only primary that owns slots.`
      : `Balanced: the heaviest of ${counted(primaries, 'primary', 'primaries')} holds ` +
        `${formatRatio(heaviest.ratio)} its share of ${subject(view)}.`;
  const idle = view.nodes.filter(({ slotCount, failed }) => slotCount === 0 && !failed).length;
  const advice: Text[] =
    idle > 0
      ? [
          [
            `${counted(idle, 'primary owns', 'primaries own')} no slots. Run `,
            PLAN,
            ` to put ${idle === 1 ? 'it' : 'them'} to use.`,
          ],
        ]
      : view.uncovered.length > 0 || primaries === 1
        ? []
        : ['No reshard is needed.'];
  return { verdict: { tone: primaries === 1 ? 'muted' : 'good', text }, advice };
}

function skewed(view: View, balance: Balance): Opening {
  const [node] = balance.heavyNodes;
  const others = balance.heavyCount - 1;
  const text: Span[] = [
    `${view.label(node.id)} holds ${formatRatio(node.ratio)} its share of ${subject(view)}`,
    ...reason(view, node),
    others > 0 ? `. ${counted(others, 'more primary is', 'more primaries are')} heavy.` : '.',
  ];
  const severe = node.ratio >= SEVERE_RATIO && node.causes[0].kind !== 'chance';
  return { verdict: { tone: severe ? 'bad' : 'warning', text }, advice: remedies(balance, node) };
}

function reason(view: View, node: HeavyNode): Span[] {
  const [{ kind, part }] = node.causes;
  if (kind === 'unexplained') return [', more than chance gives'];
  const degree = part >= 0.9 ? '' : part > 0.5 ? 'mostly ' : 'partly ';
  if (kind === 'chance') return [`, ${degree}by chance`];
  const because = `, ${degree}because`;
  if (kind === 'slot-count') {
    const slots = counted(view.node(node.id).slotCount, 'slot');
    return [`${because} of uneven slot counts: it owns ${slots}`];
  }
  const filler = culprit(node);
  const { slots = 0 } = node.causes[0];
  const plural = kind === 'hot-tag' ? 'hot hash tags' : 'big keys';
  if (!filler) return [`${because} of ${plural}`];
  if (slots > 1) return [`${because} of ${slots} ${plural}, led by `, fillerName(filler)[1]];
  return [`${because} of the ${kind === 'hot-tag' ? 'hot' : 'big'} `, ...fillerName(filler)];
}

const FILLER_KINDS: Partial<Record<Cause['kind'], SlotFiller['kind']>> = {
  'hot-tag': 'tag',
  'big-key': 'key',
};

/** The heaviest tag or key behind a node's leading cause. */
function culprit({ causes: [{ kind }], slots }: HeavyNode): SlotFiller | undefined {
  return slots.find(({ filler }) => filler && filler.kind === FILLER_KINDS[kind])?.filler ?? undefined;
}

function remedies({ oversizedSlot, primaries }: Balance, node: HeavyNode): Text[] {
  const [{ kind }] = node.causes;
  if (!oversizedSlot) {
    const filler = culprit(node);
    const evenSlots = node.causes.every((cause) => cause.kind !== 'slot-count' || cause.part < 0.1);
    const caveat = evenSlots
      ? [' ', code('redis-cli --cluster rebalance'), ' would not: it only counts slots.']
      : [];
    return [
      ['A reshard can even this out: run ', PLAN, '.', ...caveat],
      ...(filler ? [keyRemedy(filler)] : []),
    ];
  }
  const { slot, ratio, filler } = oversizedSlot;
  const limit = `No reshard can even this out: slot ${slot} alone holds ${formatRatio(ratio)} a primary's share.`;
  if (kind === 'chance')
    return [`${limit} There are too few keys for ${counted(primaries, 'primary', 'primaries')}.`];
  return [
    node.ratio > ratio * WORTHWHILE_GAIN ? [`${limit} `, PLAN, ' gets as near to that as it can.'] : limit,
    ...(filler ? [keyRemedy(filler)] : []),
  ];
}

function keyRemedy(filler: SlotFiller): Text {
  if (filler.kind === 'key')
    return ['For a lasting cure, trim the ', ...fillerName(filler), ' or split it over several slots.'];
  return [
    'For a lasting cure, split or drop the ',
    ...fillerName(filler),
    '; ',
    code('--drop-tag'),
    ' shows the effect.',
  ];
}
