// Runs in the browser, embedded as its own source text: it may use nothing from outside its body.

export function makeTablesSortable(): void {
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
  }

  for (const table of document.querySelectorAll('table')) {
    const [body] = table.tBodies;
    if (body.rows.length < 2) continue;
    for (const heading of table.querySelectorAll('th')) {
      if (heading.textContent === '') continue;
      const button = document.createElement('button');
      button.append(...heading.childNodes);
      button.addEventListener('click', () => sortBy(heading, body));
      heading.append(button);
    }
  }
}
