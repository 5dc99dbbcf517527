// The report of `redis-cli --cluster check`, which also ends the output of `create`.
import { countSlots } from '../../model/slots.ts';
import type { ListedNode, Listing } from '../assemble.ts';
import { readRanges, readSlot } from '../assemble.ts';
import type { LocatedText } from '../text.ts';
import { damaged } from '../text.ts';
import { UNKNOWN_NODE } from '../topology.ts';

const HEADING = '>>> Performing Cluster Check';
const NODE = /^([MS]): (\S+) (\S*:\d+)$/;
const SLOTS = /^slots:(\S*) \((\d+) slots\)/;
const OPEN_SLOTS = /^\[WARNING\] Node (\S+) has slots in (migrating|importing) state \(?([\d,]+)/;

export function isCheckLine({ text }: LocatedText): boolean {
  return text.startsWith(HEADING) || NODE.test(text);
}

export function readCheck(allLines: LocatedText[]): Listing {
  const heading = allLines.findLastIndex(({ text }) => text.startsWith(HEADING));
  const lines = allLines.slice(Math.max(heading, 0));
  const nodes = lines.flatMap((line, index) => {
    if (/^[MS]:/.test(line.text)) return [readNode(lines.slice(index, index + 3))];
    if (SLOTS.test(line.text) && !NODE.test(lines[index - 1]?.text)) {
      throw damaged(line, 'these slots follow no node');
    }
    return [];
  });
  const reportsUncovered = lines.some(({ text }) => text.startsWith('[ERR] Not all'));
  return {
    nodes,
    open: openSlots(lines, nodes),
    myself: heading < 0 ? undefined : nodes[0]?.id,
    truncation: reportsUncovered
      ? undefined
      : { location: lines[lines.length - 1], cause: 'slots are missing, though the report does not say so' },
  };
}

function readNode([line, slotsLine = line, nextLine = line]: LocatedText[]): ListedNode {
  const [, role, id, address] = NODE.exec(line.text) ?? [];
  const [, list, count] = SLOTS.exec(slotsLine.text) ?? [];
  if (!role || !count) throw damaged(line, "this node's entry is incomplete");
  const ranges = list.match(/[^[\],]+/g) ?? [];
  if (countSlots(readRanges(ranges, slotsLine)) !== Number(count)) {
    throw damaged(slotsLine, `the ranges do not add up to ${count} slots`);
  }
  const primaryId = role === 'S' ? (/^replicates (\S+)/.exec(nextLine.text)?.[1] ?? UNKNOWN_NODE) : undefined;
  return { id, address, failed: false, primaryId, ranges, location: line };
}

/** Each warning names one end of a migration. */
function openSlots(lines: LocatedText[], nodes: ListedNode[]): Listing['open'] {
  const ids = new Map(nodes.map(({ address, id }) => [address, id]));
  return lines.flatMap((line) => {
    const [, address, state, slots] = OPEN_SLOTS.exec(line.text) ?? [];
    const end = state === 'migrating' ? 'from' : 'to';
    return (slots?.match(/\d+/g) ?? []).map((slot) => ({
      slot: readSlot(slot, line),
      [end]: ids.get(address),
    }));
  });
}
