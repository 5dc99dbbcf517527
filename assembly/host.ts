// What the kernel asks of the host in the middle of a scan. `KernelListener` in src/kernel/kernel.ts answers.

/** Each takes what a full table holds, and empties it. */
export declare function drainPrefixes(): void;
export declare function drainGroups(): void;
export declare function drainSketch(): void;

/** Throws an error for a `ScopeFault`. */
export declare function refuseScope(fault: i32): void;

/** Takes the rows of the batch that passed the filters, with their slots. */
export declare function takeBatch(rows: u32): void;

export declare function isHidden(codePoint: i32): bool;
