// What charts share. Positions are percentages, so a chart fills any width while its text keeps its size.
import { scaleLinear, scaleSymlog } from 'd3-scale';
import type { ComponentChildren, VNode } from 'preact';
import { formatBytes, formatCount } from '../../../model/quantities.ts';
import { printableLine } from '../../escape.ts';
import { clampFraction } from '../../spans.ts';

/** The side of the square that paths are drawn in, before it is stretched over the plot. */
export const CANVAS = 10_000;

/** As a part of the plot's height. */
const LEAST_TICK_GAP = 0.07;

export interface Unit {
  format: (value: number) => string;
  /** Round figures are multiples of a power of this. */
  base: number;
}

export const BYTES: Unit = { format: formatBytes, base: 1024 };
export const COUNT: Unit = { format: formatCount, base: 1000 };

export interface Tick {
  /** From 0 to 1, rightwards or upwards. */
  at: number;
  label: string;
}

export interface Axis {
  position: (value: number) => number;
  ticks: Tick[];
}

export interface LegendEntry {
  /** The class that paints it. */
  paint: string;
  label: string;
  detail?: string;
  line?: boolean;
}

export function percent(fraction: number): string {
  return `${Number((clampFraction(fraction) * 100).toFixed(2))}%`;
}

export function canvasX(fraction: number): number {
  return Math.round(clampFraction(fraction) * CANVAS);
}

export function canvasY(fraction: number): number {
  return CANVAS - canvasX(fraction);
}

export function largest(values: readonly (number | null | undefined)[]): number {
  return values.reduce<number>((most, value) => Math.max(most, value ?? 0), 0);
}

/** From zero to a round figure at or above `highest`. */
export function linearAxis(highest: number, { format, base }: Unit): Axis {
  const top = Math.max(1, highest);
  const unit = base ** Math.floor(Math.log(top) / Math.log(base));
  const scale = scaleLinear([0, top / unit], [0, 1]).nice(4);
  const ticks = scale
    .ticks(4)
    .filter((tick) => unit > 1 || Number.isInteger(tick))
    .map((tick) => ({
      at: scale(tick),
      label: roundLabel(tick * unit, format),
    }));
  return { position: (value) => scale(value / unit), ticks };
}

/** Linear up to `knee` and logarithmic beyond, for values that differ by orders of magnitude. */
export function logAxis(highest: number, knee: number, { format, base }: Unit): Axis {
  const position = scaleSymlog([0, highest], [0, 1]).constant(knee);
  const ticks = [{ at: 0, label: '0' }];
  for (let value = 1; value <= highest; value *= base === BYTES.base ? 4 : 10) {
    const at = position(value);
    if (at - ticks[ticks.length - 1].at > LEAST_TICK_GAP)
      ticks.push({ at, label: roundLabel(value, format) });
  }
  return { position, ticks };
}

function roundLabel(value: number, format: Unit['format']): string {
  return value === 0 ? '0' : format(value).replace(/(?:\.0+|(\.\d)0) /, '$1 ');
}

export function Legend({ entries }: { entries: LegendEntry[] }): VNode {
  return (
    <ul class="legend">
      {entries.map(({ paint, label, detail, line }) => (
        <li>
          <svg aria-hidden="true">
            {line ? <path class={`line ${paint}`} d="M0 6h18" /> : <rect class={paint} />}
          </svg>
          {printableLine(label)}
          {detail && <small>{detail}</small>}
        </li>
      ))}
    </ul>
  );
}

export function Figure(props: {
  caption: string;
  legend?: LegendEntry[];
  size?: 'tall';
  children: ComponentChildren;
}): VNode {
  return (
    <figure class={props.size}>
      <figcaption>
        <span>{props.caption}</span>
        {props.legend && <Legend entries={props.legend} />}
      </figcaption>
      {props.children}
    </figure>
  );
}

export function Stretched({ children, clipped }: { children: ComponentChildren; clipped?: boolean }): VNode {
  return (
    <svg
      viewBox={`0 0 ${CANVAS} ${CANVAS}`}
      preserveAspectRatio="none"
      overflow={clipped ? 'hidden' : 'visible'}
    >
      {children}
    </svg>
  );
}

export function Plot(props: { label: string; x: Tick[]; y: Tick[]; children: ComponentChildren }): VNode {
  return (
    <div class="plot">
      <svg role="img" aria-label={props.label}>
        {props.y.map(({ at, label }) => (
          <>
            <line class="grid" x2="100%" y1={percent(1 - at)} y2={percent(1 - at)} />
            <text class="tick end" x="-8" y={percent(1 - at)} dy="4">
              {label}
            </text>
          </>
        ))}
        {props.x.map(({ at, label }) => (
          <text
            class={`tick ${at === 0 ? 'start' : at === 1 ? 'end' : 'middle'}`}
            x={percent(at)}
            y="100%"
            dy="18"
          >
            {label}
          </text>
        ))}
        {props.children}
      </svg>
    </div>
  );
}
