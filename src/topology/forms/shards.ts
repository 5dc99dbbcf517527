// CLUSTER SHARDS: for each shard, `slots` and the ends of its ranges, then `nodes` and each node's fields.
import type { ListedNode, Listing } from '../assemble.ts';
import { damaged, quoted, type Piece } from '../lines.ts';
import { UNKNOWN_NODE } from '../topology.ts';
import { isInteger } from './values.ts';

interface Entry {
  place: Piece;
  fields: Map<string, string>;
}

interface Shard {
  place: Piece;
  sections: Set<string>;
  bounds: string[];
  entries: Entry[];
}

const SECTIONS = new Set(['slots', 'nodes']);
const MAY_BE_EMPTY = new Set(['ip', 'endpoint', 'hostname']);
const FIELDS = new Set([...MAY_BE_EMPTY, 'id', 'port', 'tls-port', 'role', 'replication-offset', 'health']);

export function isShardsReply(values: Piece[]): boolean {
  return SECTIONS.has(values[values[0]?.text === 'id' ? 2 : 0]?.text);
}

export function readShards(values: Piece[]): Listing {
  return { nodes: splitShards(values).flatMap(listNodes) };
}

/** With no nesting to go by, a name that comes again starts the next shard or node. */
function splitShards(values: Piece[]): Shard[] {
  const shards: Shard[] = [];
  let entry: Entry | undefined;
  for (let at = 0; at < values.length;) {
    const name = values[at++];
    if (SECTIONS.has(name.text)) {
      if (shards.at(-1)?.sections.has(name.text) ?? true) {
        shards.push({ place: name, sections: new Set(), bounds: [], entries: [] });
      }
      const shard = shards[shards.length - 1];
      shard.sections.add(name.text);
      while (name.text === 'slots' && isInteger(values[at])) shard.bounds.push(values[at++].text);
      entry = undefined;
      continue;
    }
    if (at === values.length || !/^[a-z][a-z\d-]*$/.test(name.text)) {
      throw damaged(name, `${quoted(name.text)} is out of place`);
    }
    if (!entry || entry.fields.has(name.text)) {
      entry = { place: name, fields: new Map() };
      shards.at(-1)?.entries.push(entry);
    }
    const isEmpty = MAY_BE_EMPTY.has(name.text) && FIELDS.has(values[at].text);
    entry.fields.set(name.text, isEmpty ? '' : values[at++].text);
  }
  return shards;
}

function listNodes({ place, bounds, entries }: Shard): ListedNode[] {
  // Valkey gives the shard itself an id, which reads as an entry with nothing else.
  const nodes = entries.filter(({ fields }) => fields.size > 1).map(readNode);
  // After a failover the failed primary stays in its shard, beside the one that took over.
  const primaries = nodes.filter(({ follows }) => follows === undefined);
  const owner = primaries.find(({ failed }) => !failed) ?? primaries.at(0);
  if (bounds.length % 2 !== 0) throw damaged(place, 'a range of slots has no end');
  if (!owner && (bounds.length > 0 || nodes.length === 0)) throw damaged(place, 'this shard has no primary');
  for (let at = 0; at < bounds.length; at += 2) owner?.ranges.push(`${bounds[at]}-${bounds[at + 1]}`);
  return nodes.map((node) => (node.follows && owner ? { ...node, follows: owner.id } : node));
}

function readNode({ place, fields }: Entry): ListedNode {
  const { id, ip, endpoint = '', hostname, port, role = '', health = '' } = Object.fromEntries(fields);
  const isPrimary = role === 'master' || role === 'primary';
  if (!id || !(isPrimary || role === 'replica') || !/^(?:online|loading|fail(?:ed)?)$/.test(health)) {
    throw damaged(place, 'this node lacks its id, role or health');
  }
  return {
    id,
    address: `${ip ?? endpoint}:${port ?? fields.get('tls-port') ?? 0}`,
    hostname: hostname || undefined,
    failed: health.startsWith('fail'),
    follows: isPrimary ? undefined : UNKNOWN_NODE,
    ranges: [],
    place,
  };
}
