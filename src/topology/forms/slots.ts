// CLUSTER SLOTS: for each range its two ends, then its primary and replicas as endpoint, port, id and metadata.
import type { ListedNode, Listing } from '../assemble.ts';
import { readRanges } from '../assemble.ts';
import type { LocatedText } from '../text.ts';
import { damaged, isInteger, quoted } from '../text.ts';

const METADATA = new Set(['ip', 'hostname', 'availability-zone']);

export function isSlotsReply(values: LocatedText[]): boolean {
  return (
    isInteger(values[0]) && isInteger(values[1]) && values.length > 2 && !values.slice(2, 4).every(isInteger)
  );
}

export function readSlots(values: LocatedText[]): Listing {
  const nodes = new Map<string, ListedNode>();
  let at = 0;

  const startsRange = (): boolean => isInteger(values[at]) && isInteger(values[at + 1]);
  // The endpoint is empty on a lone node, and where the server is set to hide it.
  const portAt = (): number => (isInteger(values[at]) ? at : at + 1);
  const startsNode = (): boolean =>
    !METADATA.has(values[at]?.text) && isInteger(values[portAt()]) && isId(values[portAt() + 1]);

  function readMetadata(): Map<string, string> {
    const metadata = new Map<string, string>();
    while (at < values.length && !startsRange() && !startsNode()) {
      const [key, value] = [values[at], values[at + 1]];
      if (!value || !/^[a-z][a-z\d-]*$/.test(key.text))
        throw damaged(key, `${quoted(key.text)} is out of place`);
      const isEmpty = key.text === 'ip' && isInteger(value);
      metadata.set(key.text, isEmpty ? '' : value.text);
      at += isEmpty ? 1 : 2;
    }
    return metadata;
  }

  function readNode(primaryId?: string): ListedNode {
    const endpoint = portAt() > at ? values[at].text : '';
    const [port, id] = [values[portAt()], values[portAt() + 1]];
    at = portAt() + 2;
    const metadata = readMetadata();
    // The ip moves to the metadata when the endpoint is a hostname; `?` is one that was never set.
    const hostname = metadata.get('hostname') ?? (metadata.has('ip') && endpoint !== '?' ? endpoint : '');
    const address = `${metadata.get('ip') ?? endpoint}:${port.text}`;
    const node = nodes.get(id.text) ?? {
      id: id.text,
      address,
      hostname: hostname || undefined,
      zone: metadata.get('availability-zone'),
      failed: false,
      primaryId,
      ranges: [],
      location: id,
    };
    nodes.set(node.id, node);
    return node;
  }

  while (at < values.length) {
    const start = values[at];
    const range = `${start.text}-${values[at + 1].text}`;
    readRanges([range], start);
    at += 2;
    if (!startsNode())
      throw damaged(start, `slots ${range} are not followed by their owner's address and id`);
    const primary = readNode();
    primary.ranges.push(range);
    while (startsNode()) readNode(primary.id);
  }
  return { nodes: [...nodes.values()] };
}

function isId(value: LocatedText | undefined): boolean {
  return value !== undefined && !isInteger(value) && /^[\w-]+$/.test(value.text);
}
