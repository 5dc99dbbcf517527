// What charts share. Positions are percentages, so a chart fills any width while its text keeps its size.
import { deflateSync } from 'node:zlib';
import type { ComponentChildren, VNode } from 'preact';
import type { LegendEntry, Unit } from '../../../charts.ts';
import { BYTES } from '../../../charts.ts';
import { clampFraction } from '../../../document.ts';
import { shownAt, textWidth } from '../fit.ts';
import { Inline } from '../inline.tsx';

/** The side of the square that paths are drawn in, before it is stretched over the plot. */
export const CANVAS = 10_000;

/** How many colours the style sheet has for nodes, as the classes `o0`, `o1` and so on. */
export const OWNER_COLOURS = 7;

/** As a part of the plot's height. */
const LEAST_TICK_GAP = 0.085;
const AXIS_STEPS = 4;
const ANCHORS = ['start', 'middle', 'end'];

export interface Tick {
  /** From 0 to 1, rightwards or upwards. */
  at: number;
  label: string;
  /** The label that stays longest as a plot narrows. By default it is the first. */
  isOrigin?: boolean;
}

export interface Axis {
  position: (value: number) => number;
  ticks: Tick[];
}

export function percent(fraction: number): string {
  return `${Number((clampFraction(fraction) * 100).toFixed(2))}%`;
}

/** Data for the page's script. Compressed to keep the page small; in base64, no name can be taken for markup either. */
export function pack(data: object): string {
  return deflateSync(JSON.stringify(data)).toString('base64');
}

export function canvasX(fraction: number): number {
  return Math.round(clampFraction(fraction) * CANVAS);
}

export function canvasY(fraction: number): number {
  return CANVAS - canvasX(fraction);
}

/** The step of 1, 2 or 5 times a power of ten that comes nearest to cutting `end` into `count` parts. */
function roundStep(end: number, count: number): number {
  const power = 10 ** Math.floor(Math.log10(end / count));
  const ratio = end / count / power;
  return power * (ratio >= Math.sqrt(50) ? 10 : ratio >= Math.sqrt(10) ? 5 : ratio >= Math.SQRT2 ? 2 : 1);
}

/** Drops the error of binary fractions, so that three steps of 0.2 make 0.6. */
function exact(value: number): number {
  return Number(value.toPrecision(15));
}

/** About `count` round figures from zero up to `end`. */
export function roundTicks(end: number, count: number): number[] {
  if (end === 0) return [0];
  const step = roundStep(end, count);
  return Array.from({ length: Math.floor(exact(end / step)) + 1 }, (_, index) => exact(index * step));
}

/** From zero to a round figure at or above `highest`. */
export function linearAxis(highest: number, { format, base }: Unit): Axis {
  const top = highest || 1;
  if (base === BYTES.base) return binaryAxis(top, format);
  const roundUp = (end: number): number => {
    const step = roundStep(end, AXIS_STEPS);
    const rounded = exact(Math.ceil(exact(end / step)) * step);
    // The longer axis may call for a longer step.
    return rounded === end ? end : roundUp(rounded);
  };
  const end = roundUp(top);
  const ticks = roundTicks(end, AXIS_STEPS)
    .filter((tick) => top < 1 || Number.isInteger(tick))
    .map((tick) => ({ at: tick / end, label: roundLabel(tick, format) }));
  return { position: (value) => value / end, ticks };
}

/** Only a power of two is a round step in every unit of bytes: 256 MiB, 512 MiB, 768 MiB, 1 GiB. */
function binaryAxis(top: number, format: Unit['format']): Axis {
  const step = Math.max(1, 2 ** Math.ceil(Math.log2(top / (AXIS_STEPS + 2))));
  const steps = Math.ceil(top / step);
  const ticks = Array.from({ length: steps + 1 }, (_, at) => ({
    at: at / steps,
    label: roundLabel(at * step, format),
  }));
  return { position: (value) => value / (steps * step), ticks };
}

/** Linear up to `knee` and logarithmic beyond, for values that differ by orders of magnitude. */
export function logAxis(highest: number, knee: number, { format, base }: Unit): Axis {
  const position = (value: number): number => Math.log1p(value / knee) / Math.log1p(highest / knee);
  const ticks = [{ at: 0, label: '0' }];
  const [first, factor] =
    base === BYTES.base ? [1, 4] : [Math.min(1, 10 ** Math.floor(Math.log10(knee))), 10];
  for (let value = first; value <= highest; value = exact(value * factor)) {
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
          <span>
            <Inline text={label} />
          </span>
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

/** The part of a label on the horizontal axis that lies to the left of its place. */
function leftPart({ at }: Tick): number {
  return at === 0 || at === 1 ? at : 0.5;
}

/**
 * The width, in characters, from which a label on the horizontal axis is clear of the edge and of those that matter
 * more. As the plot narrows, every second label goes, and then every second of the rest, counted from the origin.
 */
function widthToShow(ticks: Tick[], index: number): number {
  const origin = Math.max(
    0,
    ticks.findIndex(({ isOrigin }) => isOrigin),
  );
  const rank = (at: number): number =>
    at === origin ? Infinity : at === 0 ? ticks.length : (at - origin) & (origin - at);
  const tick = ticks[index];
  const clearances = ticks
    .filter((_, at) => at !== index && rank(at) >= rank(index))
    .map((other) => {
      const [left, right] = other.at < tick.at ? [other, tick] : [tick, other];
      const taken = textWidth(left.label) * (1 - leftPart(left)) + textWidth(right.label) * leftPart(right);
      return (taken + 1) / (right.at - left.at);
    });
  return Math.max(...clearances, leftPart(tick) === 0.5 ? textWidth(tick.label) / 2 / (1 - tick.at) : 0);
}

export function Plot(props: { label: string; x: Tick[]; y: Tick[]; children: ComponentChildren }): VNode {
  return (
    // The style sheet sets the margin's text invisibly, which makes room for the widest of its lines.
    <div class="plot" data-margin={props.y.map(({ label }) => label).join('\n')}>
      <div class="sized">
        <svg role="img" aria-label={props.label}>
          {props.y.map(({ at, label }) => (
            <>
              <line class="grid" x2="100%" y1={percent(1 - at)} y2={percent(1 - at)} />
              <text class="tick end" x="-8" y={percent(1 - at)} dy="4">
                {label}
              </text>
            </>
          ))}
          {props.x.map((tick, index) => (
            <text
              class={`tick ${ANCHORS[2 * leftPart(tick)]} ${shownAt(widthToShow(props.x, index))}`}
              x={percent(tick.at)}
              y="100%"
              dy="19"
            >
              {tick.label}
            </text>
          ))}
          {props.children}
        </svg>
      </div>
    </div>
  );
}
