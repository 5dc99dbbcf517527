import { InputError } from '../model/errors.ts';
import type { Outlook } from './forecast.ts';
import type { GrowthOptions } from './growth.ts';
import { MAX_GROWTH } from './growth.ts';
import { LEAST_DAYS } from './interval.ts';
import type { Maxmemory } from './limits.ts';
import type { MemoryOptions } from './memory-model.ts';

export interface CapacityOptions extends MemoryOptions, GrowthOptions {
  /** By default, what `collect` recorded. */
  maxmemory?: Maxmemory;
  /** The share of `maxmemory` to keep free; 0.25 by default. */
  headroom?: number;
  /** Compound growth in a month, 0.05 for 5%. It takes the place of growth measured with `since`. */
  growth?: number;
  /** The horizon; 12 by default. */
  months?: number;
  /** Values of `maxmemory` to compare, in bytes; by default, powers of two that suit the data. */
  nodeSizes?: readonly number[];
  /** Replicas for each primary in the sizing table; by default, as most primaries have now. */
  replicas?: number;
}

const MAX_MONTHS = 120;

/** Refuses options that make no sense, and fills in the defaults. */
export function checkCapacityOptions(options: CapacityOptions): Outlook {
  const { headroom = 0.25, months = 12, growth = 0, replicas = 0, nodeSizes = [], intervalDays } = options;
  const rules: [holds: boolean, message: string][] = [
    [
      headroom >= 0 && headroom < 1,
      '--headroom is the share of maxmemory to keep free. Give less than 100%.',
    ],
    [
      Number.isInteger(months) && months >= 0 && months <= MAX_MONTHS,
      `--months must be a whole number up to ${MAX_MONTHS}.`,
    ],
    [growth > -1 && growth <= MAX_GROWTH, `--growth must be at most ${MAX_GROWTH * 100}% a month.`],
    [Number.isInteger(replicas) && replicas >= 0, '--replicas must be a whole number.'],
    [nodeSizes.every((size) => size > 0), '--node-sizes must all be above 0.'],
    [intervalDays === undefined || intervalDays >= LEAST_DAYS, '--interval must be an hour or more.'],
  ];
  const broken = rules.find(([holds]) => !holds);
  if (broken) throw new InputError('bad-option', broken[1]);
  return { headroom, months };
}
