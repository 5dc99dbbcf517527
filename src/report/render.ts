import { extname } from 'node:path';
import { InputError } from '../model/errors.ts';
import type { TextOptions } from './text/layout.ts';
import type { Result } from './views.ts';
import { viewsOf } from './views.ts';

export const FORMATS = ['text', 'json', 'csv', 'markdown', 'html'] as const;
export type Format = (typeof FORMATS)[number];

export interface RenderOptions extends TextOptions {
  /** `text` by default. */
  format?: Format;
}

const EXTENSIONS: Record<string, Format | undefined> = {
  '.txt': 'text',
  '.json': 'json',
  '.csv': 'csv',
  '.md': 'markdown',
  '.markdown': 'markdown',
  '.html': 'html',
  '.htm': 'html',
};

/** The format that a file's extension stands for, if any. */
export function formatOfPath(path: string): Format | undefined {
  return EXTENSIONS[extname(path).toLowerCase()];
}

/** Writes a result as a report. Equal results give equal text. */
export async function render(result: Result, options: RenderOptions = {}): Promise<string> {
  const { format = 'text' } = options;
  if (format === 'json') return (await import('./json.ts')).toJson(result);
  const { document, sheet } = await viewsOf(result);
  if (format === 'text' && document) return (await import('./text/layout.ts')).toText(document(), options);
  if (format === 'markdown' && document) return (await import('./markdown.ts')).toMarkdown(document());
  if (format === 'html' && document) return (await import('./html/page.tsx')).toHtml(document(), result);
  if (format === 'csv' && sheet) return (await import('./csv.ts')).toCsv(sheet());
  throw new InputError(
    'no-such-format',
    `This ${result.kind} report has no ${format} form. Use text, markdown or json.`,
  );
}
