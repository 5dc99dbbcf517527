// A cluster that does not exist yet: `name 0-5460,6000` on each line.
import type { ListedNode, Listing } from '../assemble.ts';
import type { LocatedText } from '../text.ts';
import { topologyError } from '../text.ts';

export function typedFields({ text }: LocatedText): string[] {
  const [content] = text.split(/\s#/);
  // Word processors turn a hyphen between numbers into a dash.
  const tidy = content.replace(/\s+/g, ' ').replace(/(?<=\d) ?[-–] ?(?=\d)/g, '-');
  return tidy.match(/[^ ,;="]+/g) ?? [];
}

/** Requires a range such as `0-5460`, since a name and a single number could be a key and its size. */
export function isTypedLine(line: LocatedText): boolean {
  if (!/\d\s*[-–]\s*\d/.test(line.text)) return false;
  const ranges = typedFields(line).slice(1);
  return ranges.some((range) => /^\d+-\d+$/.test(range)) && ranges.every((range) => /^[\d-]+$/.test(range));
}

export function readTyped(lines: LocatedText[]): Listing {
  return { nodes: lines.map(readNode) };
}

function readNode(line: LocatedText): ListedNode {
  const [first = '', ...ranges] = typedFields(line);
  if (/^\d+-\d+$/.test(first) || (ranges.length === 0 && /^\d*$/.test(first))) {
    throw topologyError(
      line,
      'this line names no node. Write each node on one line, like: cache-a 0-5460,6000',
    );
  }
  const name = first.replace(/:$/, '');
  return {
    id: name,
    address: name,
    failed: false,
    ranges: ranges.filter((range) => range !== '-'),
    location: line,
  };
}
