// Runs in the browser, embedded as its own source text: it may use nothing from outside its body.
import type { SlotRange } from '../../../../model/slots.ts';
import type { Helpers } from './helpers.ts';

export interface SlotMapData {
  /** For each line of the inspector, its text for each slot. */
  facts: (string | null)[][];
  /** For each node on offer, the slots to highlight and the one to inspect. */
  nodes: { slots: SlotRange[]; firstSlot?: number }[];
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
  const isSlot = (slot: number): boolean => Number.isInteger(slot) && slot >= 0 && slot < side * side;
  const { facts, nodes } = await unpack<SlotMapData>(root.dataset.slots);
  /** In pixels: a finger this near a circled slot means that slot. */
  const FINGER = 24;

  let held = Number(field.defaultValue);

  function describe(slot: number): void {
    root!.classList.toggle('no-slot', !isSlot(slot));
    field.ariaInvalid = String(!isSlot(slot));
    if (isSlot(slot)) find('map-cursor').setAttribute('transform', `translate(${place(slot).join()})`);
    find('map-facts')
      .querySelectorAll('dd')
      .forEach((line, index) => (line.textContent = facts[index][slot] ?? ''));
  }

  function show(slot: number): void {
    field.valueAsNumber = slot;
    describe(slot);
  }

  function hold(slot: number): void {
    if (isSlot(slot)) show((held = slot));
  }

  function slotAt({ clientX, clientY, pointerType }: PointerEvent): number {
    const { left, top, width } = map.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top].map((offset) => (offset / width) * side);
    const distance = ({ cx, cy }: SVGCircleElement): number =>
      (Math.hypot(cx.baseVal.value - x, cy.baseVal.value - y) * width) / side;
    const [ring] = [...map.querySelectorAll('circle')]
      .filter((each) => pointerType !== 'mouse' && distance(each) < FINGER)
      .filter((each) => getComputedStyle(each.parentElement!).display !== 'none')
      .sort((a, b) => distance(a) - distance(b));
    const cell = (at: number): number => Math.max(0, Math.min(side - 1, Math.floor(at)));
    return cell(ring?.cy.baseVal.value ?? y) * side + cell(ring?.cx.baseVal.value ?? x);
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

  /** Veils all slots but those of the node that the list names. */
  function highlight(): void {
    const node = choice ? nodes[choice.selectedIndex - 1] : undefined;
    const slots = new Set(
      node?.slots.flatMap(([from, to]) => Array.from({ length: to - from + 1 }, (_, at) => from + at)),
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
    find('map-veil').setAttribute('d', node ? `M0 0h${side}v${side}H0z${holes}` : '');
    find('map-outline').setAttribute('d', outline);
    hold(node?.firstSlot ?? held);
  }

  function follow({ target }: MouseEvent): void {
    const link = (target as Element).closest<HTMLElement>('a[href="#slot-map"]');
    if (!link) return;
    const isSlotLink = link.classList.contains('slot');
    if (choice) choice.value = isSlotLink ? '' : link.title || link.textContent;
    highlight();
    if (isSlotLink) hold(Number(/\d+/.exec(link.textContent)));
  }

  map.addEventListener('pointermove', (event) => show(slotAt(event)));
  map.addEventListener('pointerleave', () => show(held));
  map.addEventListener('pointerup', (event) => hold(slotAt(event)));
  map.addEventListener('keydown', step);
  field.addEventListener('input', () => {
    if (isSlot(field.valueAsNumber)) held = field.valueAsNumber;
    describe(field.valueAsNumber);
  });
  field.addEventListener('click', () => field.select());
  choice?.addEventListener('change', highlight);
  document.addEventListener('click', follow);
  // After Back, the browser puts the earlier choice in the list again without a change event.
  addEventListener('pageshow', highlight);
  map.tabIndex = 0;
  map.role = 'application';
  field.readOnly = false;
  highlight();
  root.classList.add('live');
}
