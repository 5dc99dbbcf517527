import type { VNode } from 'preact';
import { counted } from '../../../../model/quantities.ts';
import type { SlotLoadChart } from '../../../charts.ts';
import { COUNT, largest } from '../../../charts.ts';
import type { Block } from '../../../document.ts';
import { printableLine } from '../../../escape.ts';
import type { Tick } from './plot.tsx';
import { Figure, logAxis, percent, Plot } from './plot.tsx';

const BINS = 48;
/** Past this many times the mean, a linear axis would squeeze all ordinary slots into its first bins. */
const LONG_TAIL = 8;

function Columns({ columns }: { columns: { height: number; title: string }[] }): VNode {
  const step = 1 / columns.length;
  const drawn = columns.map(({ height, title }, index) => {
    const shown = Math.max(height, 0.01);
    return (
      height > 0 && (
        <rect
          class="main"
          x={percent((index + 0.07) * step)}
          width={percent(0.86 * step)}
          y={percent(1 - shown)}
          height={percent(shown)}
        >
          <title>{title}</title>
        </rect>
      )
    );
  });
  return <>{drawn}</>;
}

export function Histogram(props: Extract<Block, { kind: 'histogram' }> & { label: string }): VNode {
  const { values, firstLabel, lastLabel, label } = props;
  const format = (value: number): string => printableLine(props.format(value));
  const highest = largest(values);
  const x = [firstLabel, lastLabel].map((text, at) => ({ at, label: printableLine(text) }));
  const y = [0, 1].map((at) => ({ at, label: format(at * highest) }));
  return (
    <figure class="low">
      <Plot label={`${label}: histogram`} x={x} y={y}>
        <Columns columns={values.map((value) => ({ height: value / highest, title: format(value) }))} />
      </Plot>
    </figure>
  );
}

/** The lowest whole load of each bin, and one past the last. */
function binEdges(loads: number[]): { edges: number[]; logarithmic: boolean } {
  const end = largest(loads) + 1;
  const start = loads.reduce((least, load) => Math.min(least, load), end);
  const mean = loads.reduce((sum, load) => sum + load, 0) / loads.length;
  const logarithmic = end > BINS && end > LONG_TAIL * mean;
  if (logarithmic) {
    const edges = Array.from({ length: BINS + 1 }, (_, bin) =>
      Math.round(start * (end / start) ** (bin / BINS)),
    );
    return { edges: [...new Set(edges)], logarithmic };
  }
  const width = Math.ceil((end - start) / BINS);
  const bins = Math.max(8, Math.ceil((end - start) / width));
  return { edges: Array.from({ length: bins + 1 }, (_, bin) => start + bin * width), logarithmic };
}

/** How many slots carry each load. Counts are on a log scale, so that one outlier still shows. */
export function SlotLoadHistogram({ perSlot, unit, noun }: SlotLoadChart): VNode {
  const loads = perSlot.filter((load) => load > 0);
  const { edges, logarithmic } = binEdges(loads);
  const counts = edges.slice(1).map(() => 0);
  for (const load of loads) counts[edges.findLastIndex((edge) => edge <= load)]++;

  const { position: height, ticks } = logAxis(largest(counts), 1, COUNT);
  const x = [0.06, 0.35, 0.65, 0.94].map((at): Tick => {
    const bin = Math.floor(at * counts.length);
    return { at: (bin + 0.5) / counts.length, label: unit.format(edges[bin]) };
  });
  const columns = counts.map((count, bin) => {
    const range = new Set([edges[bin], edges[bin + 1] - 1].map(unit.format));
    return { height: height(count), title: `${[...range].join(' to ')}: ${counted(count, 'slot')}` };
  });
  const caption = `Slots in use, by the ${noun} they hold (${logarithmic ? 'log scales' : 'counts on a log scale'})`;
  return (
    <Figure caption={caption}>
      <Plot label={caption} x={x} y={ticks}>
        <Columns columns={columns} />
      </Plot>
    </Figure>
  );
}
