// What the prefixes add to the verdict and the advice: which keys never expire, and which are never used.
import type { PrefixBranch } from '../../../analysis/result.ts';
import { counted, formatBytes, formatPercent } from '../../../model/quantities.ts';
import { SLOT_COUNT } from '../../../model/slots.ts';
import { nameInProse } from '../../cells.ts';
import type { Span, Text } from '../../document.ts';
import type { View } from './view.ts';

/** A branch speaks for its parent if it holds this part of the parent's weight. */
const MOST = 0.8;
/** The part of all the load from which keys without a TTL, or cold ones, are worth a sentence. */
const NOTABLE = 0.1;
/** It takes less where the other keys of the prefix do expire, since that is seldom meant. */
const NOTABLE_AMONG_EXPIRING = 0.01;

type Weigh = (branch: PrefixBranch) => number;

/** The heaviest top prefix, narrowed down for as long as that loses little. */
function leadingBranch(
  branches: PrefixBranch[],
  weigh: Weigh,
  parent?: PrefixBranch,
): PrefixBranch | undefined {
  const [heaviest] = branches.toSorted((a, b) => weigh(b) - weigh(a));
  if (!heaviest || weigh(heaviest) <= 0) return parent;
  // A child with its parent's name holds only part of the keys that the name matches.
  if (parent && (weigh(heaviest) < MOST * weigh(parent) || heaviest.prefix === parent.prefix)) return parent;
  return leadingBranch(heaviest.children, weigh, heaviest);
}

/** The prefix that makes the heaviest primary heavy. */
function culprit({ balance, prefixTree, load, node }: View): PrefixBranch | undefined {
  const heavy = balance?.status === 'skewed' ? balance.heavyNodes[0] : undefined;
  if (!heavy) return undefined;
  const excess: Weigh = (branch) => {
    const held = branch.nodes?.find(({ id }) => id === heavy.id);
    return held ? load(held) - (load(branch) * node(heavy.id).slotCount) / SLOT_COUNT : 0;
  };
  const branch = leadingBranch(prefixTree, excess);
  return branch && excess(branch) > heavy.excess / 2 ? branch : undefined;
}

function lastingPrefix(view: View): PrefixBranch | undefined {
  const { prefixTree, totals, byExpiry, load } = view;
  if (!byExpiry || view.filter?.withoutTtl) return undefined;
  const lasting: Weigh = ({ withoutTtl }) => (withoutTtl ? load(withoutTtl) : 0);
  const heavy = culprit(view);
  if (heavy && heavy.keys > 1 && lasting(heavy) > load(heavy) / 2) return heavy;
  // Where nothing expires, as in a primary store, a key without a TTL is no news.
  if (byExpiry.never.keys === totals.keys) return undefined;
  const forgotten: Weigh = (branch) => {
    if (branch.children.length > 0) return branch.children.reduce((sum, child) => sum + forgotten(child), 0);
    return 2 * (branch.withoutTtl?.keys ?? 0) < branch.keys ? lasting(branch) : 0;
  };
  const candidates: [Weigh, number][] = [
    [forgotten, NOTABLE_AMONG_EXPIRING],
    [lasting, NOTABLE],
  ];
  return candidates
    .flatMap(([weigh, least]) => {
      const branch = leadingBranch(prefixTree, weigh);
      return branch && weigh(branch) >= least * load(totals) ? branch : [];
    })
    .at(0);
}

/** A sentence to follow the verdict on balance, or nothing. */
export function ttlFinding(view: View): Span[] {
  const prefix = lastingPrefix(view);
  if (!prefix) return [];
  const { keys, bytes } = prefix.withoutTtl!;
  const size = bytes ? ` (${formatBytes(bytes)})` : '';
  return [
    ` ${counted(keys, 'key')} under `,
    nameInProse('prefix', prefix),
    ` ${keys === 1 ? 'has' : 'have'} no TTL${size}.`,
  ];
}

export function coldAdvice({ prefixTree, totals, filter, load, formatLoad }: View): Text[] {
  const cold: Weigh = (branch) => (branch.cold ? load(branch.cold) : 0);
  const prefix = leadingBranch(prefixTree, cold);
  if (!prefix || filter?.idle !== undefined || cold(prefix) < NOTABLE * load(totals)) return [];
  return [
    [
      'Cold keys under ',
      nameInProse('prefix', prefix),
      ` make up ${formatPercent(cold(prefix) / load(totals))} of all (${formatLoad(cold(prefix))}).`,
      ' See whether they can expire or be deleted.',
    ],
  ];
}
