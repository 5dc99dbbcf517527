/** A property test runs this many times: quickly by default, and at length with FUZZ_SCALE=100, say. */
export const rounds = (usual) => usual * Number(process.env.FUZZ_SCALE ?? 1);
