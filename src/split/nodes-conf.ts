// The file from which a node learns its own id and the whole cluster, so that it needs no command to join.
import { hash } from 'node:crypto';
import { isIP } from 'node:net';
import { formatRanges } from '../model/slots.ts';
import { BUS_OFFSET, type ClusterNode, type Primary } from '../topology/topology.ts';

const SERVER_ID = /^[\da-f]{40}$/;

/** Whether every node has an IP address and a port of its own, which is all that the cluster bus can reach. */
export function haveAddresses(nodes: ClusterNode[]): boolean {
  const isReal = ({ address }: ClusterNode): boolean =>
    isIP(endpointOf(address).ip) > 0 && endpointOf(address).port > 0;
  return nodes.every(isReal) && new Set(nodes.map(({ address }) => address)).size === nodes.length;
}

/** The primaries have distinct epochs, as they would after settling who owns what. */
export function nodesConf(primaries: Primary[], myself: ClusterNode): string {
  const lines = primaries.flatMap((primary, index) => {
    const line = (node: ClusterNode, role: string, follows: string): string =>
      `${serverId(node)} ${busEndpoint(node)} ${node === myself ? 'myself,' : ''}${role} ${follows} 0 0 ${index + 1} connected`;
    return [
      [line(primary, 'master', '-'), ...primary.slots.map((range) => formatRanges([range]))].join(' '),
      ...primary.replicas.map((replica) => line(replica, 'slave', serverId(primary))),
    ];
  });
  return `${lines.join('\n')}\nvars currentEpoch ${primaries.length} lastVoteEpoch 0\n`;
}

/** A topology that was typed has names in place of ids. */
function serverId({ id }: ClusterNode): string {
  return SERVER_ID.test(id) ? id : hash('sha1', id);
}

function busEndpoint({ address, busPort, hostname }: ClusterNode): string {
  const { ip, port } = endpointOf(address);
  return `${ip}:${port}@${busPort ?? port + BUS_OFFSET}${hostname ? `,${hostname}` : ''}`;
}

function endpointOf(address: string): { ip: string; port: number } {
  const [, ip = '', port] = /^\[?(.*?)\]?:(\d{1,5})$/.exec(address) ?? [];
  return { ip, port: Number(port) };
}
