/** The widths, in characters, below which a table may ask to be stacked. */
export const STACK_WIDTHS = [24, 36, 48, 60, 72, 84, 96, 108, 114];

/** Each row is a block: its name on one line, then its figures, each after its heading. The headings still sort. */
const STACKED = `
  &, caption, thead, tbody { display: block; }
  tr { display: flex; flex-wrap: wrap; gap: 1px 14px; padding: 7px 2px; border-bottom: 1px solid var(--rule); }
  tbody tr:last-child { border-bottom: 0; }
  thead:not(:has(button)), th:not(:has(button)), td:empty { display: none; }
  thead tr::before { content: 'Sort by'; color: var(--muted); font-size: 13px; }
  tr > :is(th, td) { position: static; min-width: 0; padding: 0; border: 0; text-align: left; white-space: normal; overflow-wrap: anywhere; }
  td:first-child { font-weight: 600; }
  td:not([data-l]) { width: 100%; }
  td.bar { padding: 4px 0; }
  td[data-l]::before { content: attr(data-l) '\\a0'; color: var(--muted); font-size: 12px; font-weight: 400; }`;

export const TABLE_STYLE = `
.table { overflow: auto; font-size: 14px; }
.long { max-height: 32em; border-bottom: 1px solid var(--rule); }
.tools + .table { margin-top: 6px; }
caption { padding: 0 2px; text-align: left; color: var(--muted); font-size: 13px; }
table { border-collapse: separate; border-spacing: 0; width: 100%; font-size: inherit; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 10px; text-align: left; white-space: pre; border-bottom: 1px solid var(--rule); }
:is(th, td):first-child { padding-left: 2px; }
td:not(.wrap) code { white-space: inherit; }
tbody tr:last-child td { border-bottom: 0; }
tbody tr:hover { background: var(--well); }
th { position: sticky; top: 0; z-index: 1; background: var(--card); color: var(--muted); font-size: 13px; font-weight: 600; white-space: normal; vertical-align: bottom; }
th button { padding: 0; border: 0; background: none; text-align: inherit; cursor: pointer; }
th button::after { content: '\\2060↕' / ''; opacity: 0.55; }
th[aria-sort] { color: var(--ink); }
th[aria-sort='ascending'] button::after { content: '\\2060↑' / ''; opacity: 1; }
th[aria-sort='descending'] button::after { content: '\\2060↓' / ''; opacity: 1; }
.r { text-align: right; }
.wrap { min-width: 20ch; white-space: normal; overflow-wrap: anywhere; }
.bar { width: 24%; min-width: 12ch; }
td svg { display: block; width: 100%; height: 10px; overflow: visible; fill: var(--main); }
td svg:is(.bad, .warning) { fill: var(--alert); }
td svg.muted { fill: var(--faint); }
td rect { height: 10px; rx: 2px; }
td .mark { y: -3px; width: 1.5px; height: 16px; fill: var(--ink); }
@media screen { .table { container-type: inline-size; } }
${STACK_WIDTHS.map((width) => `@container (width < ${width}ch) { .stack-${width} {${STACKED} } }`).join('\n')}
@media print {
  .table { max-height: none; overflow: visible; font-size: 9.5px; }
  thead { display: table-header-group; break-inside: avoid; }
  caption, thead { break-after: avoid; }
  th { position: static; font-size: inherit; }
  th button { display: contents; }
  th:not([aria-sort]) button::after { content: none; }
  th, td { padding: 3px 5px; }
  tr { break-inside: avoid; }
}`;
