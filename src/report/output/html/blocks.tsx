// A Document's blocks and charts as HTML. Preact escapes every text and attribute.
import type { VNode } from 'preact';
import type { Chart } from '../../charts.ts';
import type { Block } from '../../document.ts';
import { printableLine } from '../../escape.ts';
import { Bars } from './charts/bars.tsx';
import { Flows } from './charts/flows.tsx';
import { GrowthCurves } from './charts/growth.tsx';
import { Histogram, SlotLoadHistogram } from './charts/histogram.tsx';
import { SlotMap } from './charts/slot-map.tsx';
import { Tree } from './charts/tree.tsx';
import { Treemap } from './charts/treemap.tsx';
import { Inline } from './inline.tsx';
import { TableView } from './table.tsx';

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
      return <TableView table={block} label={label} />;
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
