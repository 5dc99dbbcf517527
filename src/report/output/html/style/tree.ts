export const TREE_STYLE = `
#tree { display: none; gap: 12px; grid-template-columns: minmax(0, 1fr); }
@media screen {
  #tree.live { display: grid; }
  #tree.live ~ * { display: none; }
}
@media print { #prefix-tree:not(:has(table)) { display: none; } }
#tree button { padding: 0; border: 0; background: none; text-align: left; cursor: pointer; }
#tree-path { display: flex; flex-wrap: wrap; gap: 2px 8px; }
#tree-path button { color: var(--accent); }
#tree-path button + button::before { content: '›'; margin-right: 8px; color: var(--muted); }
#tree-path [aria-current] { color: var(--ink); font-weight: 650; }
.level { display: flex; }
.level > div { flex: none; }
.tile { height: 34px; overflow: hidden; background: var(--h3); box-shadow: inset -1px -2px var(--card); cursor: zoom-in; }
.level .level .tile { background: var(--h2); }
.level .level .level .tile { background: var(--h1); }
#tree .tile:hover { background: var(--h4); }
.tile code { display: inline-block; padding: 0 6px; font-size: 12px; line-height: 32px; white-space: pre; }
.halves { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 340px), 1fr)); gap: 16px 28px; align-items: start; }
#tree-heading { margin: 0; color: var(--muted); font-size: 13px; font-weight: 600; }
.shares { margin: 6px 0 0; padding: 0; max-height: 26em; overflow: hidden auto; list-style: none; font-size: 14px; }
#tree .shares li > * { display: flex; flex-wrap: wrap; justify-content: space-between; column-gap: 12px; position: relative; width: 100%; padding: 6px 4px 10px; outline-offset: -2px; }
#tree .shares :is(button:hover, .chosen) { background: var(--h1); }
.shares span { min-width: 0; overflow-wrap: anywhere; }
.shares span + span { margin-left: auto; white-space: nowrap; font-variant-numeric: tabular-nums; }
.shares i { position: absolute; left: 0; bottom: 3px; min-width: 1px; height: 4px; border-radius: 2px; background: var(--main); }
#tree .shares code { padding: 0; border: 0; background: none; }
#tree-facts { margin: 0; }`;
