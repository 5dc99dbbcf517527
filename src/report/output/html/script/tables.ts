// Runs in the browser, embedded as its own source text: it may use nothing from outside its body.
import type { Helpers } from './helpers.ts';

export function activateTables({ element, formatCount }: Helpers): void {
  const collator = new Intl.Collator('en', { numeric: true });

  function sortBy(heading: HTMLTableCellElement, body: HTMLTableSectionElement): void {
    const entries = [...body.rows].map((row) => {
      const { dataset, textContent } = row.cells[heading.cellIndex];
      return { row, text: textContent, value: Number(dataset.v ?? textContent) };
    });
    const numeric = entries.every(({ value }) => !Number.isNaN(value));
    // Figures start with the largest, names with the first.
    const descending = heading.ariaSort ? heading.ariaSort === 'ascending' : numeric;
    const sign = descending ? -1 : 1;
    entries.sort((a, b) => sign * (numeric ? a.value - b.value : collator.compare(a.text, b.text)));
    body.append(...entries.map(({ row }) => row));
    for (const other of heading.parentElement?.children ?? []) other.ariaSort = null;
    heading.ariaSort = descending ? 'descending' : 'ascending';
    body.closest('.table')!.scrollTop = 0;
  }

  /** A row matches by what it shows, and by the full names in its tooltips. */
  function filter(table: HTMLTableElement, query: string): void {
    const rows = [...table.tBodies[0].rows];
    for (const row of rows) {
      const titles = [...row.querySelectorAll<HTMLElement>('[title]')].map(({ title }) => title);
      const texts = [...[...row.cells].map(({ textContent }) => textContent), ...titles];
      row.hidden = !texts.some((text) => text.toLowerCase().includes(query));
    }
    const shown = query ? `${formatCount(rows.filter(({ hidden }) => !hidden).length)} of ` : '';
    table.caption!.textContent = `${shown}${formatCount(rows.length)} rows`;
  }

  for (const table of document.querySelectorAll('table')) {
    const [body] = table.tBodies;
    if (table.caption) {
      const field = element('input', { type: 'search', placeholder: 'Filter rows', autocomplete: 'off' });
      field.ariaLabel = `Filter ${table.parentElement!.ariaLabel}`;
      field.addEventListener('input', () => filter(table, field.value.trim().toLowerCase()));
      table.caption.ariaLive = 'polite';
      table.parentElement!.before(element('div', { className: 'tools scripted' }, field));
    }
    if (body.rows.length < 2 || table.classList.contains('fixed')) continue;
    for (const heading of table.querySelectorAll('th')) {
      if (heading.textContent === '') continue;
      heading.append(element('button', { onclick: () => sortBy(heading, body) }, ...heading.childNodes));
    }
  }
}
