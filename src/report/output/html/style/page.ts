export const PAGE_STYLE = `
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0 auto; max-width: 1120px; padding: 20px 24px 40px; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, sans-serif; overflow-wrap: break-word; }
a { color: var(--accent); text-decoration: none; }
a[href='#slot-map'] { color: inherit; text-decoration: underline dotted color-mix(in srgb, currentColor 55%, transparent) 1px; text-underline-offset: 0.22em; }
abbr { text-decoration: none; }
a[href]:hover { text-decoration: underline; }
button, select, input { font: inherit; color: inherit; }
:focus-visible, .switch label:has(:focus-visible) { outline: 2px solid var(--accent); outline-offset: 2px; }
small, .hint { color: var(--muted); font-size: 13px; }
code, pre, .code { font-family: var(--mono); font-size: 0.88em; unicode-bidi: isolate; direction: ltr; white-space: pre-wrap; overflow-wrap: anywhere; }
.whole { white-space: pre; }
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
.stats div { min-width: 0; padding: 12px 18px; }
.stats dt { color: var(--muted); font-size: 13px; }
.stats small { display: block; }
.stats dd { margin: 0; font-size: 22px; font-weight: 650; letter-spacing: -0.01em; }
nav { display: flex; flex-wrap: wrap; gap: 2px 18px; margin: 14px 4px 0; font-size: 14px; }

.tools { display: flex; flex-wrap: wrap; gap: 8px; font-size: 14px; }
.tools > * { flex: 1 1 12em; max-width: min(100%, 26em); }
.copy { display: block; margin-left: auto; padding: 3px 12px; border: 1px solid var(--rule); border-radius: 8px; background: var(--well); font-size: 13px; cursor: pointer; }
.copy + pre { margin-top: 4px; }

@media screen and (max-width: 720px) {
  body { padding: 12px 10px 24px; }
  section { padding: 14px; }
  h1 { font-size: 20px; }
  .stats { gap: 8px; }
  .stats div { padding: 8px 12px; }
  .stats dd { font-size: 18px; }
}
@page { margin: 14mm; }
@media print {
  .stats { grid-template-columns: none; grid-auto-flow: column; grid-auto-columns: minmax(0, 1fr); gap: 8px; }
  .stats div { padding: 8px 10px; }
  .stats dd { font-size: 15px; }
  .stats :is(dt, small) { font-size: 11px; }
  body { max-width: none; padding: 0; background: none; font-size: 12px; print-color-adjust: exact; }
  section { border-width: 1px 0 0; border-radius: 0; padding: 12px 0; }
  #verdict { border-top: 0; padding-left: 14px; }
  nav, .scripted { display: none !important; }
  pre { max-height: none; overflow: visible; }
  a[href] { text-decoration: none; }
  h2 { break-after: avoid; }
  figure, .stats, #slot-map { break-inside: avoid; }
}`;
