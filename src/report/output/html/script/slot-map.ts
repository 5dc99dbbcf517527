// Runs in the browser, embedded as its own source text: it may use nothing from outside its body.
import type { SlotRange } from '../../../../model/slots.ts';
import type { Helpers } from './helpers.ts';

export interface SlotMapData {
  /** For each line of the inspector, its text for each slot. */
  facts: (string | null)[][];
  /** For each node on offer, the slots to highlight. */
  nodes: SlotRange[][];
}

export async function activateSlotMap({ unpack }: Helpers): Promise<void> {
  const root = document.getElementById('slot-map');
  if (!root) return;
  const find = <Found extends Element>(id: string): Found => root.querySelector(`#${id}`) as Found;
  const map = find<SVGSVGElement>('map');
  const field = find<HTMLInputElement>('map-slot');
  const choice = find<HTMLSelectElement>('map-node') as HTMLSelectElement | null;
  const side = map.viewBox.baseVal.width;
  const place = (slot: number): number[] => [slot % side, Math.floor(slot / side)];

  const { facts, nodes } = await unpack<SlotMapData>(root.dataset.slots);

  let held = field.valueAsNumber;
  function show(slot: number): void {
    field.valueAsNumber = slot;
    find('map-cursor').setAttribute('transform', `translate(${place(slot).join()})`);
    find('map-facts')
      .querySelectorAll('dd')
      .forEach((line, index) => (line.textContent = facts[index][slot]));
  }

  function hold(slot: number): void {
    if (slot >= 0 && slot < side * side) show((held = Math.floor(slot)));
  }

  function slotAt({ clientX, clientY }: MouseEvent): number {
    const { left, top, width } = map.getBoundingClientRect();
    const cell = (offset: number): number =>
      Math.max(0, Math.min(side - 1, Math.floor((offset / width) * side)));
    return cell(clientY - top) * side + cell(clientX - left);
  }

  function step(event: KeyboardEvent): void {
    const stride = event.shiftKey ? 8 : 1;
    const distances: Record<string, number | undefined> = {
      ArrowLeft: -stride,
      ArrowRight: stride,
      ArrowUp: -stride * side,
      ArrowDown: stride * side,
      Home: -held,
      End: side * side - 1 - held,
    };
    const distance = distances[event.key];
    if (distance === undefined) return;
    event.preventDefault();
    hold(held + distance);
  }

  function highlight(ranges: SlotRange[] | undefined): void {
    const slots = new Set(
      ranges?.flatMap(([from, to]) => Array.from({ length: to - from + 1 }, (_, at) => from + at)),
    );
    let [holes, outline] = ['', ''];
    for (const slot of slots) {
      const [x, y] = place(slot);
      holes += `M${x} ${y}h1v1h-1z`;
      if (!slots.has(slot - side)) outline += `M${x} ${y}h1`;
      if (!slots.has(slot + side)) outline += `M${x} ${y + 1}h1`;
      if (x === 0 || !slots.has(slot - 1)) outline += `M${x} ${y}v1`;
      if (x === side - 1 || !slots.has(slot + 1)) outline += `M${x + 1} ${y}v1`;
    }
    find('map-veil').setAttribute('d', ranges ? `M0 0h${side}v${side}H0z${holes}` : '');
    find('map-outline').setAttribute('d', outline);
    if (ranges?.[0] && !slots.has(held)) hold(ranges[0][0]);
  }

  function linkNodeNames(select: HTMLSelectElement): void {
    const indexes = new Map([...select.options].map(({ text, index }) => [text, index]));
    for (const cell of document.querySelectorAll('td')) {
      const index = indexes.get(cell.textContent);
      if (!index || cell.querySelector('code') || !cell.closest('#nodes')) continue;
      const link = Object.assign(document.createElement('a'), { href: '#slot-map', title: 'Show its slots' });
      link.append(...cell.childNodes);
      link.addEventListener('click', () => highlight(nodes[(select.selectedIndex = index) - 1]));
      cell.append(link);
    }
  }

  map.addEventListener('pointermove', (event) => show(slotAt(event)));
  map.addEventListener('pointerleave', () => show(held));
  map.addEventListener('pointerup', (event) => hold(slotAt(event)));
  map.addEventListener('keydown', step);
  field.addEventListener('input', () => hold(field.valueAsNumber));
  choice?.addEventListener('change', () => highlight(nodes[choice.selectedIndex - 1]));
  if (choice) linkNodeNames(choice);
  map.tabIndex = 0;
  map.role = 'application';
  field.readOnly = false;
  show(held);
  root.classList.add('live');
}
