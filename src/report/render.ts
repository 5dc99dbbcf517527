// From a command's result to its report. JSON is the result itself. For the other formats, the command's
// files under commands/ turn the result into a Document (document.ts) or, for CSV, a Sheet, and a file
// under output/ lays that out. Commands know nothing of layout, and the layouts nothing of commands.
//
// To give a new command its reports, add its result to `Result` and a case to `contentOf`. The one
// Document, with the charts that its sections list (charts.ts), yields text, Markdown and HTML.
import { extname } from 'node:path';
import type { Analysis } from '../analysis/result.ts';
import type { SlotLookup } from '../analysis/slot-lookup.ts';
import type { Benchmark } from '../bench/result.ts';
import type { Capacity } from '../capacity/result.ts';
import type { Diff } from '../diff/result.ts';
import type { Applied } from '../live/apply/result.ts';
import type { Collection } from '../live/collect/result.ts';
import { InputError } from '../model/errors.ts';
import type { Impact, Plan } from '../plan/result.ts';
import type { Split } from '../split/result.ts';
import type { Document, Labels, Metric, Sheet } from './document.ts';
import type { TrafficReport } from '../traffic/result.ts';
import type { SheetRows } from './commands/analyze/document.ts';
import { analysisDocument, analysisSheet } from './commands/analyze/document.ts';
import { analysisMetrics } from './commands/analyze/metrics.ts';
import { applyDocument, applySheet } from './commands/apply.ts';
import { benchDocument } from './commands/bench.ts';
import { capacityDocument, capacitySheet } from './commands/capacity/document.ts';
import { capacityMetrics } from './commands/capacity/metrics.ts';
import { changeSheet } from './commands/plan/sections.ts';
import { collectDocument } from './commands/collect.ts';
import { diffDocument, diffSheet } from './commands/diff/document.ts';
import { impactDocument, planDocument } from './commands/plan/document.ts';
import { slotDocument, slotSheet } from './commands/slot.ts';
import { splitDocument, splitSheet } from './commands/split.ts';
import { trafficDocument, trafficSheet } from './commands/traffic/document.ts';
import { trafficMetrics } from './commands/traffic/metrics.ts';
import { nodeLabel } from './cells.ts';
import { nodeNamesOf, shortenNames } from './node-names.ts';
import { toJson } from './output/json.ts';
import { toMarkdown } from './output/markdown.ts';
import { toPrometheus } from './output/prometheus.ts';
import type { TextOptions } from './output/text/layout.ts';
import { toText } from './output/text/layout.ts';

/** Anything that a command yields. */
export type Result =
  | Analysis
  | Diff
  | TrafficReport
  | Capacity
  | Plan
  | Impact
  | SlotLookup
  | Collection
  | Applied
  | Split
  | Benchmark;

export const FORMATS = ['text', 'json', 'csv', 'markdown', 'html', 'prometheus'] as const;
export type Format = (typeof FORMATS)[number];

export interface RenderOptions extends TextOptions {
  /** `text` by default. */
  format?: Format;
  /** Added to every Prometheus metric. */
  labels?: Labels;
  /** The rows of an analysis as CSV. By default, slots if it has their details or no primaries, else nodes. */
  per?: SheetRows;
}

const EXTENSIONS: Record<string, Format | undefined> = {
  '.txt': 'text',
  '.json': 'json',
  '.csv': 'csv',
  '.md': 'markdown',
  '.markdown': 'markdown',
  '.html': 'html',
  '.htm': 'html',
  '.prom': 'prometheus',
};

/** The format that a file's extension stands for, if any. */
export function formatOfPath(path: string): Format | undefined {
  return EXTENSIONS[extname(path).toLowerCase()];
}

function contentOf(
  result: Result,
  { per }: RenderOptions,
): { document: () => Document; sheet?: () => Sheet; metrics?: () => Metric[] } {
  switch (result.kind) {
    case 'analysis':
      return {
        document: () => analysisDocument(result),
        sheet: () => analysisSheet(result, per),
        metrics: () => analysisMetrics(result),
      };
    case 'diff':
      return { document: () => diffDocument(result), sheet: () => diffSheet(result) };
    case 'traffic':
      return {
        document: () => trafficDocument(result),
        sheet: () => trafficSheet(result, per),
        metrics: () => trafficMetrics(result),
      };
    case 'capacity':
      return {
        document: () => capacityDocument(result),
        sheet: () => capacitySheet(result),
        metrics: () => capacityMetrics(result),
      };
    case 'plan':
      return { document: () => planDocument(result), sheet: () => changeSheet(result) };
    case 'impact':
      return { document: () => impactDocument(result), sheet: () => changeSheet(result) };
    case 'slot':
      return { document: () => slotDocument(result), sheet: () => slotSheet(result) };
    case 'collect':
      return { document: () => collectDocument(result) };
    case 'apply':
      return { document: () => applyDocument(result), sheet: () => applySheet(result) };
    case 'split':
      return { document: () => splitDocument(result), sheet: () => splitSheet(result) };
    case 'bench':
      return { document: () => benchDocument(result) };
  }
}

/** The nodes that a report is about. `slot` has none, since a node's address is its answer. */
function nodesOf(result: Result): { id: string; address: string }[] {
  if (result.kind === 'collect') return result.shards;
  if (result.kind === 'apply') return result.moves.flatMap(({ from, to }) => [from, to]);
  return 'nodes' in result ? result.nodes : [];
}

/** Writes a result as a report. Equal results give equal text. */
export async function render(result: Result, options: RenderOptions = {}): Promise<string> {
  const { format = 'text' } = options;
  if (format === 'json') return toJson(result);
  const { document, sheet, metrics } = contentOf(result, options);
  const names = nodeNamesOf(nodesOf(result).map(nodeLabel));
  if (format === 'text') return toText(shortenNames(document(), names), options);
  if (format === 'markdown') return toMarkdown(shortenNames(document(), names));
  if (format === 'prometheus' && metrics) return toPrometheus(metrics(), options.labels);
  // These two load libraries that the other formats should not wait for.
  if (format === 'html') return (await import('./output/html/page.tsx')).toHtml(document(), names);
  if (format === 'csv' && sheet) return (await import('./output/csv.ts')).toCsv(sheet());
  throw new InputError(
    'no-such-format',
    `This ${result.kind} report has no ${format} form. Use text, markdown or json.`,
  );
}
