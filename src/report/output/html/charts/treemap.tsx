import { hierarchy, treemap } from 'd3-hierarchy';
import type { VNode } from 'preact';
import { formatPercent } from '../../../../model/quantities.ts';
import type { TreemapChart } from '../../../charts.ts';
import { abridgedForms, shownAt, textWidth, variants } from '../fit.ts';
import { Figure, percent } from './plot.tsx';

const MOST_TILES = 60;
/** In pixels: the chart's height, the widths that tiles are squared for, and the height of a label. */
const [HEIGHT, WIDE, NARROW, LABEL_HEIGHT] = [320, 900, 340, 44];
/** In characters: the width at which the layout changes, and the margins of a label. */
const [WIDE_FROM, MARGINS] = [66, 2];

interface Tile {
  label: string;
  value: number;
  rest?: boolean;
  children?: Tile[];
}

/** Figures show only beside a name. */
function Label({ name, figures }: { name: string; figures: string[] }): VNode {
  const names = abridgedForms(name);
  const least = textWidth(names.at(-1)!);
  return (
    <foreignObject width="100%" height="100%">
      <div>
        {variants(names, (width) => width + MARGINS).map(({ text, class: shown }) => (
          <strong class={shown}>{text}</strong>
        ))}
        {variants(figures, (width) => Math.max(width, least) + MARGINS).map(({ text, class: shown }) => (
          <span class={shown}>{text}</span>
        ))}
      </div>
    </foreignObject>
  );
}

function Tiles({ caption, parts, total, unit, width }: TreemapChart & { width: number }): VNode {
  const listed = parts.slice(0, MOST_TILES);
  const rest = {
    label: 'All others',
    value: listed.reduce((left, { value }) => left - value, total),
    rest: true,
  };
  const children = [...listed, rest].filter(({ value }) => value > 0).sort((a, b) => b.value - a.value);
  const root = hierarchy<Tile>({ label: '', value: 0, children }).sum(({ value }) => value);
  const tiles = treemap<Tile>().size([width, HEIGHT])(root).children ?? [];
  const shown = width === WIDE ? shownAt(WIDE_FROM) : shownAt(0, WIDE_FROM);
  return (
    <svg class={`treemap ${shown}`} height={HEIGHT} role="img" aria-label={caption}>
      {tiles.map(({ x0, x1, y0, y1, data }) => {
        const share = data.value / total;
        const figures = [`${unit.format(data.value)}, ${formatPercent(share)}`, formatPercent(share)];
        return (
          <svg
            x={percent(x0 / width)}
            y={percent(y0 / HEIGHT)}
            width={percent((x1 - x0) / width)}
            height={percent((y1 - y0) / HEIGHT)}
          >
            <title>{`${data.label}\n${figures[0]}`}</title>
            <rect class={data.rest ? 'h0' : share > 0.2 ? 'h3' : share > 0.05 ? 'h2' : 'h1'} />
            {y1 - y0 > LABEL_HEIGHT && <Label name={data.label} figures={figures} />}
          </svg>
        );
      })}
    </svg>
  );
}

export function Treemap(chart: TreemapChart): VNode {
  return (
    <Figure caption={chart.caption}>
      <div class="sized">
        <Tiles {...chart} width={WIDE} />
        <Tiles {...chart} width={NARROW} />
      </div>
    </Figure>
  );
}
