/** Runs in the browser. Lists what a reader would find cut off, written over, or out of reach without scrolling sideways. */
export function findLayoutFaults() {
  const faults: string[] = [];
  const SLACK = 1;
  const where = (element) => `${element.closest('section')?.id ?? element.closest('[class]')?.className}`;
  const { scrollWidth, clientWidth } = document.documentElement;
  if (scrollWidth > clientWidth) faults.push(`the page is ${scrollWidth} px wide`);

  /** The box that an element must keep its text in: each that hides overflow, each cell and tile, and each card. */
  const FRAMES =
    'section, .stats > div, .table, pre, td, th, .treemap > svg, .tile, .inspector, .shares, body';
  const lines = [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const [node, parent] = [texts.currentNode, texts.currentNode.parentElement];
    const text = node.textContent.trim();
    if (text === '' || parent.closest('script, title, option')) continue;
    const range = document.createRange();
    range.setStart(node, node.textContent.indexOf(text));
    range.setEnd(node, node.textContent.indexOf(text) + text.length);
    // Rows that have scrolled out of a long list lie over what follows it, unseen.
    const scroller = parent.closest('.table, .shares, pre');
    for (const box of range.getClientRects()) {
      if (box.width < SLACK) continue;
      for (let frame = parent.closest(FRAMES); frame; frame = frame.parentElement.closest(FRAMES)) {
        const edges = (frame.matches('svg') ? frame.querySelector('rect') : frame).getBoundingClientRect();
        // A space at the end of a wrapped line of code hangs over the edge.
        const slack = /\s/.test(text) && parent.closest('code, pre, .code') ? 10 : SLACK;
        const isCutBelow = frame.matches('svg, .tile') && box.bottom > edges.bottom + SLACK;
        if (box.left < edges.left - SLACK || box.right > edges.right + slack || isCutBelow) {
          faults.push(`${where(parent)}: "${text}" runs out of its ${frame.localName}`);
          break;
        }
      }
      lines.push({ text, box, parent, scroller });
    }
  }

  lines.sort((a, b) => a.box.top - b.box.top);
  for (const [index, a] of lines.entries()) {
    for (let next = index + 1; next < lines.length && lines[next].box.top < a.box.bottom - 3; next++) {
      const b = lines[next];
      const shared = Math.min(a.box.right, b.box.right) - Math.max(a.box.left, b.box.left);
      if (a.scroller === b.scroller && shared > SLACK)
        faults.push(`${where(a.parent)}: "${a.text}" overlaps "${b.text}"`);
    }
  }

  for (const element of document.querySelectorAll('main *')) {
    if (!(element instanceof HTMLElement) || element.matches('input, select')) continue;
    if (
      element.scrollWidth > element.clientWidth + SLACK &&
      getComputedStyle(element).overflowX !== 'visible'
    )
      faults.push(`${where(element)}: a ${element.localName} scrolls sideways or is cut`);
  }
  return [...new Set(faults)].slice(0, 10);
}
