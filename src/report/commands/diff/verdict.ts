// The opening of a comparison: how much changed and where, then what deserves a look.
import type { Difference, PrefixDifference } from '../../../diff/result.ts';
import { counted, formatBytes, formatCount, formatPercent } from '../../../model/quantities.ts';
import { OTHER_GROUP } from '../../../profile/groups.ts';
import { code, nameInProse, nodeLabel } from '../../cells.ts';
import type { Document, Span, Text } from '../../document.ts';
import type { View } from './view.ts';
import { formatGrowth, keyGain } from './view.ts';

const NAMED_LEAKS = 3;
/** A key is worth a sentence if it gained this part of all the data, and at least these bytes. */
const [NOTABLE_KEY, LEAST_KEY_GAIN] = [0.001, 64 << 10];
/** A primary is worth one if its gain is this many times its part of the slots, and this part of its own load. */
const [UNEVEN_GAIN, NOTABLE_NODE] = [1.5, 0.01];

export function verdictOf(view: View): Document['verdict'] {
  if (view.warnings.some(({ code }) => code === 'partial-dump')) {
    return {
      tone: 'warning',
      text: ['The two inputs probably do not cover the same shards. ', ...overall(view)],
    };
  }
  const [leak] = leaksOf(view);
  if (leak) return { tone: 'warning', text: [...overall(view), ' ', ...describeLeak(view, leak)] };
  const grew = view.gain(view.totals) > 0;
  return { tone: grew || notableKey(view).length > 0 ? 'muted' : 'good', text: overall(view) };
}

function overall(view: View): Span[] {
  const { totals, filter, load, gain, formatLoad } = view;
  const subject = `The ${filter ? 'filtered ' : ''}data`;
  const [change, before] = [gain(totals), load(totals.before)];
  if (change === 0) {
    const { keys, bytes } = view.slotChanges;
    const moved = keys.some(Boolean) || bytes?.some(Boolean) || view.prefixes.length + view.keys.length > 0;
    const state = moved ? `${subject} is the same size, but not the same` : 'No figure changed';
    return [`${state}: ${formatLoad(before)} before and after.`];
  }
  const part = before > 0 ? ` (${formatPercent(Math.abs(change) / before)})` : '';
  const size = `${formatLoad(Math.abs(change))}${part} to ${formatLoad(load(totals.after))}`;
  return [`${subject} ${change > 0 ? 'grew' : 'shrank'} by ${size}`, ...leadingPrefix(view, change), '.'];
}

function leadingPrefix({ prefixes, gain, formatLoad }: View, change: number): Span[] {
  const leader = prefixes.find((prefix) => gain(prefix) * change > 0);
  if (!leader) return [];
  const [name, part] = [nameInProse('prefix', leader), gain(leader) / change];
  if (part > 0.5 && part <= 1) return [`, ${part === 1 ? 'all' : 'mostly'} under `, name];
  return [', led by ', name, ` with ${formatLoad(Math.abs(gain(leader)))}`];
}

function leaksOf({ prefixes, gain }: View): PrefixDifference[] {
  const leaked = (prefix: PrefixDifference): number => gain(prefix.withoutTtl ?? prefix);
  return prefixes.filter(({ outgrowing }) => outgrowing).sort((a, b) => leaked(b) - leaked(a));
}

function describeLeak({ load, gain, measure, formatLoad, totals }: View, prefix: PrefixDifference): Span[] {
  const name = nameInProse('prefix', prefix);
  const { withoutTtl, margin } = prefix;
  const growth = ({ before, after }: Difference): string =>
    `from ${formatLoad(load(before))} to ${formatLoad(load(after))}`;
  const isNew = prefix.before.keys + margin.keys === 0;
  if (!withoutTtl) {
    if (isNew) return [name, ` is new, with ${formatLoad(load(prefix.after))}.`];
    return [name, ` grew much faster than the rest, ${margin.keys > 0 ? 'roughly ' : ''}${growth(prefix)}.`];
  }
  const keys = gain(withoutTtl, 'keys');
  // Where the keys swelled more than they multiplied, their number says little.
  if (keys * load(withoutTtl.before) < (gain(withoutTtl) * withoutTtl.before.keys) / 2)
    return ['Keys without a TTL under ', name, ` grew ${growth(withoutTtl)}.`];
  const share = formatPercent(gain(withoutTtl) / load(totals.after));
  const size = measure === 'bytes' ? `${formatBytes(gain(withoutTtl))}, ` : '';
  const [noun, verb] = keys === 1 ? ['key', 'has'] : ['keys', 'have'];
  return [
    `${formatCount(keys)} ${isNew ? `${noun} under the new prefix` : `more ${noun} under`} `,
    name,
    ` ${verb} no TTL (${size}${share} of all).`,
  ];
}

export function adviceOf(view: View): Text[] {
  const leaks = leaksOf(view);
  const unnamed = leaks.length - NAMED_LEAKS;
  return [
    ...(leaks[0]?.withoutTtl
      ? ['If those keys are not meant to stay, set a TTL where they are written.']
      : []),
    ...leaks.slice(1, NAMED_LEAKS).map((leak) => describeLeak(view, leak)),
    ...(unnamed > 0
      ? [`${counted(unnamed, 'more prefix', 'more prefixes')} grew much faster than the rest.`]
      : []),
    ...notableKey(view),
    ...leadingGroup(view),
    ...leadingNode(view),
  ];
}

function notableKey({ keys, totals, filter }: View): Text[] {
  const key = keys.find((each) => keyGain(each) > 0);
  if (!key || keyGain(key) < Math.max(LEAST_KEY_GAIN, NOTABLE_KEY * totals.after.bytes!)) return [];
  const size = formatBytes(key.after!.bytes!);
  let fate = `grew from ${formatBytes(key.before?.bytes ?? 0)} to ${size}`;
  if (!key.before) fate = `holds ${size}. Before, it was absent or held at most ${formatBytes(key.atMost!)}`;
  if (key.status === 'new') fate = `is new, with ${size}`;
  // A key that the filter left out could have had any size.
  if (filter && !key.before?.keys) fate = `holds ${size}, and was not among the large filtered keys before`;
  return [['The key ', nameInProse('key', key), ` ${fate}.`]];
}

function leadingGroup({ groups, gain, load, formatLoad }: View): Text[] {
  const group = groups.find((each) => gain(each) > 0 && each.name !== OTHER_GROUP);
  if (!group) return [];
  const growth = formatGrowth(load(group.before), load(group.after));
  return [
    [
      'The group that grew most is ',
      nameInProse('name', group),
      `, by ${formatLoad(gain(group))} (${growth}).`,
    ],
  ];
}

function leadingNode({ nodes, gain, load, formatLoad }: View): Text[] {
  const grown = nodes.filter((node) => gain(node) > 0);
  if (grown.length === 0) return [];
  const [node] = grown;
  const part = gain(node) / grown.reduce((sum, each) => sum + gain(each), 0);
  if (part * nodes.length < UNEVEN_GAIN || gain(node) < NOTABLE_NODE * load(node.before)) return [];
  const growth = formatGrowth(load(node.before), load(node.after));
  return [
    [
      `${nodeLabel(node)} grew most, by ${formatLoad(gain(node))} (${growth}). `,
      code('slotscope analyze'),
      ' shows whether it is heavy.',
    ],
  ];
}
