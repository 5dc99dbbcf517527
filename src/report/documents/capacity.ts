import type { Capacity } from '../../capacity/result.ts';
import type { Document, Sheet } from '../document.ts';
import { growthSection, prefixSection } from './capacity/growth.ts';
import { hostSection } from './capacity/hosts.ts';
import { memorySection, nodeSection } from './capacity/nodes.ts';
import { sizingSection } from './capacity/sizing.ts';
import { verdictOf } from './capacity/verdict.ts';

export function capacityDocument(capacity: Capacity): Document {
  const sections = [nodeSection, growthSection, prefixSection, sizingSection, hostSection, memorySection];
  return {
    title: 'Cluster capacity',
    ...verdictOf(capacity),
    warnings: capacity.warnings.map(({ message }) => message),
    sections: [
      ...sections.flatMap((section) => section(capacity) ?? []),
      { id: 'assumptions', title: 'Assumptions', blocks: [{ kind: 'list', items: capacity.assumptions }] },
    ],
  };
}

/** A row for each primary. */
export function capacitySheet({ nodes }: Capacity): Sheet {
  return {
    header: [
      'id',
      'address',
      'slots',
      'keys',
      'bytes',
      'used_memory',
      'reported_memory',
      'maxmemory',
      'utilisation',
      'status',
      'monthly_growth',
      'used_memory_at_horizon',
      'headroom_month',
      'full_month',
    ],
    rows: nodes.map((node) => [
      node.id,
      node.address,
      node.slotCount,
      node.keys,
      node.bytes,
      node.usedMemory,
      node.reportedMemory,
      node.maxmemory,
      fraction(node.utilisation),
      node.status,
      fraction(node.growth),
      node.growth === null ? null : node.forecast[node.forecast.length - 1],
      node.headroomMonth,
      node.fullMonth,
    ]),
  };
}

function fraction(value: number | null): number | null {
  return value === null ? null : Number(value.toFixed(4));
}
