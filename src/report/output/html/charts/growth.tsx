// Memory in the past and over the coming months, against the limit.
import type { VNode } from 'preact';
import { counted, DAYS_IN_MONTH } from '../../../../model/quantities.ts';
import type { GrowthChart, LegendEntry, Unit } from '../../../charts.ts';
import { BYTES, headroomMark, largest, MAXMEMORY } from '../../../charts.ts';
import { printableLine } from '../../../escape.ts';
import type { Tick } from './plot.tsx';
import { CANVAS, canvasX, Figure, linearAxis, percent, Plot, roundTicks, Stretched } from './plot.tsx';

/** The curves that get a colour and a name. The others are grey. */
const NAMED = 5;
const MOST_POINTS = 60;
/** The chart ends at this multiple of the limit, so that runaway growth does not flatten the crossings. */
const CEILING = 2;
const PERCENT: Unit = { format: (value) => `${value}%`, base: Infinity };

type Point = [month: number, value: number];

interface Curve {
  node: GrowthChart['nodes'][number];
  /** From bytes to the chart's unit. */
  scale: number;
}

/** In bytes where the nodes have one limit or none, otherwise in percent of each node's own. */
function curvesOf({ nodes }: GrowthChart): { curves: Curve[]; limit: number | null; unit: Unit } {
  if (nodes.every(({ maxmemory }) => maxmemory === nodes[0].maxmemory)) {
    return { curves: nodes.map((node) => ({ node, scale: 1 })), limit: nodes[0].maxmemory, unit: BYTES };
  }
  const curves = nodes.flatMap((node) =>
    node.maxmemory === null ? [] : { node, scale: 100 / node.maxmemory },
  );
  return { curves, limit: 100, unit: PERCENT };
}

/** The measured dates, up to the present. */
function pastOf({ node, scale }: Curve): Point[] {
  const points = [...node.history, { day: 0, usedMemory: node.forecast[0] }];
  return points.map(({ day, usedMemory }) => [day / DAYS_IN_MONTH, usedMemory * scale]);
}

export function GrowthCurves(chart: GrowthChart): VNode {
  const { months, headroom } = chart;
  const { curves, limit, unit } = curvesOf(chart);
  const measured = largest(curves.flatMap((curve) => pastOf(curve).map(([, value]) => value)));
  const highest = Math.max(
    measured,
    largest(curves.map(({ node, scale }) => largest(node.forecast) * scale)),
  );
  const axis = linearAxis(
    limit === null
      ? highest
      : Math.max(limit, measured, Math.min(highest, CEILING * Math.max(limit, measured))),
    unit,
  );
  const [[start]] = pastOf(curves[0]);
  const x = (month: number): number => (month - start) / (months - start);
  const y = (value: number): number => Math.round(CANVAS * (1 - Math.min(axis.position(value), 100)));
  const stride = Math.ceil(months / (curves.length > 100 ? MOST_POINTS / 5 : MOST_POINTS));
  const ahead = (values: number[], scale: number): Point[] =>
    values
      .map((value, month): Point => [month, value * scale])
      .filter(([month]) => month % stride === 0 || month === months);
  const trace = (points: Point[]): string =>
    `M${points.map(([month, value]) => `${canvasX(x(month))} ${y(value)}`).join(' ')}`;
  const whole = (curve: Curve): string =>
    trace([...pastOf(curve), ...ahead(curve.node.forecast, curve.scale)]);

  const named = curves.slice(0, NAMED).map((curve, index) => ({
    ...curve,
    entry: { paint: `o${index}`, label: curve.node.label, line: true },
  }));
  const [{ node: first, scale: firstScale }] = named;
  const band = first.forecastRange && [
    ...ahead(first.forecastRange.high, firstScale),
    ...ahead(first.forecastRange.low, firstScale).reverse(),
  ];
  const levels: [number, LegendEntry][] =
    limit === null
      ? []
      : [
          [limit * (1 - headroom), headroomMark(headroom)],
          [limit, MAXMEMORY],
        ];
  const legend = [
    ...named.map(({ entry }) => entry),
    ...(curves.length > NAMED ? [{ paint: 'faint', label: 'Other nodes', line: true }] : []),
    ...levels.map(([, entry]) => entry),
  ];
  const [, step = 1] = roundTicks(months - start, 5).filter(Number.isInteger);
  const ticks: Tick[] =
    start < 0 && start % step !== 0 ? [{ at: 0, label: `${Number(start.toPrecision(2))}` }] : [];
  for (let month = Math.ceil(start / step) * step; month <= months; month += step) {
    ticks.push({
      at: x(month),
      label: month === 0 ? 'Now' : `${month > 0 && start < 0 ? '+' : ''}${month}`,
      isOrigin: month === 0,
    });
  }
  const caption =
    `used_memory${unit === BYTES ? '' : ' as a share of maxmemory'} by month` +
    (start < 0 ? ': measured at the small dots, then predicted' : ', predicted') +
    (band ? ", with the first node's range shaded" : '');
  const dot = (paint: string, [month, value]: Point, radius: number, title: string): VNode => (
    <circle class={`dot ${paint}`} cx={percent(x(month))} cy={percent(1 - axis.position(value))} r={radius}>
      <title>{printableLine(title)}</title>
    </circle>
  );

  return (
    <Figure caption={caption} legend={legend} size="tall">
      <Plot label={caption} x={ticks} y={axis.ticks}>
        {start < 0 && <line class="grid" x1={percent(x(0))} x2={percent(x(0))} y2="100%" />}
        <Stretched clipped>
          {band && <path class="o0" opacity="0.15" d={trace(band)} />}
          <path class="line thin faint" d={curves.slice(NAMED).map(whole).join('')} />
          {named.toReversed().map((curve) => (
            <path class={`line ${curve.entry.paint}`} d={whole(curve)} />
          ))}
        </Stretched>
        {levels.map(([level, { paint }]) => {
          const at = percent(1 - axis.position(level));
          return <line class={`line ${paint}`} x2="100%" y1={at} y2={at} />;
        })}
        {named.toReversed().map((curve) => {
          const { paint, label } = curve.entry;
          const days = curve.node.daysToFull ?? Infinity;
          const fills = limit !== null && days > 0 && days <= months * DAYS_IN_MONTH;
          return [
            start < 0 &&
              pastOf(curve).map((point) =>
                dot(paint, point, 3.5, `${label}: ${unit.format(Math.round(point[1]))}`),
              ),
            fills &&
              dot(
                paint,
                [days / DAYS_IN_MONTH, limit],
                6,
                `${label} is full in ${counted(Math.max(1, Math.round(days)), 'day')}`,
              ),
          ];
        })}
      </Plot>
    </Figure>
  );
}
