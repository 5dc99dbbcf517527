// Runs in the browser, embedded as its own source text: it may use nothing from outside its body.
import type { TreeBranch, TreeChart } from '../../../charts.ts';
import type { Helpers } from './helpers.ts';

export async function activateTree(helpers: Helpers): Promise<void> {
  const frame = document.getElementById('tree');
  if (!frame) return;
  const { unpack, element, formatBytes, formatCount, formatPercent } = helpers;
  const find = <Found extends HTMLElement>(id: string): Found => frame.querySelector(`#tree-${id}`) as Found;
  const search = find<HTMLInputElement>('search');
  const choice = find<HTMLSelectElement>('node');
  const { root, measure } = await unpack<Omit<TreeChart, 'nodes'>>(frame.dataset.tree);
  const nodes = [...choice.options].slice(1);
  const format = measure === 'bytes' ? formatBytes : formatCount;
  const [LEVELS, LEAST_TILE, MOST_ROWS] = [3, 0.002, 200];

  const parents = new Map<TreeBranch, TreeBranch>();
  const adopt = (parent: TreeBranch): void =>
    parent.children.forEach((child) => {
      parents.set(child, parent);
      adopt(child);
    });
  adopt(root);
  let current = root;

  /** Its keys and load: on the chosen primary, if there is one. */
  function amountOf(branch: TreeBranch): number[] {
    if (choice.selectedIndex === 0) return [branch.keys, branch.load];
    return branch.nodes?.find(([node]) => node === choice.selectedIndex - 1)?.slice(1) ?? [0, 0];
  }
  const loadOf = (branch: TreeBranch): number => amountOf(branch)[1];
  const ranked = (branches: TreeBranch[]): TreeBranch[] =>
    branches.filter((branch) => amountOf(branch)[0] > 0).sort((a, b) => loadOf(b) - loadOf(a));
  const nameOf = (branch: TreeBranch): HTMLElement =>
    element(branch === root ? 'span' : 'code', {}, branch.label);

  function zoom(branch: TreeBranch): void {
    current = branch;
    search.value = '';
    draw();
    find('path').querySelector<HTMLElement>('[aria-current]')!.focus({ preventScroll: true });
  }

  function share(
    name: Node | string,
    [keys, load]: number[],
    whole: number,
    onclick?: () => void,
  ): HTMLElement {
    const part = load / whole || 0;
    const bar = element('i');
    bar.style.width = `${100 * part}%`;
    const details = [
      ...(measure === 'bytes' ? [`${formatCount(keys)} ${keys === 1 ? 'key' : 'keys'}`] : []),
      formatPercent(part),
    ];
    const figures = element(
      'span',
      {},
      element('b', {}, format(load)),
      ' ',
      element('small', {}, details.join(', ')),
    );
    return element(
      'li',
      {},
      element(onclick ? 'button' : 'div', { onclick }, element('span', {}, name), figures, bar),
    );
  }

  function tiles(parent: TreeBranch, levels: number): HTMLElement {
    const visible = ranked(parent.children).filter((child) => loadOf(child) > LEAST_TILE * loadOf(current));
    const columns = visible.map((child) => {
      const title = `${child.label}\n${format(loadOf(child))}`;
      // The tile above says how the name starts.
      const start = parent.label.slice(0, -1);
      const label = child.label.startsWith(start) ? `…${child.label.slice(start.length)}` : child.label;
      const tile = element(
        'div',
        { className: 'tile', title, onclick: () => zoom(child) },
        element('code', {}, label),
      );
      const column = element('div', {}, tile, ...(levels > 1 ? [tiles(child, levels - 1)] : []));
      column.style.width = `${(100 * loadOf(child)) / loadOf(parent)}%`;
      return column;
    });
    return element('div', { className: 'level' }, ...columns);
  }

  function hideLabelsThatDoNotFit(): void {
    const labels = [...find('levels').querySelectorAll<HTMLElement>('code')];
    for (const label of labels) label.hidden = false;
    for (const label of labels.filter((each) => each.offsetWidth > each.parentElement!.clientWidth))
      label.hidden = true;
  }

  function drawList(): void {
    const query = search.value.trim().toLowerCase();
    const whole = query ? root : current;
    const found = ranked(
      query
        ? [...parents.keys()].filter(({ label }) => label.toLowerCase().includes(query))
        : current.children,
    );
    const listed = found.slice(0, MOST_ROWS);
    const rows = listed.map((branch) =>
      share(nameOf(branch), amountOf(branch), loadOf(whole), () => zoom(branch)),
    );
    const rest = amountOf(whole).map((total, at) =>
      listed.reduce((left, each) => left - amountOf(each)[at], total),
    );
    if (!query && current.children.length > 0 && rest[0] > 0)
      rows.push(share('Lighter prefixes', rest, loadOf(whole)));
    find('list').replaceChildren(...rows);
    const place = choice.selectedIndex > 0 ? `, on ${choice.selectedOptions[0].text}` : '';
    const matches = `${formatCount(found.length)} of the ${formatCount(parents.size)} prefixes on this page`;
    const contents = rows.length > 0 ? `What it holds${place}` : `Nothing below this prefix${place}`;
    find('heading').textContent = query ? matches + place : contents;
  }

  function drawDetails(): void {
    const size = measure === 'bytes' ? [['Bytes', formatBytes(current.load)]] : [];
    const all = [
      ['Keys', formatCount(current.keys)],
      ...size,
      ['Of all', formatPercent(current.load / root.load || 0)],
    ];
    find('facts').replaceChildren(
      ...[...all, ...current.facts].flatMap(([label, text]) => [
        element('dt', {}, label),
        element('dd', {}, text),
      ]),
    );
    const rows = (current.nodes ?? [])
      .toSorted((a, b) => b[2] - a[2])
      .map(([node, ...amount]) => {
        const isChosen = choice.selectedIndex === node + 1;
        const choose = (): void => {
          choice.selectedIndex = isChosen ? 0 : node + 1;
          draw();
        };
        const row = share(nodes[node].text, amount, current.load, choice.hidden ? undefined : choose);
        row.title = nodes[node].value;
        row.classList.toggle('chosen', isChosen);
        return row;
      });
    find('nodes').replaceChildren(...rows);
  }

  function draw(): void {
    const path = [current];
    while (path[0] !== root) path.unshift(parents.get(path[0])!);
    find('path').replaceChildren(
      ...path.map((branch) =>
        element(
          'button',
          { onclick: () => zoom(branch), ariaCurrent: branch === current ? 'true' : null },
          nameOf(branch),
        ),
      ),
    );
    find('levels').replaceChildren(tiles(current, LEVELS));
    hideLabelsThatDoNotFit();
    drawList();
    drawDetails();
  }

  choice.hidden = nodes.length < 2 || [...parents.keys()].some((branch) => !branch.nodes);
  search.addEventListener('input', drawList);
  choice.addEventListener('change', draw);
  addEventListener('pageshow', draw);
  addEventListener('resize', hideLabelsThatDoNotFit);
  frame.classList.add('live');
  draw();
}
