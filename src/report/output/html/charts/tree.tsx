// The frame of the prefix explorer. The page's script fills it; without scripts, the section's table stands in.
import type { VNode } from 'preact';
import type { TreeChart } from '../../../charts.ts';
import { printableLine } from '../../../escape.ts';
import { useShortName } from '../inline.tsx';
import { pack } from './plot.tsx';

export function Tree({ root, nodes, measure }: TreeChart): VNode {
  const shorten = useShortName();
  return (
    <div id="tree" data-tree={pack({ root, measure })}>
      <div class="tools">
        <input id="tree-search" type="search" placeholder="Search prefixes" aria-label="Search prefixes" />
        <select id="tree-node" aria-label="Count only one primary">
          <option>All primaries</option>
          {nodes.map(printableLine).map((label) => (
            <option value={label}>{shorten(label)}</option>
          ))}
        </select>
      </div>
      <div id="tree-path" role="navigation" aria-label="Path of the prefix" />
      <div id="tree-levels" aria-hidden="true" />
      <div class="halves">
        <div>
          <h3 id="tree-heading" aria-live="polite" />
          <ul id="tree-list" class="shares" />
        </div>
        <div class="inspector">
          <dl id="tree-facts" class="facts" />
          <ul id="tree-nodes" class="shares" aria-label="Load on each primary" />
        </div>
      </div>
    </div>
  );
}
