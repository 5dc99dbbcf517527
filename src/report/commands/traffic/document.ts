// The report of `traffic`.
import { InputError } from '../../../model/errors.ts';
import { formatCount, formatPercent } from '../../../model/quantities.ts';
import { SLOT_COUNT } from '../../../model/slots.ts';
import type { Activity, TrafficReport } from '../../../traffic/result.ts';
import { formatRatio, nameText, nodeLabel, roundShare } from '../../cells.ts';
import { labelsBySlot } from '../../charts.ts';
import { type Document, type Sheet, sheetOf, type Stat } from '../../document.ts';
import { readinessSections } from './readiness.ts';
import { keySections, nodeSections, rankingSections, slotMapSections, slotSections } from './sections.ts';
import { verdictOf } from './verdict.ts';
import { createView, formatSeconds, type View } from './view.ts';

export function trafficDocument(report: TrafficReport): Document {
  const view = createView(report);
  return {
    title: 'Traffic',
    ...verdictOf(view),
    warnings: report.warnings.map(({ message }) => message),
    stats: statsOf(view),
    sections: [
      readinessSections,
      nodeSections,
      keySections,
      slotSections,
      slotMapSections,
      rankingSections,
    ].flatMap((sections) => sections(view)),
  };
}

function statsOf({ totals, seconds, verdict, nodes, crossSlot, units, perSecond, label }: View): Stat[] {
  const { node, ratio, slot } = verdict;
  const rate = (figure: 'commands' | 'bytes'): Stat => ({
    label: units[figure].title,
    text: units[figure].format(perSecond(totals[figure]!)),
  });
  return [
    { ...rate('commands'), note: seconds === null ? undefined : `over ${formatSeconds(seconds)}` },
    rate('bytes'),
    node !== null &&
      nodes.length > 1 && { label: 'Busiest primary', text: formatRatio(ratio!), note: label(node) },
    slot && { label: 'Busiest slot', text: formatPercent(slot.share), note: `slot ${slot.slot}` },
    crossSlot.commands !== null && {
      label: 'CROSSSLOT',
      text: formatCount(crossSlot.commands),
      tone: crossSlot.commands > 0 ? ('bad' as const) : ('good' as const),
    },
  ].filter((stat) => !!stat);
}

/** The figures are totals, with the seconds that they cover beside them. */
export function trafficSheet(
  report: TrafficReport,
  per = report.slots[report.measure] ? 'slot' : 'node',
): Sheet {
  const { nodes, slots, seconds } = report;
  const owners = labelsBySlot(nodes.map((node) => ({ label: nodeLabel(node), slots: node.slots })));
  const activity: Record<string, (row: Activity) => number | null> = {
    commands: (row) => row.commands,
    reads: (row) => row.reads,
    writes: (row) => row.writes,
    cpu_microseconds: (row) => row.cpuMicroseconds,
    bytes: (row) => row.bytes,
    seconds: () => seconds,
  };
  if (per === 'node' && nodes.length > 0)
    return sheetOf(nodes, {
      id: (node) => node.id,
      address: (node) => node.address,
      ...activity,
      ratio: (node) => roundShare(node.ratio),
    });
  if (per === 'prefix' && report.source === 'log')
    return sheetOf(report.prefixes, { prefix: (row) => nameText('prefix', row), ...activity });
  if (per !== 'slot' || !slots[report.measure]) {
    const remedy =
      per === 'node'
        ? 'Give --topology FILE or --nodes N.'
        : 'Saved MONITOR output has those for slots and prefixes.';
    throw new InputError('no-such-rows', `This report has no figures for each ${per}. ${remedy}`);
  }
  const rows = Array.from({ length: SLOT_COUNT }, (_, slot): Activity => {
    const [commands, writes, cpuMicroseconds, bytes] = [
      slots.commands,
      slots.writes,
      slots.cpuMicroseconds,
      slots.bytes,
    ].map((perSlot) => perSlot?.[slot] ?? null);
    return { commands, reads: commands === null ? null : commands - writes!, writes, cpuMicroseconds, bytes };
  });
  const keys = new Map(report.hotKeys.toReversed().map((key) => [key.slot, nameText('key', key)]));
  return sheetOf(rows, {
    slot: (_, slot) => slot,
    owner: (_, slot) => owners[slot],
    ...activity,
    busy_key: (_, slot) => keys.get(slot) ?? null,
  });
}
