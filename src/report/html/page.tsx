// One file that needs no network, and whose policy lets nothing run but its own script.
import { createHash } from 'node:crypto';
import type { VNode } from 'preact';
import { renderToString } from 'preact-render-to-string';
import type { Block, Document, Section } from '../document.js';
import { printableLine } from '../escape.js';
import { isBar } from '../spans.js';
import type { Result } from '../views.js';
import type { Detail } from './abridge.js';
import { abridge, DETAILS } from './abridge.js';
import { BlockView, Inline } from './blocks.js';
import type { Chart, Figures, Stat } from './figures.js';
import { analysisFigures } from './pages/analysis.js';
import { capacityFigures } from './pages/capacity.js';
import { changeFigures } from './pages/change.js';
import { activateSlotMap } from './script/slot-map.js';
import { makeTablesSortable } from './script/tables.js';
import { CHART_STYLE } from './style/charts.js';
import { PAGE_STYLE } from './style/page.js';
import { themeStyle } from './style/theme.js';

const MAX_PAGE_BYTES = 2_000_000;
const LOGO = ['h3', 'main', 'h3', 'main', 'h3', 'alert', 'h3', 'main', 'main'];

type PageSection = Section & { views: VNode[] };

function withoutBars(block: Block): Block {
  if (block.kind !== 'table') return block;
  const keep = (_: unknown, column: number): boolean => !block.rows.some((row) => isBar(row[column] ?? ''));
  return { ...block, columns: block.columns.filter(keep), rows: block.rows.map((row) => row.filter(keep)) };
}

function withCharts(section: Section, charts: Chart[]): PageSection {
  const own = charts.filter((chart) => chart.section === section.id);
  const table =
    own.some((chart) => chart.replacesBars) && section.blocks.find(({ kind }) => kind === 'table');
  const blocks = section.blocks.map((block) => (block === table ? withoutBars(block) : block));
  return { ...section, title: printableLine(section.title), blocks, views: own.map(({ view }) => view) };
}

function arrange({ sections }: Document, { charts, slotMap }: Figures): PageSection[] {
  const arranged = sections.filter(({ blocks }) => blocks.length > 0).map((each) => withCharts(each, charts));
  if (!slotMap) return arranged;
  const place = arranged.findLastIndex(({ id }) => id === 'nodes' || id === 'causes') + 1;
  return arranged.toSpliced(place, 0, { id: 'all-slots', title: 'Slot map', blocks: [], views: [slotMap] });
}

function Masthead({ title }: { title: string }): VNode {
  return (
    <header>
      <svg viewBox="0 0 11 11" aria-hidden="true">
        {LOGO.map((paint, cell) => (
          <rect class={paint} x={(cell % 3) * 4} y={Math.floor(cell / 3) * 4} width="3" height="3" rx=".6" />
        ))}
      </svg>
      <b>slotscope</b>
      <span>{title}</span>
    </header>
  );
}

function Verdict({ verdict, advice, warnings }: Document): VNode {
  return (
    <section id="verdict" class={verdict.tone}>
      <h1>
        <Inline text={verdict.text} />
      </h1>
      {advice.map((text) => (
        <p>
          <Inline text={text} />
        </p>
      ))}
      {warnings.map((warning) => (
        <p class="notice">
          <Inline text={[{ text: 'Warning: ', strong: true }, warning]} />
        </p>
      ))}
    </section>
  );
}

function Stats({ stats }: { stats: Stat[] }): VNode {
  return (
    <dl class="stats">
      {stats.map(({ label, ...value }) => (
        <div>
          <dt>{label}</dt>
          <dd>
            <Inline text={value} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Report({ document, figures }: { document: Document; figures: Figures }): VNode {
  const sections = arrange(document, figures);
  return (
    <main>
      <Verdict {...document} />
      {figures.stats.length > 0 && <Stats stats={figures.stats} />}
      {sections.length > 3 && (
        <nav aria-label="Sections">
          {sections.map(({ id, title }) => title && <a href={`#${id}`}>{title}</a>)}
        </nav>
      )}
      {sections.map(({ id, title, views, blocks }) => (
        <section id={id}>
          {title && <h2>{title}</h2>}
          {views}
          {blocks.map((block) => (
            <BlockView block={block} label={title} />
          ))}
        </section>
      ))}
    </main>
  );
}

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
        <Masthead title={title} />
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
