// CLUSTER NODES and nodes.conf, read and written.
import { formatRanges } from '../../model/slots.ts';
import type { ListedNode, Listing, OpenSlot } from '../assemble.ts';
import { readSlot } from '../assemble.ts';
import type { LocatedText } from '../text.ts';
import { damaged, topologyError } from '../text.ts';
import type { ClusterNode, Primary, Topology } from '../topology.ts';
import { BUS_OFFSET, UNKNOWN_NODE } from '../topology.ts';

const NODE_START = /^\S+\s+\S+\s+(?:myself,)?(?:master|slave|primary|replica|handshake|noflags)\b/;
const LINK_FIELDS = /^\d+ \d+ \d+ (?:dis)?connected$/;
/** An id may hold a bracket, but two markers run together are not one. */
const OPEN_SLOT = /^\[(\d+)-([<>])-(?!.*\]\[)(.+)\]$/;

export function isNodeLine({ text }: LocatedText): boolean {
  return NODE_START.test(text) || /^[\da-f]{40}\s+\S*:\d+@/.test(text);
}

export function readNodes(lines: LocatedText[]): Listing {
  const listing: Listing & { open: OpenSlot[] } = { nodes: [], open: [] };
  for (const line of lines.flatMap(unquote)) {
    if (/^vars\s/.test(line.text) && !isNodeLine(line)) continue;
    const fields = line.text.split(/\s+/);
    if (!LINK_FIELDS.test(fields.slice(4, 8).join(' '))) {
      if (isNodeLine(line) || /connected|^[\d[]/.test(line.text)) {
        throw damaged(line, 'this line lacks the eight fields that CLUSTER NODES gives every node');
      }
      throw topologyError(
        line,
        'this line is no part of CLUSTER NODES. If it is a note, start it with #. If not, save the output again.',
      );
    }
    const [id, endpoint, flagList, primary] = fields;
    const flags = new Set(flagList.split(','));
    if (flags.has('myself')) listing.myself = id;

    const ranges: string[] = [];
    for (const field of fields.slice(8)) {
      const [, slot, arrow, peer] = OPEN_SLOT.exec(field) ?? [];
      if (!slot) ranges.push(field);
      else if (arrow === '>') listing.open.push({ slot: readSlot(slot, line), from: id, to: peer });
      else listing.open.push({ slot: readSlot(slot, line), from: peer, to: id });
    }

    const isReplica = flags.has('slave') || flags.has('replica');
    if (!isReplica && !flags.has('master') && !flags.has('primary')) {
      // A node in handshake has no role yet.
      if (ranges.length === 0) continue;
      throw damaged(line, 'a node owns slots but is not flagged as a primary');
    }
    listing.nodes.push({
      id,
      ...readEndpoint(endpoint),
      failed: flags.has('fail') || flags.has('noaddr'),
      primaryId: isReplica ? primary.replace(/^-$/, UNKNOWN_NODE) : undefined,
      ranges,
      location: line,
    });
  }
  return { ...listing, truncation: missingPrimary(listing.nodes) };
}

/** Web consoles and client libraries show the whole reply as one quoted string. */
function unquote(line: LocatedText): LocatedText[] {
  const reply = /^(["'])(.*)\1$/.exec(line.text)?.[2];
  if (reply === undefined) return [line];
  return reply.split(/\\[rn]/).flatMap((text) => (text ? [{ ...line, text }] : []));
}

/** `ip:port@bus,hostname,key=value`, of which all after the port is optional. */
function readEndpoint(endpoint: string): Pick<ClusterNode, 'address' | 'hostname' | 'busPort' | 'zone'> {
  const [ports, hostname] = endpoint.split(',');
  // nodes.conf gives port 0 for a node that only speaks TLS.
  const tlsPort = /,tls-port=(\d+)/.exec(endpoint)?.[1] ?? 0;
  const [listed, bus] = ports.split('@');
  const address = listed.replace(/:0$/, `:${tlsPort}`);
  return {
    address,
    busPort: Number(bus) === Number(address.split(':').at(-1)) + BUS_OFFSET ? undefined : Number(bus),
    hostname: hostname && !hostname.includes('=') ? hostname : undefined,
    zone: /,availability-zone=([^,]+)/.exec(endpoint)?.[1],
  };
}

function missingPrimary(nodes: ListedNode[]): Listing['truncation'] {
  const ids = new Set([UNKNOWN_NODE, ...nodes.map(({ id }) => id)]);
  const orphan = nodes.find(({ primaryId }) => primaryId !== undefined && !ids.has(primaryId));
  return (
    orphan && {
      location: orphan.location,
      cause: "this replica's primary is not listed and slots are missing",
    }
  );
}

/** The text of CLUSTER NODES. What a Topology does not hold (usual bus ports, pings, epochs) is 0. */
export function formatTopology({ primaries, migrating, myself }: Topology): string {
  const line = (node: ClusterNode, role: string, primary: string, slots: string[] = []): string => {
    const zone = node.zone ? `,availability-zone=${node.zone}` : '';
    const endpoint = `${node.address}@${node.busPort ?? 0}${node.hostname || zone ? `,${node.hostname ?? ''}${zone}` : ''}`;
    const flags = `${node.id === myself ? 'myself,' : ''}${role}${node.failed ? ',fail' : ''}`;
    const link = node.failed ? 'disconnected' : 'connected';
    return `${[node.id, endpoint, flags, primary, '0 0 0', link, ...slots].join(' ')}\n`;
  };
  const slotFields = ({ id, slots }: Primary): string[] => [
    ...slots.map((range) => formatRanges([range])),
    ...migrating.filter(({ from }) => from === id).map(({ slot, to }) => `[${slot}->-${to}]`),
    ...migrating.filter(({ to }) => to === id).map(({ slot, from }) => `[${slot}-<-${from}]`),
  ];
  return primaries
    .flatMap((primary) => [
      line(primary, 'master', '-', slotFields(primary)),
      ...primary.replicas.map((replica) => line(replica, 'slave', primary.id)),
    ])
    .join('');
}
