// Ribbons from sources to targets, as wide as what they carry.
import type { VNode } from 'preact';
import { counted } from '../../../../model/quantities.ts';
import type { FlowChart } from '../../../charts.ts';
import { printableLine } from '../../../escape.ts';
import { abridgedForms, variants } from '../fit.ts';
import { useShortName } from '../inline.tsx';
import { CANVAS, canvasX, Figure, OWNER_COLOURS, percent, Stretched } from './plot.tsx';

const MOST_ENDS = 10;
/** In pixels: all ribbons side by side, and the room between two ends, which their labels need. */
const [THICKNESS, SPACING] = [150, 34];

interface End {
  label: string;
  value: number;
  /** In pixels. */
  top: number;
  /** The pixels of its height that ribbons have taken so far. */
  filled: number;
}

/** The heaviest nodes of one side get an end each, and the rest share one. */
function endsOf(flows: FlowChart['flows'], side: 'from' | 'to'): { ends: End[]; endOf: Map<string, End> } {
  const totals = new Map<string, number>();
  for (const flow of flows) totals.set(flow[side], (totals.get(flow[side]) ?? 0) + flow.value);
  const ends: End[] = [];
  const endOf = new Map<string, End>();
  for (const [label, value] of [...totals].sort((a, b) => b[1] - a[1])) {
    if (ends.length < MOST_ENDS) ends.push({ label: printableLine(label), value: 0, top: 0, filled: 0 });
    else ends[MOST_ENDS - 1].label = counted(totals.size - MOST_ENDS + 1, 'other node');
    ends[ends.length - 1].value += value;
    endOf.set(label, ends[ends.length - 1]);
  }
  return { ends, endOf };
}

export function Flows({ caption, flows, unit }: FlowChart): VNode {
  const shorten = useShortName();
  const [sources, targets] = [endsOf(flows, 'from'), endsOf(flows, 'to')];
  const scale = THICKNESS / flows.reduce((sum, { value }) => sum + value, 0);
  const height = THICKNESS + SPACING * Math.max(sources.ends.length, targets.ends.length);
  for (const { ends } of [sources, targets]) {
    let top = (height - THICKNESS - SPACING * (ends.length - 1)) / 2;
    for (const end of ends) {
      end.top = top;
      top += end.value * scale + SPACING;
    }
  }

  const claim = (end: End, value: number): number[] => {
    const top = end.top + end.filled;
    end.filled += value * scale;
    return [top, top + Math.max(0.5, value * scale)].map((y) => canvasX(y / height));
  };
  const ribbons = sources.ends.flatMap((source, index) =>
    targets.ends.map((target) => {
      const value = flows
        .filter(({ from, to }) => sources.endOf.get(from) === source && targets.endOf.get(to) === target)
        .reduce((sum, flow) => sum + flow.value, 0);
      if (value === 0) return null;
      const [[a, b], [c, d], half] = [claim(source, value), claim(target, value), CANVAS / 2];
      return (
        <path
          class={`ribbon o${index % OWNER_COLOURS}`}
          d={`M0 ${a}C${half} ${a} ${half} ${c} ${CANVAS} ${c}V${d}C${half} ${d} ${half} ${b} 0 ${b}`}
        >
          <title>{`${source.label} → ${target.label}: ${unit.format(value)}`}</title>
        </path>
      );
    }),
  );
  const drawEnd = ({ label, value, top }: End, side: 0 | 1): VNode => {
    const [anchor, x, y] = [side ? 'end' : 'start', side ? -12 : 12, Math.round((value * scale) / 2)];
    return (
      <svg x={percent(side)} y={top.toFixed(1)} overflow="visible">
        <title>{label}</title>
        <rect class="post" x={-6 * side} width="6" height={Math.max(1, value * scale).toFixed(1)} />
        {/* Each side has half of the width. */}
        {variants(abridgedForms(shorten(label)), (width) => 2 * width + 2).map(({ text, class: shown }) => (
          <text class={`${anchor} ${shown}`} x={x} y={y - 3}>
            {text}
          </text>
        ))}
        <text class={`${anchor} amount`} x={x} y={y + 12}>
          {unit.format(value)}
        </text>
      </svg>
    );
  };
  return (
    <Figure caption={caption}>
      <div class="sized">
        <svg class="flows" height={height} role="img" aria-label={caption}>
          <Stretched>{ribbons}</Stretched>
          {sources.ends.map((end) => drawEnd(end, 0))}
          {targets.ends.map((end) => drawEnd(end, 1))}
        </svg>
      </div>
    </Figure>
  );
}
