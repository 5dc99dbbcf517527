import { formatCount } from '../model/quantities.js';
import type { ClusterNode } from '../topology/topology.js';

const NAMED_NODES = 3;

/** `a`, `a and b`, `a, b, c and 7 more`. */
export function listAddresses(nodes: readonly ClusterNode[]): string {
  const names = nodes.slice(0, NAMED_NODES).map(({ address }) => address);
  if (nodes.length > NAMED_NODES) names.push(`${formatCount(nodes.length - NAMED_NODES)} more`);
  return names.length > 1 ? `${names.slice(0, -1).join(', ')} and ${names.at(-1)}` : names[0];
}
