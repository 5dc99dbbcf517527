export const PAGE_STYLE = `
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 1120px; padding: 20px 24px 40px; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, sans-serif; overflow-wrap: break-word; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
button, select, input { font: inherit; color: inherit; }
:focus-visible, .switch label:has(:focus-visible) { outline: 2px solid var(--accent); outline-offset: 2px; }
small, .hint { color: var(--muted); font-size: 13px; }
code, pre, .code { font-family: var(--mono); font-size: 0.88em; unicode-bidi: isolate; direction: ltr; white-space: pre-wrap; overflow-wrap: anywhere; }
:is(p, li, h1) code { background: var(--well); border: 1px solid var(--rule); border-radius: 4px; padding: 0 0.3em; }
pre { background: var(--well); border: 1px solid var(--rule); border-radius: 8px; padding: 12px 14px; max-height: 26em; overflow: auto; }

header { display: flex; align-items: center; gap: 10px; margin-bottom: 16px; color: var(--muted); }
header svg { width: 22px; height: 22px; flex: none; }
header b { color: var(--ink); font-size: 17px; letter-spacing: -0.01em; flex: none; }
header span { border-left: 1px solid var(--rule); padding-left: 10px; min-width: 0; }
section, .stats div { background: var(--card); border: 1px solid var(--rule); border-radius: 10px; }
section { padding: 20px 24px; margin-top: 14px; }
section > * { margin: 14px 0 0; }
section > :first-child { margin-top: 0; }
section > :is(p, ul, ol) { max-width: 64em; }
section > :is(ul, ol) { padding-left: 1.4em; }
section > :is(ul, ol) li + li { margin-top: 4px; }
h1 { font-size: 24px; line-height: 1.3; font-weight: 650; letter-spacing: -0.015em; }
h2 { font-size: 17px; font-weight: 650; }
:is(h2, dd) small { font-weight: 400; letter-spacing: 0; }
#verdict { border-left: 5px solid var(--tone); }
#verdict > p { max-width: none; }
#verdict > p:not([class]) { color: var(--muted); font-size: 13px; }
.advice { position: relative; margin-top: 8px; padding-left: 1.4em; }
.advice::before { position: absolute; left: 0; content: '→'; color: var(--accent); }
.notice { margin-top: 12px; padding: 8px 12px; border-radius: 6px; font-size: 14px;
  background: color-mix(in srgb, var(--peak) 13%, transparent); }
.stats { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 14px; margin: 14px 0 0; }
.stats div { padding: 12px 18px; }
.stats dt { color: var(--muted); font-size: 13px; }
.stats dd { margin: 0; font-size: 22px; font-weight: 650; letter-spacing: -0.01em; }
nav { display: flex; flex-wrap: wrap; gap: 2px 18px; margin: 14px 4px 0; font-size: 14px; }

.table { overflow: auto; }
.long { max-height: 30em; border-bottom: 1px solid var(--rule); }
caption { padding: 0 2px; text-align: left; color: var(--muted); font-size: 13px; }
table { border-collapse: separate; border-spacing: 0; width: 100%; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 12px; text-align: left; white-space: pre; border-bottom: 1px solid var(--rule); }
:is(th, td):first-child { padding-left: 2px; }
tbody tr:last-child td { border-bottom: 0; }
tbody tr:hover { background: var(--well); }
th { position: sticky; top: 0; background: var(--card); color: var(--muted); font-size: 13px; font-weight: 600; }
th button { position: relative; padding: 0; border: 0; background: none; text-align: inherit; cursor: pointer; }
th button::after { position: absolute; left: 100%; content: '↕'; opacity: 0; }
th button:is(:hover, :focus-visible)::after, th[aria-sort] button::after { opacity: 1; }
th[aria-sort] { color: var(--ink); }
th[aria-sort='ascending'] button::after { content: '↑'; }
th[aria-sort='descending'] button::after { content: '↓'; }
.r { text-align: right; }
.r + :not(.r) { padding-left: 32px; }
td.wrap { white-space: normal; }
td.wrap:has(code) { min-width: 14em; }
td.bar { width: 24%; min-width: 110px; }
td svg { display: block; width: 100%; height: 10px; overflow: visible; fill: var(--main); }
td svg:is(.bad, .warning) { fill: var(--alert); }
td svg.muted { fill: var(--faint); }
td rect { height: 10px; rx: 2px; }
td .mark { y: -3px; width: 1.5px; height: 16px; fill: var(--ink); }

@media screen and (max-width: 720px) {
  body { padding: 12px 10px 24px; }
  section { padding: 14px; }
  h1 { font-size: 20px; }
  .stats { gap: 8px; }
  .stats div { padding: 8px 12px; }
  .stats dd { font-size: 18px; }
  th { white-space: normal; vertical-align: bottom; }
  .r + :not(.r) { padding-left: 16px; }
  th, td { padding: 6px 8px; }
}
@page { margin: 14mm; }
@media print {
  .stats { grid-template-columns: none; grid-auto-flow: column; gap: 8px; }
  .stats dd { font-size: 16px; }
  body { max-width: none; padding: 0; background: none; font-size: 12px; print-color-adjust: exact; }
  section { border-width: 1px 0 0; border-radius: 0; padding: 12px 0; }
  #verdict { border-top: 0; padding-left: 14px; }
  nav, .scripted { display: none !important; }
  .table, pre { max-height: none; overflow: visible; }
  table, th { font-size: 10px; position: static; white-space: normal; }
  th, td { padding: 3px 6px; }
  td.bar { min-width: 50px; }
  h2 { break-after: avoid; }
  figure, tr, .stats, #slot-map { break-inside: avoid; }
}`;
