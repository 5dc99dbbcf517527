// The report of `redis-cli --cluster check`, which also ends the output of `create`.
import { countSlots } from '../../model/slots.ts';
import { readRanges, readSlot, type ListedNode, type Listing } from '../assemble.ts';
import { damaged, type Piece } from '../lines.ts';
import { UNKNOWN_NODE } from '../topology.ts';

const HEADING = '>>> Performing Cluster Check';
const NODE = /^([MS]): (\S+) (\S*:\d+)$/;
const SLOTS = /^slots:(\S*) \((\d+) slots\)/;
const OPEN_SLOTS = /^\[WARNING\] Node (\S+) has slots in (migrating|importing) state \(?([\d,]+)/;

export function isCheckLine({ text }: Piece): boolean {
  return text.startsWith(HEADING) || NODE.test(text);
}

export function readCheck(allLines: Piece[]): Listing {
  const heading = allLines.findLastIndex(({ text }) => text.startsWith(HEADING));
  const lines = allLines.slice(Math.max(heading, 0));
  const nodes = lines.flatMap((line, index) => {
    if (/^[MS]:/.test(line.text)) return [readNode(lines.slice(index, index + 3))];
    if (SLOTS.test(line.text) && !NODE.test(lines[index - 1]?.text)) {
      throw damaged(line, 'these slots follow no node');
    }
    return [];
  });
  const isWhole = lines.some(({ text }) => text.startsWith('[ERR] Not all'));
  return {
    nodes,
    open: openSlots(lines, nodes),
    myself: heading < 0 ? undefined : nodes[0]?.id,
    gap: isWhole
      ? undefined
      : { place: lines[lines.length - 1], cause: 'slots are missing, though the report does not say so' },
  };
}

function readNode([line, slotsLine = line, nextLine = line]: Piece[]): ListedNode {
  const [, role, id, address] = NODE.exec(line.text) ?? [];
  const [, list, count] = SLOTS.exec(slotsLine.text) ?? [];
  if (!role || !count) throw damaged(line, "this node's entry is incomplete");
  const ranges = list.match(/[^[\],]+/g) ?? [];
  if (countSlots(readRanges(ranges, slotsLine)) !== Number(count)) {
    throw damaged(slotsLine, `the ranges do not add up to ${count} slots`);
  }
  const follows = role === 'S' ? (/^replicates (\S+)/.exec(nextLine.text)?.[1] ?? UNKNOWN_NODE) : undefined;
  return { id, address, failed: false, follows, ranges, place: line };
}

/** Each warning names one end of a migration. */
function openSlots(lines: Piece[], nodes: ListedNode[]): Listing['open'] {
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
