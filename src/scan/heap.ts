// Once many objects outlive a collection, V8 lets the main thread's garbage grow by over 100 MB. A worker is given
// limits when it starts, but those of the main thread can only be changed by flags, which hold for the whole process.
// So they are set only for many inputs or once a scan has grown the heap, and only until it ends.

const MANY_INPUTS = 50;
const TOLERATED_GROWTH_BYTES = 6 << 20;
const MS_BETWEEN_CHECKS = 10;
const TIGHT = '--semi-space-growth-factor=1 --heap-growing-percent=30';
const DEFAULT = '--semi-space-growth-factor=2 --heap-growing-percent=0';

export function keepHeapSmall(inputs: number): Disposable {
  const limit = inputs > MANY_INPUTS ? 0 : process.memoryUsage().heapTotal + TOLERATED_GROWTH_BYTES;
  const setFlags = (flags: string): void => process.getBuiltinModule('node:v8').setFlagsFromString(flags);
  let isTight = false;
  const check = (): void => {
    if (isTight || process.memoryUsage().heapTotal < limit) return;
    setFlags(TIGHT);
    isTight = true;
  };
  const timer = setInterval(check, MS_BETWEEN_CHECKS).unref();
  check();
  return {
    [Symbol.dispose]() {
      clearInterval(timer);
      if (isTight) setFlags(DEFAULT);
    },
  };
}
