import { InputError } from '../model/errors.ts';
import { parseSize } from '../model/quantities.ts';

/** Work done in one second, slowest first. */
export type RateRange = [slow: number, fast: number];

/** A migration takes the time of its slots plus that of its keys plus that of its bytes. */
export interface Rates {
  slotsPerSecond: RateRange;
  keysPerSecond: RateRange;
  /** Serialized bytes where the input has them, else bytes in memory. */
  bytesPerSecond: RateRange;
}

export interface MigrationRates {
  legacy: Rates;
  atomic: Rates;
}

const DEFAULT_RATES: MigrationRates = {
  legacy: { slotsPerSecond: [500, 6_600], keysPerSecond: [13_000, 74_000], bytesPerSecond: [12e6, 92e6] },
  atomic: {
    slotsPerSecond: [3_000, 12_000],
    keysPerSecond: [80_000, 340_000],
    bytesPerSecond: [90e6, 250e6],
  },
};

/** Elements of one collection that MIGRATE dumps and restores in a second, while the source waits. */
export const STALL_ELEMENTS_PER_SECOND: RateRange = [550_000, 1_150_000];

export type RateOverrides = { [Method in keyof MigrationRates]?: Partial<Rates> };

/** Reads texts such as `legacy.keys=30000` and `atomic.bytes=100mb-400mb`. */
export function parseRates(texts: readonly string[]): RateOverrides {
  const overrides: RateOverrides = {};
  for (const text of texts) {
    const match = /^(legacy|atomic)\.(slots|keys|bytes)=([^-]+)(?:-([^-]+))?$/.exec(text);
    if (!match) {
      const remedy = 'Write it like legacy.slots=200, legacy.keys=20k-80k or atomic.bytes=300mb.';
      throw new InputError('bad-rate', `"${text}" is not a rate. ${remedy}`);
    }
    const [, method, unit, slow, fast = slow] = match;
    const read = (rate: string): number => (/^\d*\.\d+$/.test(rate) ? Number(rate) : parseSize(rate));
    Object.assign((overrides[method as keyof MigrationRates] ??= {}), {
      [`${unit}PerSecond`]: [read(slow), read(fast)],
    });
  }
  return overrides;
}

export function resolveRates({ legacy, atomic }: RateOverrides = {}): MigrationRates {
  const rates = {
    legacy: { ...DEFAULT_RATES.legacy, ...legacy },
    atomic: { ...DEFAULT_RATES.atomic, ...atomic },
  };
  const ranges: RateRange[] = [...Object.values(rates.legacy), ...Object.values(rates.atomic)];
  if (ranges.every(([slow, fast]) => slow > 0 && slow <= fast)) return rates;
  throw new InputError(
    'bad-rate',
    'A migration rate must be above 0, and a range must give the slower rate first.',
  );
}
