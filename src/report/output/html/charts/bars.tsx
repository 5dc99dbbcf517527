// Labelled bars against reference marks. Past a dozen rows they become columns, and then outlines.
import type { VNode } from 'preact';
import { formatCount } from '../../../../model/quantities.ts';
import type { BarChart, BarRow, LegendEntry } from '../../../charts.ts';
import { largest, MAXMEMORY } from '../../../charts.ts';
import { printableLine } from '../../../escape.ts';
import { Inline } from '../inline.tsx';
import type { Axis } from './plot.tsx';
import { canvasX, canvasY, Figure, linearAxis, logAxis, percent, Plot, Stretched } from './plot.tsx';

const MOST_ROWS = 12;
const MOST_COLUMNS = 200;
/** Of rows that are drawn as columns, this many of the highest are also labelled, and as many past their limit. */
const LABELLED = 3;
/** At this many times the median, a linear scale would flatten the ordinary columns to nothing. */
const LOGARITHMIC_FROM = 25;

type ScaledChart = BarChart & { marks: LegendEntry[]; axis: Axis };

export function hasLabelledRows(count: number): boolean {
  return count <= MOST_ROWS;
}

function Rows({ rows, series, marks, unit, axis }: ScaledChart): VNode {
  const height = 1 / series.length;
  return (
    <div class={`rows of-${series.length}`}>
      {rows.map((row) => (
        <div>
          <span>
            <Inline text={row.label} />
          </span>
          <svg aria-hidden="true">
            {row.values.map((value, index) => (
              <rect
                class={row.alert ? 'alert' : series[index].paint}
                y={percent((index + 0.08) * height)}
                height={percent(0.84 * height)}
                width={percent(axis.position(value))}
              />
            ))}
            {row.marks?.map((mark, index) => {
              const x = percent(axis.position(mark ?? 0));
              return (
                mark !== null && (
                  <line class={`line ${marks[index].paint}`} x1={x} x2={x} y1="-12%" y2="112%" />
                )
              );
            })}
          </svg>
          <span class="figures">
            {row.values.map((value) => (
              <span>
                {unit.format(value)}
                {row.note && <small> {row.note}</small>}
              </span>
            ))}
          </span>
        </div>
      ))}
    </div>
  );
}

/** A line that is level across each row's place, with gaps where there is no value. */
function steps(values: (number | null | undefined)[], axis: Axis): string {
  const segments = values.map((value, index) => {
    if (typeof value !== 'number') return '';
    const y = canvasY(axis.position(value));
    const start = typeof values[index - 1] === 'number' ? `V${y}` : `M${canvasX(index / values.length)} ${y}`;
    return `${start}H${canvasX((index + 1) / values.length)}`;
  });
  return segments.join('');
}

function describe({ label, values }: BarRow, { series, unit }: BarChart): string {
  const figures = values.map((value, index) => `${series[index].label}: ${unit.format(value)}`);
  return [printableLine(label), ...figures].join('\n');
}

/** Those past their limit or else the nearest to it, then any with an alert, then the highest of each series. */
function notableRows({ rows, series, marks = [] }: BarChart): BarRow[] {
  const limit = marks.findIndex(({ paint }) => paint === MAXMEMORY.paint);
  const fullness = (row: BarRow): number => largest(row.values) / (row.marks?.[limit] ?? Infinity);
  const highest = (score: (row: BarRow) => number, count: number): BarRow[] =>
    rows
      .filter((row) => score(row) > 0)
      .sort((a, b) => score(b) - score(a))
      .slice(0, count);
  const notable = [
    ...highest(fullness, LABELLED).filter((row, rank) => rank === 0 || fullness(row) > 1),
    ...highest((row) => (row.alert ? largest(row.values) : 0), 1),
    ...series.flatMap((_, index) => highest((row) => row.values[index], series.length > 1 ? 1 : LABELLED)),
  ];
  return [...new Set(notable)];
}

function Columns(chart: ScaledChart): VNode {
  const { caption, series, marks, axis } = chart;
  const rows = chart.rows.toSorted((a, b) => b.values[0] - a.values[0]);
  const outlined = series.length > 1 && rows.length * series.length > MOST_COLUMNS;
  const gap = rows.length > MOST_COLUMNS ? 0 : 0.1;
  const width = (1 - 2 * gap) / series.length;
  const columns = rows.flatMap((row, place) =>
    row.values.map((value, index) => {
      const [left, right] = [index, index + 1].map((edge) =>
        canvasX((place + gap + edge * width) / rows.length),
      );
      return (
        <path
          class={row.alert ? 'alert' : series[index].paint}
          d={`M${left} ${canvasY(0)}V${canvasY(axis.position(value))}H${right}V${canvasY(0)}`}
        >
          <title>{describe(row, chart)}</title>
        </path>
      );
    }),
  );
  const line = ({ paint }: LegendEntry, pick: (row: BarRow) => number | null | undefined): VNode => (
    <path class={`line ${paint}`} d={steps(rows.map(pick), axis)} />
  );
  const x = [
    { at: 0, label: series.length > 1 ? `Largest (${series[0].label.toLowerCase()})` : 'Largest' },
    { at: 1, label: 'Smallest' },
  ];
  return (
    <Plot label={caption} x={x} y={axis.ticks}>
      <Stretched>
        {outlined ? (
          <g class="outlines">{series.map((entry, index) => line(entry, (row) => row.values[index]))}</g>
        ) : (
          <g class="crisp">{columns.reverse()}</g>
        )}
        {marks.map((entry, index) => line(entry, (row) => row.marks?.[index]))}
      </Stretched>
    </Plot>
  );
}

export function Bars(props: BarChart): VNode {
  const { caption, rows, series, marks = [], alert, unit } = props;
  const highest = largest(rows.flatMap((row) => [...row.values, ...(row.marks ?? [])]));
  const legend = [
    ...(series.length > 1 ? series : []),
    ...(alert && rows.some((row) => row.alert) ? [{ paint: 'alert', label: alert }] : []),
    ...marks.filter((_, index) => rows.some((row) => typeof row.marks?.[index] === 'number')),
  ];
  const labelled = (shown: BarRow[]): VNode => (
    <Rows {...props} rows={shown} marks={marks} axis={{ position: (value) => value / highest, ticks: [] }} />
  );
  if (hasLabelledRows(rows.length)) {
    return (
      <Figure caption={caption} legend={legend}>
        {labelled(rows)}
      </Figure>
    );
  }
  const loads = Float64Array.from(rows, ({ values }) => largest(values))
    .filter(Boolean)
    .sort();
  const median = loads[loads.length >> 1];
  const isLimited = legend.some(({ paint }) => paint === MAXMEMORY.paint);
  const logarithmic = highest > LOGARITHMIC_FROM * median;
  const axis = logarithmic ? logAxis(highest, median / 4, unit) : linearAxis(highest, unit);
  return (
    <Figure caption={logarithmic ? `${caption} (log scale)` : caption} legend={legend}>
      <Columns {...props} marks={marks} axis={axis} />
      <p class="hint">{`The ${isLimited ? 'fullest and the ' : ''}highest of the ${formatCount(rows.length)}:`}</p>
      {labelled(notableRows(props))}
    </Figure>
  );
}
