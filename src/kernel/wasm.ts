// How values cross between the host and the WASM module.

/** A place in the kernel's memory. */
export type Address = number;

/** WASM takes a boolean as 1 or 0. */
export type Flag = boolean;

export interface Variable {
  readonly value: number;
}
