// What the kernel asks of the host in the middle of a scan. `KernelListener` in src/kernel/kernel.ts answers.

/** Each takes what a full table holds, and empties it. */
export declare function drainPrefixes(): void;
export declare function drainGroups(): void;
export declare function drainSketch(): void;

/** Throws an error for a `ScopeFault`. */
export declare function refuseScope(fault: i32): void;

/** Takes the rows of the batch that passed the filters, with their slots. */
export declare function takeBatch(rows: u32): void;
/** Takes a record of a snapshot that is no key, by its offsets. */
export declare function takeRecord(opcode: u32, start: f64, end: f64): void;

export declare function isHidden(codePoint: i32): bool;
