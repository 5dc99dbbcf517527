// The body of a page: a Document, with the figures of its result set into it.
import type { VNode } from 'preact';
import type { Block, Document, Section } from '../document.ts';
import { printableLine } from '../escape.ts';
import { isBar, splitTitle } from '../spans.ts';
import { BlockView, Inline } from './blocks.tsx';
import type { Chart, Figures, Stat } from './figures.ts';

const LOGO = ['h3', 'main', 'h3', 'main', 'h3', 'alert', 'h3', 'main', 'main'];
const FEWEST_LINKS = 4;
/** The sections that explain the verdict, and so come before the map of slots. */
const BEFORE_MAP = ['nodes', 'causes', 'moves', 'comparison', 'blocking-keys'];

type PageSection = Section & { charts: Chart[] };

function withoutBars(block: Block): Block {
  if (block.kind !== 'table') return block;
  const kept = block.columns.map((_, column) => !block.rows.some((row) => isBar(row[column] ?? '')));
  const keep = (_: unknown, column: number): boolean => kept[column];
  return { ...block, columns: block.columns.filter(keep), rows: block.rows.map((row) => row.filter(keep)) };
}

function withCharts(section: Section, all: Chart[]): PageSection {
  const charts = all.filter((chart) => chart.section === section.id);
  const table =
    charts.some((chart) => chart.replacesBars) && section.blocks.find(({ kind }) => kind === 'table');
  const blocks = section.blocks.map((block) => (block === table ? withoutBars(block) : block));
  return { ...section, title: printableLine(section.title), blocks, charts };
}

function arrange({ sections }: Document, { charts, slotMap }: Figures): PageSection[] {
  const arranged = sections
    .filter(({ title, blocks }) => title !== '' && blocks.length > 0)
    .map((section) => withCharts(section, charts));
  if (!slotMap) return arranged;
  const map = withCharts({ id: 'all-slots', title: 'Slot map', blocks: [] }, [
    { section: 'all-slots', view: slotMap },
  ]);
  return arranged.toSpliced(arranged.findLastIndex(({ id }) => BEFORE_MAP.includes(id)) + 1, 0, map);
}

function Masthead({ title }: Document): VNode {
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
            {note && <small> {note}</small>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function SectionView({ id, title, charts, blocks }: PageSection): VNode {
  const [heading, remark] = splitTitle(title);
  return (
    <section id={id}>
      <h2>
        {heading}
        {remark && <small>{remark}</small>}
      </h2>
      {charts.map(({ view, last }) => !last && view)}
      {blocks.map((block) => (
        <BlockView block={block} label={heading} />
      ))}
      {charts.map(({ view, last }) => last && view)}
    </section>
  );
}

export function Report({ document, figures }: { document: Document; figures: Figures }): VNode {
  const sections = arrange(document, figures);
  return (
    <>
      <Masthead {...document} />
      <main>
        <Verdict {...document} />
        {figures.stats.length > 0 && <Stats stats={figures.stats} />}
        {sections.length >= FEWEST_LINKS && (
          <nav aria-label="Sections">
            {sections.map(({ id, title }) => (
              <a href={`#${id}`}>{splitTitle(title)[0]}</a>
            ))}
          </nav>
        )}
        {sections.map((section) => (
          <SectionView {...section} />
        ))}
      </main>
    </>
  );
}
