// All slots as a square, coloured by load or by owner. Layers switch by CSS alone; the page's script adds
// inspection and highlighting.
import type { VNode } from 'preact';
import { counted } from '../../../../model/quantities.ts';
import { SLOT_COUNT, slotsIn } from '../../../../model/slots.ts';
import type { LegendEntry, MapNode, SlotFact, SlotMapChart, Unit } from '../../../charts.ts';
import { labelsBySlot } from '../../../charts.ts';
import { printableLine } from '../../../escape.ts';
import { Inline, useShortName } from '../inline.tsx';
import type { SlotMapData } from '../script/slot-map.ts';
import { Legend, OWNER_COLOURS, pack, percent } from './plot.tsx';

/** Classes start at these multiples of the median, so an even spread looks even and only outliers stand out. */
const HEAT_STEPS = [0.5, 1, 2, 5, 20, 100];
/** A circled slot is this many times the median, and within this factor of the heaviest. */
const RINGED_FROM = 20;
const MOST_RINGS = 8;

export interface Layer {
  title: string;
  /** For each slot, the class that paints it. */
  paints: string[];
  legend: LegendEntry[];
  /** Slots to circle, since a single cell is easily missed. */
  rings?: number[];
  note?: string;
}

function heatLayer(title: string, perSlot: number[], { format }: Unit, zero = 'Empty'): Layer {
  const loads = Float64Array.from(perSlot.filter((load) => load > 0)).sort();
  const median = loads[loads.length >> 1] ?? 0;
  const floors = [0, ...[0, ...HEAT_STEPS].map((step) => Math.max(Number.MIN_VALUE, step * median))];
  const classOf = (load: number): number => floors.findLastIndex((floor) => floor <= load);

  const legend = floors.flatMap((_, heat) => {
    const members = loads.filter((load) => classOf(load) === heat);
    const count = heat === 0 ? SLOT_COUNT - loads.length : members.length;
    if (count === 0) return [];
    const range = heat === 0 ? [zero] : new Set([members[0], members[count - 1]].map(format));
    return [{ paint: `h${heat}`, label: [...range].join(' to '), detail: counted(count, 'slot') }];
  });
  const rings = [...perSlot.keys()]
    .filter((slot) => perSlot[slot] > Math.max(RINGED_FROM * median, loads[loads.length - 1] / RINGED_FROM))
    .sort((a, b) => perSlot[b] - perSlot[a])
    .slice(0, MOST_RINGS);
  return {
    title,
    paints: perSlot.map((load) => `h${classOf(load)}`),
    legend: legend.reverse(),
    rings,
    note: rings.length > 0 ? `Circled: ${rings.map((slot) => `slot ${slot}`).join(', ')}.` : undefined,
  };
}

/** Colours follow the order of `nodes`, so layers over the same nodes agree. */
function ownerLayer(title: string, nodes: MapNode[], unowned: string): Layer {
  const paints = Array<string>(SLOT_COUNT).fill('h0');
  const entries = nodes.flatMap(({ label, slots }, index) => {
    const [paint, owned] = [`o${index % OWNER_COLOURS}`, slotsIn(slots)];
    for (const slot of owned) paints[slot] = paint;
    return owned.length > 0 ? [{ paint, label, detail: counted(owned.length, 'slot') }] : [];
  });
  const distinct = new Set(entries.map(({ paint }) => paint)).size === entries.length;
  const left = paints.filter((paint) => paint === 'h0').length;
  return {
    title,
    paints,
    legend: [
      ...(distinct ? entries : []),
      ...(left > 0 ? [{ paint: 'h0', label: unowned, detail: counted(left, 'slot') }] : []),
    ],
    note: distinct
      ? undefined
      : `${counted(entries.length, 'node')} share ${OWNER_COLOURS} colours. Choose a node to see its slots alone.`,
  };
}

const SIDE = Math.sqrt(SLOT_COUNT);
const ROW_LABELS = [0, 16, 32, 48, 64, 80, 96, 112];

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
        Slot{' '}
        <input
          id="map-slot"
          type="number"
          min="0"
          max={SLOT_COUNT - 1}
          value={slot}
          autocomplete="off"
          readOnly
        />
      </label>
      <p id="map-fault" role="alert">{`Type a slot from 0 to ${SLOT_COUNT - 1}.`}</p>
      <dl id="map-facts" class="facts" aria-live="polite" aria-atomic="true">
        {facts.map(({ label, values, code }) => (
          <>
            <dt>{label}</dt>
            <dd class={code ? 'code' : undefined}>{values[slot]}</dd>
          </>
        ))}
      </dl>
      <p class="scripted hint">
        Point at a slot, or focus the map and use the arrow keys. Click or tap to hold a slot.
      </p>
    </div>
  );
}

/** How much each slot stands out in a layer: by its load, or by having an owner there. */
function prominence(layer: SlotMapChart['layers'][number]): number[] {
  return 'owners' in layer
    ? labelsBySlot(layer.owners).map((label) => Number(label !== null))
    : layer.perSlot;
}

export function SlotMap(chart: SlotMapChart): VNode {
  const { facts, nodes, firstSlot } = chart;
  const shorten = useShortName();
  const layers = chart.layers.map((layer) =>
    'owners' in layer
      ? ownerLayer(layer.title, layer.owners, layer.unowned)
      : heatLayer(layer.title, layer.perSlot, layer.unit, layer.zero),
  );
  const weights = prominence(chart.layers[0]);
  const data: SlotMapData = {
    facts: facts.map(({ values }) => values),
    nodes: nodes.map(({ slots }) => ({
      slots,
      firstSlot: slotsIn(slots).sort((a, b) => weights[b] - weights[a])[0],
    })),
  };
  return (
    <div id="slot-map" data-slots={pack(data)}>
      <Square layers={layers} />
      <div class="panel">
        <div class="controls">
          <div class="switch" role="radiogroup" aria-label="Colour by" hidden={layers.length < 2}>
            {layers.map(({ title }, index) => (
              <label>
                <input type="radio" name="layer" value={index} checked={index === 0} />
                {title}
              </label>
            ))}
          </div>
          {nodes.length > 0 && (
            <select id="map-node" class="scripted" aria-label="Highlight a node">
              <option value="">All nodes</option>
              {nodes.map(({ label }) => (
                <option value={printableLine(label)}>{shorten(printableLine(label))}</option>
              ))}
            </select>
          )}
        </div>
        {layers.map(({ legend, note }, index) => (
          <div class={`layer layer-${index}`}>
            <Legend entries={legend} />
            {note && (
              <p class="hint">
                <Inline text={note} />
              </p>
            )}
          </div>
        ))}
        <Inspector facts={facts} slot={firstSlot} />
      </div>
    </div>
  );
}
