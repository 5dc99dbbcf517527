// Memory over the coming months, against the limit.
import type { VNode } from 'preact';
import type { GrowthChart, LegendEntry, Unit } from '../../../charts.ts';
import { BYTES, headroomMark, largest, MAXMEMORY } from '../../../charts.ts';
import { printableLine } from '../../../escape.ts';
import { CANVAS, canvasX, Figure, linearAxis, percent, Plot, roundTicks, Stretched } from './plot.tsx';

/** The curves that get a colour and a name. The others are grey. */
const NAMED = 5;
const MOST_POINTS = 60;
/** The chart ends at this multiple of the limit, so that runaway growth does not flatten the crossings. */
const CEILING = 2;
const PERCENT: Unit = { format: (value) => `${value}%`, base: Infinity };

interface Curve {
  node: GrowthChart['nodes'][number];
  values: number[];
}

/** The month, with its fraction, at which a curve rises through a level. */
function crossing(values: number[], level: number): number | undefined {
  const month = values.findIndex((value) => value > level);
  return month > 0 ? month - (values[month] - level) / (values[month] - values[month - 1]) : undefined;
}

/** In bytes where the nodes have one limit or none, otherwise in percent of each node's own. */
function curvesOf({ nodes }: GrowthChart): { curves: Curve[]; limit: number | null; unit: Unit } {
  const limited = nodes.filter(({ maxmemory }) => maxmemory !== null);
  const alike = nodes.every(({ maxmemory }) => maxmemory === nodes[0].maxmemory);
  const curves = (alike ? nodes : limited)
    .map((node) => ({
      node,
      values: node.forecast.map((used) => (alike ? used : (100 * used) / (node.maxmemory ?? 1))),
    }))
    .sort((a, b) => largest(b.values) - largest(a.values));
  return alike ? { curves, limit: nodes[0].maxmemory, unit: BYTES } : { curves, limit: 100, unit: PERCENT };
}

export function GrowthCurves(chart: GrowthChart): VNode {
  const { months, headroom } = chart;
  const { curves, limit, unit } = curvesOf(chart);
  const now = largest(curves.map(({ values }) => values[0]));
  const highest = largest(curves[0].values);
  const axis = linearAxis(
    limit === null ? highest : Math.max(limit, Math.min(highest, CEILING * Math.max(limit, now))),
    unit,
  );
  const x = (month: number): number => month / Math.max(1, months);
  const y = (value: number): number => Math.round(CANVAS * (1 - Math.min(axis.position(value), 100)));
  const stride = Math.ceil(months / (curves.length > 100 ? MOST_POINTS / 5 : MOST_POINTS));
  const trace = ({ values }: Curve): string =>
    `M${values.flatMap((value, month) => (month % stride && month < months ? [] : `${canvasX(x(month))} ${y(value)}`)).join(' ')}`;

  const named = curves.slice(0, NAMED).map((curve, index) => ({
    ...curve,
    entry: { paint: `o${index}`, label: curve.node.label, line: true },
    full: limit === null ? undefined : crossing(curve.values, limit),
  }));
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
  const ticks = roundTicks(months, 5)
    .filter(Number.isInteger)
    .map((month) => ({ at: x(month), label: month === 0 ? 'Now' : `${month}` }));
  const caption = `Predicted used_memory${unit === BYTES ? '' : ' as a share of maxmemory'}, by month`;

  return (
    <Figure caption={caption} legend={legend} size="tall">
      <Plot label={caption} x={ticks} y={axis.ticks}>
        <Stretched clipped>
          <path class="line thin faint" d={curves.slice(NAMED).map(trace).join('')} />
          {named.toReversed().map((curve) => (
            <path class={`line ${curve.entry.paint}`} d={trace(curve)} />
          ))}
        </Stretched>
        {levels.map(([level, { paint }]) => {
          const at = percent(1 - axis.position(level));
          return <line class={`line ${paint}`} x2="100%" y1={at} y2={at} />;
        })}
        {named.map(
          ({ entry, full, node }) =>
            full !== undefined && (
              <circle
                class={`dot ${entry.paint}`}
                cx={percent(x(full))}
                cy={percent(1 - axis.position(limit ?? 0))}
                r="5"
              >
                <title>{`${printableLine(entry.label)} is full in month ${node.fullMonth}`}</title>
              </circle>
            ),
        )}
      </Plot>
    </Figure>
  );
}
