/** Two ways through the same bytes, on one thread. Their histograms were equal, or there is no result. */
export interface Comparison {
  keys: number;
  inputBytes: number;
  wasmKeysPerSecond: number;
  tsKeysPerSecond: number;
}

export interface Benchmark {
  kind: 'bench';
  /** `name` is null for generated keys. */
  input: { name: string | null; format: string; keys: number };
  /** False where csv-parse cannot read the input, so that the two comparisons ran on generated keys. */
  comparedOnInput: boolean;
  /** From a key list in memory to the slot histogram. */
  kernel: Comparison;
  /** From the text of the dump: all that `analyze` counts, against the histograms alone with csv-parse. */
  endToEnd: Comparison;
  /** The whole input, from disk. */
  scaling: { threads: number; seconds: number; keysPerSecond: number }[];
}
