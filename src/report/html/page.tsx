// One file that needs no network, and whose policy lets nothing run but its own script.
import { createHash } from 'node:crypto';
import type { VNode } from 'preact';
import { renderToString } from 'preact-render-to-string';
import type { Document } from '../document.ts';
import { printableLine } from '../escape.ts';
import type { Result } from '../views.ts';
import type { Detail } from './abridge.ts';
import { abridge, DETAILS } from './abridge.ts';
import type { Figures } from './figures.ts';
import { analysisFigures } from './pages/analysis.tsx';
import { capacityFigures } from './pages/capacity.tsx';
import { changeFigures } from './pages/change.tsx';
import { Report } from './report.tsx';
import { activateSlotMap } from './script/slot-map.ts';
import { makeTablesSortable } from './script/tables.ts';
import { CHART_STYLE } from './style/charts.ts';
import { PAGE_STYLE } from './style/page.ts';
import { themeStyle } from './style/theme.ts';

const MAX_PAGE_BYTES = 2_000_000;

function Page({ document, figures }: { document: Document; figures: Figures }): VNode {
  const title = printableLine(document.title);
  const style = themeStyle() + PAGE_STYLE + CHART_STYLE;
  const script = [makeTablesSortable, activateSlotMap].map((part) => `(${part.toString()})();`).join('\n');
  const allow = (source: string): string =>
    `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
  const policy = `default-src 'none'; style-src ${allow(style)}; script-src ${allow(script)}; img-src data:; base-uri 'none'; form-action 'none'`;
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={policy} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · slotscope`}</title>
        <link rel="icon" href="data:," />
        <style dangerouslySetInnerHTML={{ __html: style }} />
      </head>
      <body>
        <Report document={document} figures={figures} />
        <script dangerouslySetInnerHTML={{ __html: script }} />
      </body>
    </html>
  );
}

function figuresOf(result: Result, detail: Detail): Figures {
  switch (result.kind) {
    case 'analysis':
      return analysisFigures(result, detail);
    case 'capacity':
      return capacityFigures(result);
    case 'plan':
    case 'impact':
      return changeFigures(result);
    default:
      return { stats: [], charts: [] };
  }
}

export function toHtml(document: Document, result: Result): string {
  let html = '';
  for (const detail of DETAILS) {
    const figures = figuresOf(result, detail);
    html = `<!doctype html>\n${renderToString(<Page document={abridge(document, detail)} figures={figures} />)}\n`;
    if (Buffer.byteLength(html) < MAX_PAGE_BYTES) break;
  }
  return html;
}
