// A table on the page. Where it has no room, each row becomes a short paragraph of labelled figures.
import type { VNode } from 'preact';
import { counted } from '../../../model/quantities.ts';
import { largest } from '../../charts.ts';
import type { BarCell, Cell, Column, Table } from '../../document.ts';
import { isBar, isNumber, plainText, runsOf } from '../../document.ts';
import { printableLine } from '../../escape.ts';
import { percent } from './charts/plot.tsx';
import { textWidth } from './fit.ts';
import { Inline, SlotLink, useShortName } from './inline.tsx';
import { STACK_WIDTHS } from './style/tables.ts';

/** A longer table scrolls, and can be filtered. */
const MOST_ROWS_IN_VIEW = 24;
/** In characters: the longest text that stays on one line, and the room for a longer one, a bar and a cell's padding. */
const [LONGEST_LINE, WRAPPED_WIDTH, BAR_WIDTH, PADDING] = [28, 18, 10, 2.5];

interface LaidColumn extends Column {
  index: number;
  /** Its heading, for each of its cells in a narrow table. */
  label: string;
  wraps: boolean;
  /** The least that it needs, in characters. */
  width: number;
  /** Whether it has only dashes. */
  isUnknown: boolean;
}

function layOut(
  column: Column,
  index: number,
  { rows }: Table,
  shorten: (text: string) => string,
): LaidColumn {
  const cells = rows.map((row) => row[index] ?? '');
  const texts = cells.flatMap((cell) =>
    isBar(cell) ? [] : plainText(runsOf(cell).map((run) => (run.code ? run : { text: shorten(run.text) }))),
  );
  const label = shorten(printableLine(column.title));
  const longest = largest(texts.map(textWidth));
  const wraps = longest > LONGEST_LINE;
  const content = cells.some(isBar) ? BAR_WIDTH : wraps ? WRAPPED_WIDTH : longest;
  const longestWord = largest(label.split(' ').map(({ length }) => length));
  const width = Math.max(content, label.length > LONGEST_LINE ? WRAPPED_WIDTH : longestWord + 1) + PADDING;
  const isUnknown = index > 0 && texts.length > 0 && texts.every((text) => text === '-');
  return { ...column, index, label, wraps, width, isUnknown };
}

function classesOf(align: Column['align'], wraps: boolean): string | undefined {
  return [align && 'r', wraps && 'wrap'].filter(Boolean).join(' ') || undefined;
}

function Bar({ bar, mark, tone }: BarCell): VNode {
  return (
    <svg class={tone} aria-hidden="true">
      <rect width={percent(bar)} />
      {mark !== undefined && <rect class="mark" x={percent(mark)} />}
    </svg>
  );
}

function TableCell({ cell, column }: { cell: Cell; column: LaidColumn }): VNode {
  if (isBar(cell)) {
    return (
      <td class="bar">
        <Bar {...cell} />
      </td>
    );
  }
  const isFigure = isNumber(cell);
  // The name that starts a row needs no label.
  const isName = column.index === 0 && column.align !== 'right';
  return (
    <td
      class={classesOf(column.align, column.wraps)}
      data-l={isName ? undefined : column.label || undefined}
      data-v={isFigure && cell.text !== String(cell.value) ? cell.value : undefined}
    >
      {isFigure && 'isSlot' in cell ? <SlotLink text={cell.text} /> : <Inline text={cell} />}
    </td>
  );
}

export function TableView({ table, label }: { table: Table; label: string }): VNode {
  const { rows, fixedOrder } = table;
  const shorten = useShortName();
  const columns = table.columns
    .map((column, index) => layOut(column, index, table, shorten))
    .filter(({ isUnknown }) => !isUnknown);
  const needed = columns.reduce((sum, { width }) => sum + width, 0);
  const stacksBelow = STACK_WIDTHS.find((width) => width >= needed) ?? STACK_WIDTHS.at(-1);
  const isLong = rows.length > MOST_ROWS_IN_VIEW;
  return (
    <div class={isLong ? 'table long' : 'table'} role="group" aria-label={`${label}: table`} tabIndex={0}>
      <table class={`stack-${stacksBelow}${fixedOrder ? ' fixed' : ''}`}>
        {isLong && <caption>{counted(rows.length, 'row')}</caption>}
        {columns.some(({ title }) => title !== '') && (
          <thead>
            <tr>
              {columns.map(({ title, align, label }) => (
                <th scope="col" class={classesOf(align, label.length > LONGEST_LINE)}>
                  <Inline text={title} unlinked />
                </th>
              ))}
            </tr>
          </thead>
        )}
        <tbody>
          {rows.map((row) => (
            <tr>
              {columns.map((column) => (
                <TableCell cell={row[column.index] ?? ''} column={column} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
