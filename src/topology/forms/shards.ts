// CLUSTER SHARDS: for each shard, `slots` and the ends of its ranges, then `nodes` and each node's fields.
import type { ListedNode, Listing } from '../assemble.ts';
import type { LocatedText } from '../text.ts';
import { damaged, isInteger, quoted } from '../text.ts';
import { UNKNOWN_NODE } from '../topology.ts';

interface NodeFields {
  location: LocatedText;
  fields: Map<string, string>;
}

interface Shard {
  location: LocatedText;
  sections: Set<string>;
  bounds: string[];
  entries: NodeFields[];
}

const SECTIONS = new Set(['slots', 'nodes']);
const MAY_BE_EMPTY = new Set(['ip', 'endpoint', 'hostname']);
const FIELDS = new Set([...MAY_BE_EMPTY, 'id', 'port', 'tls-port', 'role', 'replication-offset', 'health']);

export function isShardsReply(values: LocatedText[]): boolean {
  return SECTIONS.has(values[values[0]?.text === 'id' ? 2 : 0]?.text);
}

export function readShards(values: LocatedText[]): Listing {
  return { nodes: splitShards(values).flatMap(listNodes) };
}

/** The values show no nesting, so a field name that repeats starts the next shard or node. */
function splitShards(values: LocatedText[]): Shard[] {
  const shards: Shard[] = [];
  let entry: NodeFields | undefined;
  for (let at = 0; at < values.length;) {
    const name = values[at++];
    if (SECTIONS.has(name.text)) {
      if (shards.at(-1)?.sections.has(name.text) ?? true) {
        shards.push({ location: name, sections: new Set(), bounds: [], entries: [] });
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
      entry = { location: name, fields: new Map() };
      shards.at(-1)?.entries.push(entry);
    }
    const isEmpty = MAY_BE_EMPTY.has(name.text) && FIELDS.has(values[at].text);
    entry.fields.set(name.text, isEmpty ? '' : values[at++].text);
  }
  return shards;
}

function listNodes({ location, bounds, entries }: Shard): ListedNode[] {
  // Valkey gives the shard itself an id, which reads as an entry with nothing else.
  const nodes = entries.filter(({ fields }) => fields.size > 1).map(readNode);
  // After a failover the failed primary stays in its shard, beside the one that took over.
  const primaries = nodes.filter(({ primaryId }) => primaryId === undefined);
  const owner = primaries.find(({ failed }) => !failed) ?? primaries.at(0);
  if (bounds.length % 2 !== 0) throw damaged(location, 'a range of slots has no end');
  if (!owner && (bounds.length > 0 || nodes.length === 0))
    throw damaged(location, 'this shard has no primary');
  for (let at = 0; at < bounds.length; at += 2) owner?.ranges.push(`${bounds[at]}-${bounds[at + 1]}`);
  return nodes.map((node) => (node.primaryId && owner ? { ...node, primaryId: owner.id } : node));
}

function readNode({ location, fields }: NodeFields): ListedNode {
  const { id, ip, endpoint = '', hostname, port, role = '', health = '' } = Object.fromEntries(fields);
  const isPrimary = role === 'master' || role === 'primary';
  if (!id || !(isPrimary || role === 'replica') || !/^(?:online|loading|fail(?:ed)?)$/.test(health)) {
    throw damaged(location, 'this node lacks its id, role or health');
  }
  return {
    id,
    address: `${ip ?? endpoint}:${port ?? fields.get('tls-port') ?? 0}`,
    hostname: hostname || undefined,
    zone: fields.get('availability-zone'),
    failed: health.startsWith('fail'),
    primaryId: isPrimary ? undefined : UNKNOWN_NODE,
    ranges: [],
    location,
  };
}
