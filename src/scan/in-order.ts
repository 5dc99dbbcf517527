/** Starts work on up to `ahead` items at once, and yields the results in the items' order. */
export async function* inOrder<Item, Result>(
  items: readonly Item[],
  ahead: number,
  start: (item: Item, index: number) => Promise<Result>,
): AsyncGenerator<[result: Result, index: number]> {
  const running: Promise<Result>[] = [];
  for (let index = 0, started = 0; index < items.length; index++) {
    for (; started < Math.min(index + ahead, items.length); started++) {
      const work = start(items[started], started);
      // A failure is thrown when its turn comes, so that the first in the input is the one reported.
      work.catch(() => {});
      running.push(work);
    }
    yield [await running.shift()!, index];
  }
}
