/**
 * Makes a function that counts the bins of one size that hold these items whole, by first fit
 * decreasing. The count can always be reached, and is the least when most items are small.
 * It gives undefined if some item is larger than a bin.
 */
export function createPacker(sizes: Float64Array): (room: number) => number | undefined {
  const items = sizes
    .filter((size) => size > 0)
    .sort()
    .reverse();
  return (room) => (room < (items[0] ?? 0) ? undefined : countBins(items, room));
}

function countBins(items: Float64Array, room: number): number {
  // Each packed item points on towards the next one that is not, so that a search skips it.
  const skip = Int32Array.from({ length: items.length + 1 }, (_, index) => index);
  const unpackedFrom = (start: number): number => {
    let index = start;
    while (skip[index] !== index) index = skip[index] = skip[skip[index]];
    return index;
  };
  let bins = 0;
  for (; unpackedFrom(0) < items.length; bins++) {
    let free = room;
    for (let index = unpackedFrom(0); index < items.length; index = unpackedFrom(firstAtMost(items, free))) {
      free -= items[index];
      skip[index] = index + 1;
    }
  }
  return bins;
}

function firstAtMost(descending: Float64Array, limit: number): number {
  let [low, high] = [0, descending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (descending[middle] <= limit) high = middle;
    else low = middle + 1;
  }
  return low;
}
