// A Document's blocks and charts as HTML. Preact escapes every text and attribute.
import type { ComponentChildren, VNode } from 'preact';
import { counted } from '../../../model/quantities.ts';
import type { Chart } from '../../charts.ts';
import type { BarCell, Block, Cell, Column, Text } from '../../document.ts';
import { isBar, isNumber, runsOf } from '../../document.ts';
import { printableLine } from '../../escape.ts';
import { Bars } from './charts/bars.tsx';
import { Flows } from './charts/flows.tsx';
import { GrowthCurves } from './charts/growth.tsx';
import { Histogram, SlotLoadHistogram } from './charts/histogram.tsx';
import { percent } from './charts/plot.tsx';
import { SlotMap } from './charts/slot-map.tsx';
import { Tree } from './charts/tree.tsx';
import { Treemap } from './charts/treemap.tsx';

/** A longer table scrolls. */
const MOST_ROWS_IN_VIEW = 24;

export function Inline({ text }: { text: Text }): VNode {
  const runs = runsOf(text).map((run): ComponentChildren => {
    const Tag = run.code ? 'code' : run.strong ? 'strong' : run.tone && 'span';
    return Tag ? <Tag class={run.tone}>{run.text}</Tag> : run.text;
  });
  return <>{runs}</>;
}

function Bar({ bar, mark, tone }: BarCell): VNode {
  return (
    <svg class={tone} aria-hidden="true">
      <rect width={percent(bar)} />
      {mark !== undefined && <rect class="mark" x={percent(mark)} />}
    </svg>
  );
}

function TableCell({ cell, column }: { cell: Cell; column: Column }): VNode {
  if (isBar(cell)) {
    return (
      <td class="bar" data-v={Number(cell.bar.toPrecision(4))}>
        <Bar {...cell} />
      </td>
    );
  }
  return (
    <td
      class={column.align === 'right' ? 'r' : column.shrink ? 'wrap' : undefined}
      data-v={isNumber(cell) && cell.text !== String(cell.value) ? cell.value : undefined}
    >
      <Inline text={cell} />
    </td>
  );
}

function Table({ columns, rows, label }: Extract<Block, { kind: 'table' }> & { label: string }): VNode {
  return (
    <div
      class={rows.length > MOST_ROWS_IN_VIEW ? 'table long' : 'table'}
      role="group"
      aria-label={`${label}: table`}
      tabIndex={0}
    >
      <table>
        {rows.length > MOST_ROWS_IN_VIEW && <caption>{counted(rows.length, 'row')}</caption>}
        {columns.some(({ title }) => title !== '') && (
          <thead>
            <tr>
              {columns.map(({ title, align }) => (
                <th scope="col" class={align && 'r'}>
                  {printableLine(title)}
                </th>
              ))}
            </tr>
          </thead>
        )}
        <tbody>
          {rows.map((row) => (
            <tr>
              {columns.map((column, index) => (
                <TableCell cell={row[index] ?? ''} column={column} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function BlockView({ block, label }: { block: Block; label: string }): VNode {
  switch (block.kind) {
    case 'paragraph':
      return (
        <p>
          <Inline text={block.text} />
        </p>
      );
    case 'list': {
      const List = block.ordered ? 'ol' : 'ul';
      return (
        <List>
          {block.items.map((item) => (
            <li>
              <Inline text={item} />
            </li>
          ))}
        </List>
      );
    }
    case 'table':
      return <Table {...block} label={label} />;
    case 'histogram':
      return <Histogram {...block} label={label} />;
    case 'commands':
      return <pre tabIndex={0}>{block.lines.map(printableLine).join('\n')}</pre>;
  }
}

export function ChartView({ chart }: { chart: Chart }): VNode {
  switch (chart.kind) {
    case 'bars':
      return <Bars {...chart} />;
    case 'flows':
      return <Flows {...chart} />;
    case 'treemap':
      return <Treemap {...chart} />;
    case 'tree':
      return <Tree {...chart} />;
    case 'growth':
      return <GrowthCurves {...chart} />;
    case 'slot-loads':
      return <SlotLoadHistogram {...chart} />;
    case 'slot-map':
      return <SlotMap {...chart} />;
  }
}
