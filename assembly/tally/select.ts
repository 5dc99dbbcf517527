/** The value that would be at `rank` if the doubles were sorted from largest to smallest. Reorders them. */
export function nthLargest(values: usize, count: i32, rank: i32): f64 {
  let low = 0;
  let high = count - 1;
  while (low < high) {
    const pivot = load<f64>(values + (((low + high) >> 1) << 3));
    let left = low;
    let right = high;
    while (left <= right) {
      while (load<f64>(values + (left << 3)) > pivot) left++;
      while (load<f64>(values + (right << 3)) < pivot) right--;
      if (left > right) break;
      const swapped = load<f64>(values + (left << 3));
      store<f64>(values + (left++ << 3), load<f64>(values + (right << 3)));
      store<f64>(values + (right-- << 3), swapped);
    }
    if (rank <= right) high = right;
    else if (rank >= left) low = left;
    else break;
  }
  return load<f64>(values + (rank << 3));
}
