/** Splits items, in order, into groups within both limits. An item larger than `maxSize` is alone in its group. */
export function groupBySize<Item>(
  items: readonly Item[],
  sizeOf: (item: Item, index: number) => number,
  maxSize: number,
  maxItems: number,
): Item[][] {
  const groups: Item[][] = [];
  let filled = 0;
  items.forEach((item, index) => {
    const [group, size] = [groups.at(-1), sizeOf(item, index)];
    if (group && group.length < maxItems && filled + size <= maxSize) {
      group.push(item);
      filled += size;
    } else {
      groups.push([item]);
      filled = size;
    }
  });
  return groups;
}
