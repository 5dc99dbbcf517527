// Fits a curve to a few measurements over time.
//
// The curve is a straight line unless compounding fits clearly better. One interval that is unlike all the
// others, such as a bulk load, is taken for a step: it counts towards today's size, but not towards the rate.
import { DAYS_IN_MONTH } from '../model/quantities.ts';

export const GROWTH_MODELS = ['linear', 'compound'] as const;
export type GrowthModel = (typeof GROWTH_MODELS)[number];

/** Measurements, oldest first. The last is the present, on day 0. */
export interface Series {
  days: readonly number[];
  values: readonly number[];
}

export interface Shape {
  model: GrowthModel;
  /** The interval that holds a step: 0 is the one between the first two measurements. */
  step?: number;
}

/** `rate` is the gain in a day: of the value if linear, and of its logarithm if compound. */
export interface Curve {
  model: GrowthModel;
  rate: number;
}

interface Interval {
  days: number;
  gain: number;
  /** Weighting the intervals' rates by this gives the least-squares slope. */
  weight: number;
}

/** The highest growth in a month, 1,000%. Beyond it, a forecast soon overflows. */
export const MAX_GROWTH = 10;
/** Three points lie near some exponential curve by chance too often. */
const POINTS_TO_TELL_MODELS_APART = 4;
/** How many times better the other model must fit. A part of the cluster is noisier than the whole. */
const CLEARLY_BETTER = { fewPoints: 4, whole: 2.5, part: 5 };
/** A step is at least this share of the size, and this many times the scatter of the other intervals. */
const STEP = { share: 0.03, scatter: 4 };
/** Student's t for a range that holds 9 times in 10, by degrees of freedom from 1. */
const T_90 = [6.31, 2.92, 2.35, 2.13, 2.02, 1.94, 1.89, 1.86, 1.83, 1.81];

export function compounding(monthly: number): Curve {
  return { model: 'compound', rate: Math.log1p(monthly) / DAYS_IN_MONTH };
}

/** What `now` becomes by that day. */
export function project(now: number, { model, rate }: Curve, day: number): number {
  if (model === 'linear') return Math.max(0, now + rate * day);
  return now && Math.min(Number.MAX_VALUE / 2 ** 64, now * Math.exp(rate * day));
}

/** `whole` is the shape of the total that this series is a part of. It stands unless the part clearly differs. */
export function chooseShape(series: Series, forced?: GrowthModel, whole?: Shape): Shape {
  const shapeFor = (model: GrowthModel): Shape => ({ model, step: findStep(series, model) ?? whole?.step });
  if (!series.values.every((value) => value > 0)) return shapeFor('linear');
  const usual = shapeFor(forced ?? whole?.model ?? 'linear');
  const other = shapeFor(usual.model === 'linear' ? 'compound' : 'linear');
  const points = series.days.length - (other.step === undefined ? 0 : 1);
  if (forced || points < POINTS_TO_TELL_MODELS_APART) return usual;
  const { fewPoints, whole: forWhole, part } = CLEARLY_BETTER;
  const margin = whole ? part : points === POINTS_TO_TELL_MODELS_APART ? fewPoints : forWhole;
  // Sizes are whole numbers, so a misfit below 1 tells nothing.
  const isClear = margin * Math.max(1, misfit(series, other)) < misfit(series, usual);
  return isClear ? other : usual;
}

export function fitCurve(series: Series, { model, step }: Shape): Curve {
  if (model === 'compound' && !series.values.every((value) => value > 0)) {
    return fitCurve(series, { model: 'linear', step });
  }
  const rate = slope(intervalsOf(series, model).filter((_, index) => index !== step));
  return { model, rate: model === 'linear' ? rate : Math.min(rate, compounding(MAX_GROWTH).rate) };
}

/** The other curves that the measurements allow. A forecast's range is the least and the most of them. */
export function otherCurves(series: Series, shape: Shape, isForced: boolean): Curve[] {
  const curves = likelyBounds(series, shape);
  // A line is chosen unless compounding is clear, which is not to say that compounding is ruled out.
  const compound: Shape = { ...shape, model: 'compound' };
  if (!isForced && series.values.every((value) => value > 0)) {
    const points = series.days.length - (shape.step === undefined ? 0 : 1);
    if (points < POINTS_TO_TELL_MODELS_APART) curves.push(fitCurve(series, compound));
    else if (misfit(series, compound) < misfit(series, shape)) curves.push(...likelyBounds(series, compound));
  }
  // A step at the very end may yet turn out to be the start of a trend.
  if (shape.step === series.days.length - 2) curves.push(fitCurve(series, { model: shape.model }));
  return curves;
}

/** The slowest and the fastest curve of this shape, judged by how much the intervals differ. */
function likelyBounds(series: Series, shape: Shape): Curve[] {
  const { model, rate } = fitCurve(series, shape);
  const steady = intervalsOf(series, model).filter((_, index) => index !== shape.step);
  if (steady.length < 2) return [];
  const variance = sum(steady, ({ days, gain }) => (gain - rate * days) ** 2 / days) / (steady.length - 1);
  const t = T_90[Math.min(steady.length - 2, T_90.length - 1)];
  const error = t * Math.sqrt(variance / sum(steady, ({ days }) => days));
  return [rate - error, rate + error].map((bound) => ({ model, rate: bound }));
}

/** What the step added beyond the trend. */
export function stepSize(series: Series, shape: Required<Shape>): number {
  const { days, values } = series;
  const [start, end] = [shape.step, shape.step + 1];
  return values[end] - project(values[start], fitCurve(series, shape), days[end] - days[start]);
}

function intervalsOf({ days, values }: Series, model: GrowthModel): Interval[] {
  const scaled = model === 'linear' ? values : values.map(Math.log);
  const middle = sum(days, (day) => day) / days.length;
  let before = 0;
  return days.slice(1).map((day, index) => {
    before += middle - days[index];
    const length = day - days[index];
    return { days: length, gain: scaled[index + 1] - scaled[index], weight: length * before };
  });
}

function slope(intervals: readonly Interval[]): number {
  return (
    sum(intervals, ({ days, gain, weight }) => (weight * gain) / days) /
    sum(intervals, ({ weight }) => weight)
  );
}

function findStep(series: Series, model: GrowthModel): number | undefined {
  const intervals = intervalsOf(series, model);
  const step = intervals.findIndex(({ days, gain }, index) => {
    const others = intervals.toSpliced(index, 1);
    const otherDays = sum(others, (other) => other.days);
    // The others must cover enough time to show what is usual.
    if (otherDays < days * (others.length > 1 ? 1 : 3)) return false;
    const rate = slope(others);
    const scatter = Math.max(...others.map((other) => Math.abs(other.gain - rate * other.days)));
    const least = Math.max(
      STEP.share * (model === 'linear' ? series.values[index + 1] : 1),
      STEP.scatter * scatter * Math.max(1, (days * others.length) / otherDays),
      Math.abs(rate * days),
    );
    return Math.abs(gain - rate * days) > least;
  });
  return step < 0 ? undefined : step;
}

/** The root mean square of the measurements' distances from the curve. */
function misfit(series: Series, shape: Shape): number {
  const { model, rate } = fitCurve(series, shape);
  const drifts = [0];
  intervalsOf(series, model).forEach(({ days, gain }, index) =>
    drifts.push(drifts[index] + (index === shape.step ? 0 : gain - rate * days)),
  );
  const mean = (values: number[]): number => sum(values, (value) => value) / values.length;
  const offset = mean(drifts);
  const scale = (index: number): number => (model === 'linear' ? 1 : series.values[index]);
  return Math.sqrt(mean(drifts.map((drift, index) => ((drift - offset) * scale(index)) ** 2)));
}

function sum<Item>(items: readonly Item[], figure: (item: Item) => number): number {
  return items.reduce((total, item) => total + figure(item), 0);
}
