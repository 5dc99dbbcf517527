// The slots that redis-cli and valkey-cli choose. They count slots and compute in 32-bit floats.
import { SLOT_COUNT } from '../../model/slots.ts';
import type { Step } from '../steps.ts';

const float = Math.fround;

export const DEFAULT_THRESHOLD = 2;

export interface CliNode {
  node: number;
  /** Ascending. */
  slots: number[];
}

export interface CliBehavior {
  /** Since 9.1, valkey-cli does not stop at the number asked for, so rounding up can cost one more slot. */
  overshoots: boolean;
}

/** `cliNodes` are in the order in which the program meets them, which breaks its ties. */
export function forecastRebalance(
  cliNodes: (CliNode & { weight: number })[],
  { threshold, overshoots }: CliBehavior & { threshold: number },
): Step[] {
  const totalWeight = cliNodes.reduce((total, { weight }) => float(total + float(weight)), 0);
  const balances = cliNodes.map(({ node, slots, weight }) => {
    const share = Math.trunc(float(float(SLOT_COUNT / totalWeight) * float(weight)));
    const pastThreshold =
      slots.length > 0 ? float(Math.abs(100 - (100 * share) / slots.length)) > float(threshold) : share > 1;
    return { node, slots, given: 0, surplus: slots.length - share, pastThreshold };
  });
  if (threshold <= 0 || !balances.some(({ pastThreshold }) => pastThreshold)) return [];

  // The slots lost by rounding shares down go in turn to the nodes that have no surplus.
  const takers = balances.filter(({ surplus }) => surplus <= 0);
  const remainder = balances.reduce((total, { surplus }) => total + surplus, 0);
  for (let turn = 0; turn < remainder && takers.length > 0; turn++) takers[turn % takers.length].surplus--;

  balances.sort((a, b) => a.surplus - b.surplus);
  const steps: Step[] = [];
  for (let low = 0, high = balances.length - 1; low < high;) {
    const [target, source] = [balances[low], balances[high]];
    const count = Math.min(Math.abs(target.surplus), Math.abs(source.surplus));
    const taken = overshoots ? Math.ceil(quota(count, source.slots.length, source.slots.length)) : count;
    const slots = count > 0 ? source.slots.slice(source.given, (source.given += taken)) : [];
    if (slots.length > 0) steps.push({ from: source.node, to: target.node, slots });
    target.surplus += count;
    source.surplus -= count;
    if (target.surplus === 0) low++;
    if (source.surplus === 0) high--;
  }
  return steps;
}

/** Only the largest source rounds its quota up, so fewer than `count` slots may move. */
export function forecastReshard(
  sources: CliNode[],
  target: number,
  count: number,
  { overshoots }: CliBehavior,
): Step[] {
  const available = sources.reduce((total, { slots }) => total + slots.length, 0);
  let left = overshoots ? Infinity : count;
  return sources
    .toSorted((a, b) => b.slots.length - a.slots.length)
    .map(({ node, slots }, place) => {
      const round = place === 0 ? Math.ceil : Math.floor;
      const taken = slots.slice(0, Math.min(left, round(quota(count, available, slots.length))));
      left -= taken.length;
      return { from: node, to: target, slots: taken };
    })
    .filter(({ slots }) => slots.length > 0);
}

function quota(count: number, available: number, owned: number): number {
  return float(float(count / available) * owned);
}
