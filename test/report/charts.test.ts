import { expect, it, vi } from 'vitest';
import { BYTES, COUNT } from '../../src/report/charts.ts';
import { linearAxis } from '../../src/report/output/html/charts/plot.tsx';
import { toHtml } from '../../src/report/output/html/page.tsx';
import { toMarkdown } from '../../src/report/output/markdown.ts';
import { toText } from '../../src/report/output/text/layout.ts';
import { documentOf } from './samples.ts';

it("draws a section's charts in the page, and never builds them for text or Markdown", () => {
  const flows = [{ from: 'a', to: 'b', value: 7 }];
  const charts = vi.fn<() => object[]>(() => [
    { kind: 'flows', caption: 'Keys that move', flows, unit: COUNT },
  ]);
  const document = documentOf([], { sections: [{ id: 'flows', title: 'Only a chart', blocks: [], charts }] });
  expect(toText(document, {}) + toMarkdown(document)).not.toContain('Only a chart');
  expect(charts).not.toHaveBeenCalled();
  expect(toHtml(document)).toMatch(/<section id="flows"><h2>Only a chart<.*Keys that move.*a → b: 7/);
});

it.each([
  [1, COUNT, '0, 1'],
  [87, COUNT, '0, 20, 40, 60, 80, 100'],
  [1100, COUNT, '0, 200, 400, 600, 800, 1,000, 1,200'],
  [0.04, { format: String, base: 1000 }, '0, 0.01, 0.02, 0.03, 0.04'],
  [2 ** 30, BYTES, '0, 256 MiB, 512 MiB, 768 MiB, 1 GiB'],
  [1.7 * 2 ** 30, BYTES, '0, 512 MiB, 1 GiB, 1.5 GiB, 2 GiB'],
])('ends an axis for %d at a round figure', (highest, unit, labels) => {
  const { ticks } = linearAxis(highest, unit);
  expect(ticks.map(({ label }) => label).join(', ')).toBe(labels);
  expect(ticks.at(-1).at).toBe(1);
});
