// What the loss of a host would cost.
import type { Capacity, HostLoss } from '../../../capacity/result.ts';
import { formatBytes, formatPercent } from '../../../model/quantities.ts';
import { bytesCell, countCell, figures, muted, names, paragraph, table } from '../../cells.ts';
import type { BarChart } from '../../charts.ts';
import { COUNT, FAIR_SHARE } from '../../charts.ts';
import type { Cell, Section, Span, Text } from '../../document.ts';
import { nameNodes, primaries } from './phrases.ts';

const BRIEF_HOSTS = 6;

export function hostSection(capacity: Capacity): Section | undefined {
  if (!capacity.resilience) return undefined;
  const { hosts, withoutReplica, replicasOnSameHost } = capacity.resilience;
  const rows = hosts.map((loss): Cell[] => [
    loss.host,
    countCell(loss.primaries),
    countCell(loss.replicas),
    countCell(loss.unavailable.slots),
    countCell(loss.unavailable.keys),
    bytesCell(loss.unavailable.bytes),
    outcome(loss),
  ]);
  const columns = [
    ...names('Host'),
    ...figures('Primaries', 'Replicas', 'Slots down', 'Keys', 'Bytes'),
    { title: 'Outcome' },
  ];
  const notes: Text[] = [];
  if (withoutReplica.length > 0) {
    notes.push(
      `No working replica for ${primaries(withoutReplica.length)}: ${nameNodes(capacity, withoutReplica)}.`,
    );
  }
  if (replicasOnSameHost.length > 0) {
    notes.push(
      `Replicas only on their own host for ${primaries(replicasOnSameHost.length)}: ${nameNodes(capacity, replicasOnSameHost)}.`,
    );
  }
  if (hosts.some(({ majority }) => !majority)) {
    notes.push(muted('Without a majority of primaries no replica takes over, and the whole cluster stops.'));
  }
  if (hosts.some(({ majority, lost }) => majority && lost.slots > 0)) {
    notes.push(
      muted('Any slot that is down stops the whole cluster, unless cluster-require-full-coverage is no.'),
    );
  }
  return {
    id: 'hosts',
    title: 'If a host dies',
    blocks: [table(columns, rows, BRIEF_HOSTS), ...notes.map(paragraph)],
    charts: () => hostBars(capacity),
  };
}

function hostBars({ resilience, totals }: Capacity): BarChart[] {
  const costly = resilience?.hosts.filter(({ unavailable }) => unavailable.keys > 0) ?? [];
  if (costly.length === 0) return [];
  const rows = costly.map(({ host, unavailable }) => ({
    label: host,
    values: [unavailable.keys],
    marks: [totals.keys],
    note: formatPercent(unavailable.keys / totals.keys),
  }));
  return [
    {
      kind: 'bars',
      caption: 'Keys that stay down, for each host that failover cannot make up for',
      rows,
      series: [{ paint: 'alert', label: 'Down' }],
      marks: [{ ...FAIR_SHARE, label: 'All keys' }],
      unit: COUNT,
    },
  ];
}

function outcome({ majority, lost, primaries: count }: HostLoss): Span {
  if (!majority)
    return {
      text: lost.slots > 0 ? `no majority, ${formatBytes(lost.bytes)} has no copy` : 'no majority',
      tone: 'bad',
    };
  if (lost.slots > 0) return { text: 'no other copy', tone: 'bad' };
  return { text: count > 0 ? 'fails over' : 'no effect', tone: 'good' };
}
