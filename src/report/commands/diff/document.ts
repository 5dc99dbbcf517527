// The report of `diff`: its key figures, the line that names its inputs, and its CSV.
import type { Amount } from '../../../analysis/result.ts';
import type { Diff, Difference } from '../../../diff/result.ts';
import { formatBytes, formatCount } from '../../../model/quantities.ts';
import { code, describeInputs, nameText, nodeLabel, paragraph } from '../../cells.ts';
import type { Document, Section, Sheet, Span, Stat } from '../../document.ts';
import { sheetOf } from '../../document.ts';
import { filterFlags } from '../analyze/inputs.ts';
import { formatAmount } from '../analyze/view.ts';
import { diffSections } from './sections.ts';
import { adviceOf, verdictOf } from './verdict.ts';
import type { View } from './view.ts';
import { createView, signed } from './view.ts';

export function diffDocument(diff: Diff): Document {
  const view = createView(diff);
  return {
    title: 'What changed',
    verdict: verdictOf(view),
    advice: adviceOf(view),
    warnings: diff.warnings.map(({ message }) => message),
    stats: statsOf(view),
    sections: [summarySection(view), ...diffSections(view)],
  };
}

function summarySection({ totals, inputs, filter }: View): Section {
  const text: Span[] = [
    `Before: ${formatAmount(totals.before)} from `,
    ...describeInputs(inputs.before),
    `. After: ${formatAmount(totals.after)} from `,
    ...describeInputs(inputs.after),
    ...(filter ? ['. Filter: ', code(filterFlags(filter))] : []),
    '.',
  ];
  return { id: 'summary', title: '', blocks: [paragraph(text)] };
}

function statsOf({ totals, gain, load, figure }: View): Stat[] {
  const { after, withoutTtl } = totals;
  return [
    after.bytes !== null && {
      label: 'Data',
      text: signed(gain(totals, 'bytes'), formatBytes),
      note: `now ${formatBytes(after.bytes)}`,
    },
    {
      label: 'Keys',
      text: signed(gain(totals, 'keys'), formatCount),
      note: `now ${formatCount(after.keys)}`,
    },
    withoutTtl && {
      label: 'Without a TTL',
      text: signed(gain(withoutTtl), figure),
      note: `now ${figure(load(withoutTtl.after))}`,
    },
  ].filter((stat) => !!stat);
}

interface SheetRow {
  by: string;
  name: string;
  before: Amount | null;
  after: Amount | null;
  withoutTtl?: Difference | null;
  /** In the measure: how far a figure may be off or, where one is unknown, the most that it can be. */
  margin?: number;
}

/** Every list of the result, one below the other. */
export function diffSheet(diff: Diff): Sheet {
  const { totals, prefixes, groups, tags, nodes, expiry, types, keys, load } = createView(diff);
  const rows: SheetRow[] = [
    { ...totals, by: 'total', name: '' },
    ...prefixes.map((row) => ({
      ...row,
      by: 'prefix',
      name: nameText('prefix', row),
      margin: load(row.margin),
    })),
    ...groups.map((row) => ({ ...row, by: 'group', name: nameText('name', row) })),
    ...tags.map((row) => ({
      ...row,
      by: 'tag',
      name: nameText('tag', row),
      margin: Math.max(load(row.missed.before), load(row.missed.after)),
    })),
    ...nodes.map((row) => ({ ...row, by: 'node', name: nodeLabel(row) })),
    ...expiry.map((row) => ({ ...row, by: 'ttl', name: row.within })),
    ...types.map((row) => ({ ...row, by: 'type', name: row.type })),
    ...keys.map((row) => ({ ...row, by: 'key', name: nameText('key', row), margin: row.atMost ?? 0 })),
  ];
  const columns = (['keys', 'bytes'] as const).flatMap((by) => {
    const change = (row?: Pick<SheetRow, 'before' | 'after'> | null): number | null => {
      const [before, after] = [row?.before?.[by] ?? null, row?.after?.[by] ?? null];
      return before === null || after === null ? null : after - before;
    };
    return Object.entries({
      [`${by}_before`]: (row: SheetRow) => row.before?.[by] ?? null,
      [`${by}_after`]: (row: SheetRow) => row.after?.[by] ?? null,
      [`${by}_change`]: change,
      [`${by}_without_ttl_change`]: (row: SheetRow) => change(row.withoutTtl),
    });
  });
  return sheetOf(rows, {
    by: (row) => row.by,
    name: (row) => row.name,
    ...Object.fromEntries(columns),
    margin: (row) => row.margin ?? 0,
  });
}
