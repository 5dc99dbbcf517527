import { hierarchy, treemap } from 'd3-hierarchy';
import type { VNode } from 'preact';
import { formatPercent } from '../../../../model/quantities.ts';
import type { TreemapChart } from '../../../charts.ts';
import { Figure, percent } from './plot.tsx';

const MOST_TILES = 60;
// The shape that tiles are squared for, and the least that a label needs in it.
const [WIDTH, HEIGHT] = [900, 320];
const [LABEL_WIDTH, LABEL_HEIGHT] = [56, 42];

interface Tile {
  label: string;
  value: number;
  rest?: boolean;
  children?: Tile[];
}

export function Treemap(props: TreemapChart): VNode {
  const { caption, total, unit } = props;
  const parts = props.parts.slice(0, MOST_TILES);
  const rest = {
    label: 'All others',
    value: parts.reduce((left, { value }) => left - value, total),
    rest: true,
  };
  const children = [...parts, rest].filter(({ value }) => value > 0).sort((a, b) => b.value - a.value);
  const root = hierarchy<Tile>({ label: '', value: 0, children }).sum(({ value }) => value);
  const tiles = treemap<Tile>().size([WIDTH, HEIGHT])(root).children ?? [];
  return (
    <Figure caption={caption}>
      <svg class="treemap" role="img" aria-label={caption}>
        {tiles.map(({ x0, x1, y0, y1, data }) => {
          const figures = `${unit.format(data.value).replace(' ', '\xa0')}, ${formatPercent(data.value / total)}`;
          return (
            <svg
              x={percent(x0 / WIDTH)}
              y={percent(y0 / HEIGHT)}
              width={percent((x1 - x0) / WIDTH)}
              height={percent((y1 - y0) / HEIGHT)}
            >
              <title>{`${data.label}\n${figures}`}</title>
              <rect
                class={
                  data.rest ? 'h0' : data.value / total > 0.2 ? 'h3' : data.value / total > 0.05 ? 'h2' : 'h1'
                }
              />
              {x1 - x0 > LABEL_WIDTH && y1 - y0 > LABEL_HEIGHT && (
                <foreignObject width="100%" height="100%">
                  <code>{data.label}</code>
                  <small>{figures}</small>
                </foreignObject>
              )}
            </svg>
          );
        })}
      </svg>
    </Figure>
  );
}
