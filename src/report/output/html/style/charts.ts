const LAYERS = [0, 1, 2, 3, 4];

export const CHART_STYLE = `
section > figure { margin: 16px 0 20px; }
section > figure:last-child { margin-bottom: 0; }
figcaption { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 2px 24px; margin-bottom: 10px; color: var(--muted); font-size: 13px; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; margin: 0; padding: 0; list-style: none; font-size: 13px; }
.legend li { display: flex; align-items: center; gap: 6px; min-width: 0; max-width: 100%; overflow-wrap: anywhere; }
.legend svg { width: 18px; height: 12px; flex: none; }
.legend rect { width: 18px; height: 12px; rx: 2px; stroke: var(--rule); }
text { fill: var(--ink); font-size: 13px; }
.tick { fill: var(--muted); font-size: 12px; }
text.end { text-anchor: end; }
text.middle { text-anchor: middle; }
.grid { stroke: var(--rule); }
.crisp .alert { stroke: var(--paint); vector-effect: non-scaling-stroke; }
.crisp { shape-rendering: crispEdges; }
.line { fill: none; stroke: var(--paint); stroke-width: 2px; vector-effect: non-scaling-stroke; }
.line.headroom { stroke-dasharray: 7 3; }
.outlines :first-child { stroke-width: 7px; }
.outlines :nth-child(2):not(:last-child) { stroke-width: 3.5px; }
.line.thin { stroke-width: 1px; opacity: 0.6; }
.dot { stroke: var(--card); stroke-width: 2px; }
.line.fair { stroke-width: 1.5px; stroke-dasharray: 4 3; }
.sized { container-type: inline-size; font-size: 12px; }
.sized > svg { display: block; width: 100%; overflow: visible; }
.plot { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 10px; padding: 8px 0 24px; font-size: 12px; }
.plot::before { content: attr(data-margin); white-space: pre; height: 0; overflow: hidden; visibility: hidden; }
.plot .sized > svg { height: 190px; }
.low .sized > svg { height: 90px; }
.tall .sized > svg { height: 280px; }
.plot + .hint { margin: 4px 0 8px; }

.rows { display: grid; grid-template-columns: fit-content(30%) 1fr auto; gap: 6px 14px; font-size: 14px; --bar: 22px; }
.rows.of-2 { --bar: 34px; row-gap: 12px; }
.rows.of-3 { --bar: 45px; row-gap: 12px; }
.rows > div { display: grid; grid-column: 1 / -1; grid-template-columns: subgrid; align-items: center; }
.rows > div > :first-child { overflow-wrap: anywhere; }
.rows svg { width: 100%; height: var(--bar); overflow: visible; }
.rows rect { rx: 2px; }
.figures { display: grid; text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.figures small { display: inline-block; min-width: 4.2em; margin-left: 4px; }
:is(.of-2, .of-3) .figures { font-size: 12px; line-height: 15px; }

.treemap rect { width: 100%; height: 100%; stroke: var(--card); stroke-width: 3px; }
.treemap div { container-type: inline-size; padding-top: 6px; font: 12px/16px var(--mono); }
.treemap div > * { display: block; margin-left: 1ch; white-space: pre; unicode-bidi: isolate; }
.flows text { font-size: 12px; pointer-events: none; }
.ribbon { opacity: 0.3; }
.ribbon:hover { opacity: 0.55; }
.post { fill: var(--muted); }
.amount { font-weight: 650; }

#slot-map { display: grid; grid-template-columns: minmax(0, 688px) minmax(270px, 1fr); gap: 16px 28px; align-items: start; scroll-margin-top: 60px; }
#slot-map:not(.live) .scripted, #slot-map:not(.no-slot) #map-fault, .no-slot :is(#map-cursor, #map-facts), .layer { display: none; }
${LAYERS.map((layer) => `#slot-map:has([name='layer'][value='${layer}']:checked) .layer-${layer}`).join(',\n')} { display: block; }
.square { position: relative; margin-left: 48px; }
.row-labels { position: absolute; width: 1px; height: 100%; overflow: visible; }
#map { display: block; width: 100%; overflow: visible; box-shadow: 0 0 0 1px var(--rule); }
.live #map { cursor: crosshair; }
.cells path { fill: none; stroke: var(--paint); shape-rendering: crispEdges; }
#map circle, #map-outline, #map-cursor { fill: none; stroke: var(--ink); stroke-width: 1.5px; vector-effect: non-scaling-stroke; }
#map circle { stroke: var(--alert); }
#map-veil { fill: var(--card); fill-rule: evenodd; opacity: 0.8; shape-rendering: crispEdges; }
.panel { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; }
.panel .legend { flex-direction: column; }
.panel .legend small { margin-left: auto; white-space: nowrap; }
.hint { margin: 8px 0 0; }
.controls { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; font-size: 14px; }
.switch { display: flex; flex-wrap: wrap; padding: 3px; border: 1px solid var(--rule); border-radius: 8px; background: var(--well); }
.switch label { flex: 1; padding: 3px 10px; border-radius: 6px; text-align: center; white-space: nowrap; color: var(--muted); cursor: pointer; }
.switch input { position: absolute; opacity: 0; }
.switch label:has(:checked) { background: var(--accent); color: var(--card); font-weight: 600; }
select, #map-slot, [type='search'] { min-width: 0; padding: 5px 8px; border: 1px solid var(--rule); border-radius: 8px; background: var(--card); }
.inspector { padding: 14px; border-radius: 8px; background: var(--well); font-size: 14px; }
#map-fault { margin: 8px 0 0; color: var(--bad); }
.inspector label { font-weight: 650; }
#map-slot { width: 6.5em; margin-left: 6px; }
.facts { display: grid; grid-template-columns: auto minmax(0, 1fr); align-items: baseline; gap: 4px 14px; margin: 10px 0 0; }
.facts dt { color: var(--muted); }
.facts dd { margin: 0; overflow-wrap: anywhere; }
.facts dd:empty::before { content: '-'; color: var(--muted); }

@media screen and (max-width: 720px) {
  #slot-map { grid-template-columns: minmax(0, 1fr); }
  .square { margin-left: 0; }
  .panel .layer { order: 1; }
  .row-labels { display: none; }
  .rows { grid-template-columns: 1fr auto; }
  .rows > div > span:first-child { grid-column: 1 / -1; }
}
@media print {
  #slot-map { grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); }
  .inspector, .rows { font-size: 11px; }
}
@media (forced-colors: active) {
  svg, .switch label:has(:checked) { forced-color-adjust: none; }
}`;
