// A Document as one HTML file that needs no network, and whose policy lets nothing run but its own script.
import { createHash } from 'node:crypto';
import type { VNode } from 'preact';
import { renderToString } from 'preact-render-to-string';
import type { Chart, NameLengths } from '../../charts.ts';
import type { Block, Document, Section, Stat } from '../../document.ts';
import { isBar, splitTitle } from '../../document.ts';
import { printableLine } from '../../escape.ts';
import { FULL_NAMES, withNote } from '../../node-names.ts';
import type { NodeNames } from '../../node-names.ts';
import { abridge, DETAILS } from './abridge.ts';
import { BlockView, ChartView } from './blocks.tsx';
import { hasLabelledRows } from './charts/bars.tsx';
import { FIT_STYLE } from './fit.ts';
import { Inline, PagePlaces } from './inline.tsx';
import { activateCommands } from './script/commands.ts';
import { HELPERS } from './script/helpers.ts';
import { activateSlotMap } from './script/slot-map.ts';
import { activateTables } from './script/tables.ts';
import { activateTree } from './script/tree.ts';
import { CHART_STYLE } from './style/charts.ts';
import { PAGE_STYLE } from './style/page.ts';
import { TABLE_STYLE } from './style/tables.ts';
import { themeStyle } from './style/theme.ts';
import { TREE_STYLE } from './style/tree.ts';

const MAX_PAGE_BYTES = 2_000_000;
const LOGO = ['h3', 'main', 'h3', 'main', 'h3', 'alert', 'h3', 'main', 'main'];
const FEWEST_LINKS = 4;

interface PageProps {
  document: Document;
  lengths: NameLengths;
  names: NodeNames;
}

export function toHtml(document: Document, names = FULL_NAMES): string {
  let html = '';
  for (const detail of DETAILS) {
    const page = (
      <Page document={withNote(abridge(document, detail), names)} lengths={detail} names={names} />
    );
    html = `<!doctype html>\n${renderToString(page)}\n`;
    if (Buffer.byteLength(html) < MAX_PAGE_BYTES) break;
  }
  return html;
}

function Page(props: PageProps): VNode {
  const title = printableLine(props.document.title);
  const style = themeStyle() + PAGE_STYLE + TABLE_STYLE + CHART_STYLE + TREE_STYLE + FIT_STYLE;
  const helpers = Object.entries(HELPERS).map(([name, helper]) => `${name}: ${helper.toString()}`);
  const parts = [activateTables, activateCommands, activateSlotMap, activateTree];
  const script = `for (const part of [${parts.join(',\n')}]) part({ ${helpers.join(',\n')} });`;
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
        <Report {...props} />
        <script dangerouslySetInnerHTML={{ __html: script }} />
      </body>
    </html>
  );
}

function withoutBars(block: Block): Block {
  if (block.kind !== 'table') return block;
  const kept = block.columns.map((_, column) => !block.rows.some((row) => isBar(row[column] ?? '')));
  const keep = (_: unknown, column: number): boolean => kept[column];
  return { ...block, columns: block.columns.filter(keep), rows: block.rows.map((row) => row.filter(keep)) };
}

function Header({ title }: Document): VNode {
  return (
    <header>
      <svg viewBox="0 0 11 11" aria-hidden="true">
        {LOGO.map((paint, cell) => (
          <rect class={paint} x={(cell % 3) * 4} y={Math.floor(cell / 3) * 4} width="3" height="3" rx=".6" />
        ))}
      </svg>
      <b>slotscope</b>
      <span>{printableLine(title)}</span>
    </header>
  );
}

/** Sections without a title belong to the verdict. */
function Verdict({ title, verdict, advice, warnings, sections }: Document): VNode {
  const untitled = sections.filter((section) => section.title === '').flatMap(({ blocks }) => blocks);
  return (
    <section id="verdict" class={verdict.tone}>
      <h1>
        <Inline text={verdict.text} />
      </h1>
      {advice.map((text) => (
        <p class="advice">
          <Inline text={text} />
        </p>
      ))}
      {warnings.map((warning) => (
        <p class="notice">
          <Inline text={[{ text: 'Warning: ', strong: true }, warning]} />
        </p>
      ))}
      {untitled.map((block) => (
        <BlockView block={block} label={printableLine(title)} />
      ))}
    </section>
  );
}

function Stats({ stats }: { stats: Stat[] }): VNode {
  return (
    <dl class="stats">
      {stats.map(({ label, note, ...value }) => (
        <div>
          <dt>{label}</dt>
          <dd>
            <Inline text={value} />
            {note && (
              <small>
                {' '}
                <Inline text={note} />
              </small>
            )}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function SectionView({ section, charts }: { section: Section; charts: Chart[] }): VNode {
  const [heading, remark] = splitTitle(printableLine(section.title));
  const replacesBars = charts.some(
    (chart) => chart.kind === 'bars' && chart.replacesTableBars && hasLabelledRows(chart.rows.length),
  );
  const firstTable = section.blocks.find(({ kind }) => kind === 'table');
  const blocks = section.blocks.map((block) =>
    replacesBars && block === firstTable ? withoutBars(block) : block,
  );
  return (
    <section id={section.id}>
      <h2>
        {heading}
        {remark && <small>{remark}</small>}
      </h2>
      {charts.map((chart) => chart.kind !== 'slot-loads' && <ChartView chart={chart} />)}
      {blocks.map((block) => (
        <BlockView block={block} label={heading} />
      ))}
      {charts.map((chart) => chart.kind === 'slot-loads' && <ChartView chart={chart} />)}
    </section>
  );
}

function Report({ document, lengths, names }: PageProps): VNode {
  const sections = document.sections.filter(
    ({ title, blocks, charts }) => title !== '' && (blocks.length > 0 || charts),
  );
  const charts = sections.map((section) => section.charts?.(lengths) ?? []);
  const map = charts.flat().find((chart) => chart.kind === 'slot-map');
  const onMap = map && new Set(map.nodes.map(({ label }) => label));
  return (
    <PagePlaces.Provider value={{ names, onMap }}>
      <Header {...document} />
      <main>
        <Verdict {...document} />
        {document.stats && <Stats stats={document.stats} />}
        {sections.length >= FEWEST_LINKS && (
          <nav aria-label="Sections">
            {sections.map(({ id, title }) => (
              <a href={`#${id}`}>{splitTitle(printableLine(title))[0]}</a>
            ))}
          </nav>
        )}
        {sections.map((section, index) => (
          <SectionView section={section} charts={charts[index]} />
        ))}
      </main>
    </PagePlaces.Provider>
  );
}
