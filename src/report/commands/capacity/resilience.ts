// What the loss of a zone or a host would cost, and the changes that would make it cost nothing.
import type { Capacity, Loss, ReplicaChange, Resilience, ZoneLoss } from '../../../capacity/result.ts';
import { counted, formatBytes, formatPercent } from '../../../model/quantities.ts';
import {
  bytesCell,
  code,
  countCell,
  figures,
  muted,
  names,
  nodeLabel,
  paragraph,
  table,
} from '../../cells.ts';
import type { BarChart } from '../../charts.ts';
import { COUNT, FAIR_SHARE } from '../../charts.ts';
import type { Cell, Section, Span, Text } from '../../document.ts';
import { nameNodes, primaries } from './phrases.ts';

const BRIEF_PLACES = 6;

interface Places {
  noun: 'zone' | 'machine' | 'host';
  losses: ZoneLoss[];
}

function hostsOf({ hosts, hostsAreMachines }: Resilience): Places {
  return {
    noun: hostsAreMachines ? 'machine' : 'host',
    losses: hosts.map((loss) => ({ ...loss, name: loss.host })),
  };
}

/** What the changes spread the copies over. */
function spreadOf(resilience: Resilience): Places {
  return resilience.spreadOver === 'zone' ? { noun: 'zone', losses: resilience.zones } : hostsOf(resilience);
}

export function resilienceSections(capacity: Capacity): Section[] {
  const { resilience } = capacity;
  if (!resilience) return [];
  const { zones, withoutReplica, replicasOnSameHost, changes } = resilience;
  const hosts = hostsOf(resilience);
  const all = [...zones, ...hosts.losses];
  const listed = (ids: string[]): string => `${primaries(ids.length)}: ${nameNodes(capacity, ids)}.`;
  const notes = [
    withoutReplica.length > 0 && `No working replica for ${listed(withoutReplica)}`,
    replicasOnSameHost.length > 0 &&
      `Replicas only on their own ${hosts.noun} for ${listed(replicasOnSameHost)}`,
    all.some(({ majority }) => !majority) &&
      muted('Without a majority of primaries no replica takes over, and the whole cluster stops.'),
    all.some(({ majority, lost }) => majority && lost.slots > 0) &&
      muted('Any slot that is down stops the whole cluster, unless cluster-require-full-coverage is no.'),
    hosts.noun === 'host' &&
      hosts.losses.length > 1 &&
      hosts.losses.every((loss) => loss.primaries + loss.replicas === 1) &&
      muted('Each node has an address of its own, as pods do. If some share a machine, give --placement.'),
  ].filter((note) => note !== false);
  return [
    ...(zones.length > 0 ? [lossSection('zones', capacity, { noun: 'zone', losses: zones }, [])] : []),
    ...(hosts.losses.length > 0 ? [lossSection('hosts', capacity, hosts, notes)] : []),
    ...(changes.length > 0 ? [changeSection(capacity, spreadOf(resilience), changes)] : []),
  ];
}

function lossSection(id: string, { totals }: Capacity, places: Places, notes: Text[]): Section {
  const rows = places.losses.map((loss): Cell[] => [
    loss.name,
    outcome(loss),
    countCell(loss.primaries),
    countCell(loss.replicas),
    countCell(loss.unavailable.slots),
    countCell(loss.unavailable.keys),
    bytesCell(loss.unavailable.bytes),
  ]);
  const columns = [
    ...names(places.noun[0].toUpperCase() + places.noun.slice(1)),
    { title: 'Outcome' },
    ...figures('Primaries', 'Replicas', 'Slots down', 'Keys', 'Bytes'),
  ];
  return {
    id,
    title: `If a ${places.noun} is lost`,
    blocks: [table(columns, rows, BRIEF_PLACES), ...notes.map(paragraph)],
    charts: () => lossBars(places, totals.keys),
  };
}

function lossBars({ noun, losses }: Places, allKeys: number): BarChart[] {
  const rows = losses
    .filter(({ unavailable }) => unavailable.keys > 0)
    .map(({ name, unavailable }) => ({
      label: name,
      values: [unavailable.keys],
      marks: [allKeys],
      note: formatPercent(unavailable.keys / allKeys),
    }));
  if (rows.length === 0) return [];
  return [
    {
      kind: 'bars',
      caption: `Keys that stay down, for each ${noun} that failover cannot make up for`,
      rows,
      series: [{ paint: 'alert', label: 'Down' }],
      marks: [{ ...FAIR_SHARE, label: 'All keys' }],
      unit: COUNT,
    },
  ];
}

function outcome({ majority, lost, primaries: count }: Loss): Span {
  if (!majority) {
    return {
      text: lost.slots > 0 ? `no majority, ${formatBytes(lost.bytes)} has no copy` : 'no majority',
      tone: 'bad',
    };
  }
  if (lost.slots > 0) return { text: 'no other copy', tone: 'bad' };
  return { text: count > 0 ? 'fails over' : 'no effect', tone: 'good' };
}

function changeSection(capacity: Capacity, { noun }: Places, changes: ReplicaChange[]): Section {
  const items = changes.map(({ kind, primary, replica, place }): Text => {
    const shard = nameNodes(capacity, [primary]);
    const where = `${noun === 'zone' ? 'in' : 'on'} ${place ?? `another ${noun}`}`;
    const which = replica ? `${nodeLabel(replica)} (${where})` : `the new replica ${where}`;
    if (kind === 'add') return `Add a replica of ${shard} ${where}.`;
    return kind === 'move'
      ? [`Make ${which} follow ${shard}: send it `, code(`CLUSTER REPLICATE ${primary}`), '.']
      : [`Let ${which} take over from ${shard}: once it is in sync, send it `, code('CLUSTER FAILOVER'), '.'];
  });
  const takesReplicas = changes.some(({ kind }) => kind === 'move');
  return {
    id: 'replica-changes',
    title: `Changes to survive the loss of a ${noun}`,
    blocks: [
      { kind: 'list', items, ordered: true },
      ...(takesReplicas
        ? [
            paragraph(
              muted(
                'A replica that is moved drops its data, so its shard has one copy fewer until the next one is in sync.',
              ),
            ),
          ]
        : []),
    ],
  };
}

export function resilienceAdvice({ resilience }: Capacity): Text | undefined {
  if (!resilience) return undefined;
  const { noun, losses } = spreadOf(resilience);
  const fatal = losses.filter(({ unavailable }) => unavailable.slots > 0);
  if (fatal.length === 0) return undefined;
  const which = fatal.length === 1 ? `${noun} ${fatal[0].name}` : `any one of ${counted(fatal.length, noun)}`;
  const { changes } = resilience;
  const regainsMajority =
    fatal.every(({ majority }) => majority) || changes.some(({ kind }) => kind === 'failover');
  const cures = [
    changes.length > 0 &&
      `make the ${changes.length > 1 ? counted(changes.length, 'change') : 'change'} to replicas below`,
    !regainsMajority && `spread the primaries so that no ${noun} has half of them`,
  ].filter(Boolean);
  return `Losing ${which} would be an outage: ${cures.join(', and ') || 'repair the failed nodes'}.`;
}
