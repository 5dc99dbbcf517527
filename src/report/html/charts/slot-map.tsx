// All slots as a square. Layers switch by CSS alone; the script adds inspection and highlighting.
import { deflateSync } from 'node:zlib';
import type { VNode } from 'preact';
import { SLOT_COUNT } from '../../../model/slots.ts';
import { printableLine } from '../../escape.ts';
import type { SlotMapData } from '../script/slot-map.ts';
import { Legend, percent } from './plot.tsx';
import type { Layer, MapNode } from './slot-layers.ts';

const SIDE = Math.sqrt(SLOT_COUNT);
const ROW_LABELS = [0, 16, 32, 48, 64, 80, 96, 112];

/** A line of the inspector. */
export interface SlotFact {
  label: string;
  /** Printable text for each slot. */
  values: (string | null)[];
  code?: boolean;
}

/** One path for each colour, made of a stroke for each run of slots. */
function pathsOf(paints: string[]): VNode[] {
  const pens = new Map<string, { path: string; x: number; y: number }>();
  for (let from = 0, to = 1; from < SLOT_COUNT; from = to++) {
    while (to % SIDE > 0 && paints[to] === paints[from]) to++;
    const [x, y] = [from % SIDE, Math.floor(from / SIDE)];
    const pen = pens.get(paints[from]) ?? { path: 'M0 .5', x: 0, y: 0 };
    pens.set(paints[from], {
      path: `${pen.path}m${x - pen.x} ${y - pen.y}h${to - from}`,
      x: x + to - from,
      y,
    });
  }
  return [...pens].map(([paint, { path }]) => <path class={paint} d={path} />);
}

function Square({ layers }: { layers: Layer[] }): VNode {
  return (
    <div class="square">
      <svg aria-hidden="true" class="row-labels">
        {ROW_LABELS.map((row) => (
          <text class="tick end" x="-8" y={percent(row / SIDE)} dy="9">
            {row * SIDE}
          </text>
        ))}
      </svg>
      <svg id="map" viewBox={`0 0 ${SIDE} ${SIDE}`} role="img" aria-label={`All slots, ${SIDE} to a row`}>
        {layers.map(({ paints, rings = [] }, index) => (
          <g class={`layer layer-${index}`}>
            <g class="cells">{pathsOf(paints)}</g>
            {rings.map((slot) => (
              <circle cx={(slot % SIDE) + 0.5} cy={Math.floor(slot / SIDE) + 0.5} r="2.2" />
            ))}
          </g>
        ))}
        <path id="map-veil" />
        <path id="map-outline" />
        <rect id="map-cursor" class="scripted" x="-.5" y="-.5" width="2" height="2" />
      </svg>
    </div>
  );
}

function Inspector({ facts, slot }: { facts: SlotFact[]; slot: number }): VNode {
  return (
    <div class="inspector">
      <label>
        Slot <input id="map-slot" type="number" min="0" max={SLOT_COUNT - 1} value={slot} readOnly />
      </label>
      <dl id="map-facts" aria-live="polite" aria-atomic="true">
        {facts.map(({ label, values, code }) => (
          <>
            <dt>{label}</dt>
            <dd class={code ? 'code' : undefined}>{values[slot]}</dd>
          </>
        ))}
      </dl>
      <p class="scripted hint">
        Point at a slot, or focus the map and use the arrow keys. Click to hold a slot.
      </p>
    </div>
  );
}

export function SlotMap(props: {
  layers: Layer[];
  facts: SlotFact[];
  nodes: MapNode[];
  firstSlot: number;
}): VNode {
  const { layers, facts, nodes, firstSlot } = props;
  const data: SlotMapData = {
    facts: facts.map(({ values }) => values),
    nodes: nodes.map(({ slots }) => slots),
  };
  return (
    // Compressed to keep the page small; in base64, no name can be taken for markup either.
    <div id="slot-map" data-slots={deflateSync(JSON.stringify(data)).toString('base64')}>
      <Square layers={layers} />
      <div class="panel">
        <div class="controls">
          <div class="switch" role="radiogroup" aria-label="Colour by">
            {layers.map(({ title }, index) => (
              <label>
                <input type="radio" name="layer" value={index} checked={index === 0} />
                {title}
              </label>
            ))}
          </div>
          {nodes.length > 0 && (
            <select id="map-node" class="scripted" aria-label="Highlight a node">
              <option>All nodes</option>
              {nodes.map(({ label }) => (
                <option>{printableLine(label)}</option>
              ))}
            </select>
          )}
        </div>
        {layers.map(({ legend, note }, index) => (
          <div class={`layer layer-${index}`}>
            <Legend entries={legend} />
            {note && <p class="hint">{note}</p>}
          </div>
        ))}
        <Inspector facts={facts} slot={firstSlot} />
      </div>
    </div>
  );
}
