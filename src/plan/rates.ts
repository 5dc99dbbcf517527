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

export const DEFAULT_RATES: MigrationRates = {
  legacy: { slotsPerSecond: [20, 500], keysPerSecond: [25_000, 130_000], bytesPerSecond: [50e6, 125e6] },
  atomic: {
    slotsPerSecond: [2_000, 20_000],
    keysPerSecond: [200_000, 830_000],
    bytesPerSecond: [100e6, 625e6],
  },
};

/** Elements of one collection that MIGRATE dumps and restores in a second, while the source waits. */
export const STALL_ELEMENTS_PER_SECOND: RateRange = [550_000, 1_150_000];
