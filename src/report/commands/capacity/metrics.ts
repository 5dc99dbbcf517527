// The metrics of `capacity`. None shares its name with one of `analyze`, so both files can lie in one folder.
import type { Capacity, NodeCapacity } from '../../../capacity/result.ts';
import { DAY_SECONDS } from '../../../model/quantities.ts';
import { nodeLabel } from '../../cells.ts';
import type { Metric } from '../../document.ts';
import { metricsOf } from '../../document.ts';

export function capacityMetrics(capacity: Capacity): Metric[] {
  const { hosts = [], zones = [] } = capacity.resilience ?? {};
  return [
    ...metricsOf([capacity], () => ({}), {
      capacity_input_timestamp_seconds: [
        'When the input was taken. Times to full count from then.',
        ({ takenAt }) => takenAt && takenAt / 1000,
      ],
      monthly_growth_ratio: ['Growth in the coming month, as a share of the data.', ({ growth }) => growth],
      needed_primaries: [
        'Primaries of the present size that the data needs at the horizon.',
        ({ sizing }) => sizing.rows.find(({ current }) => current)?.atHorizon?.primaries,
      ],
    }),
    ...metricsOf(capacity.nodes, (node) => ({ node: nodeLabel(node), id: node.id }), {
      node_used_memory_bytes: ['Predicted used_memory of the primary.', ({ usedMemory }) => usedMemory],
      node_maxmemory_bytes: ["The primary's limit.", ({ maxmemory }) => maxmemory],
      node_utilisation_ratio: ['used_memory over the limit.', ({ utilisation }) => utilisation],
      node_evicts: ['1 if the primary is known to evict keys at its limit.', ({ evicts }) => Number(evicts)],
      node_time_to_headroom_seconds: [
        'Time until the primary passes its headroom.',
        (node) => seconds(node, node.daysToHeadroom),
      ],
      node_time_to_full_seconds: [
        'Time until the primary reaches its limit.',
        (node) => seconds(node, node.daysToFull),
      ],
    }),
    ...metricsOf(hosts, ({ host }) => ({ host }), {
      host_loss_unavailable_slots: [
        'Slots that stay down if the host is lost.',
        (loss) => loss.unavailable.slots,
      ],
    }),
    ...metricsOf(zones, ({ name }) => ({ zone: name }), {
      zone_loss_unavailable_slots: [
        'Slots that stay down if the zone is lost.',
        (loss) => loss.unavailable.slots,
      ],
    }),
  ];
}

/** Infinite for a node that never gets there, and absent where that cannot be known. */
function seconds({ maxmemory, growth }: NodeCapacity, days: number | null): number | null {
  if (days !== null) return Math.round(days * DAY_SECONDS);
  return maxmemory === null || growth === null ? null : Infinity;
}
