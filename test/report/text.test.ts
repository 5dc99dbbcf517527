import { stripVTControlCharacters } from 'node:util';
import stringWidth from 'string-width';
import { describe, expect, it } from 'vitest';
import { toText } from '../../src/report/output/text/layout.ts';
import { documentFullOf, documentOf, HIDDEN, HOSTILE_NAMES } from './samples.ts';

/** The lines of the only section, without their indent. */
function linesOf(block, options = {}) {
  const text = toText(documentOf([block]), options);
  return text
    .split('\n')
    .slice(3, -1)
    .map((line) => line.slice(2));
}

const keyTable = (names, rest = {}) => ({
  kind: 'table',
  columns: [
    { title: 'Key', shrink: true },
    { title: 'Bytes', align: 'right' },
  ],
  rows: names.map((text, index) => [
    { text, code: true },
    { value: 10 ** index, text: `${10 ** index}` },
  ]),
  ...rest,
});

describe('a table', () => {
  it('aligns its columns', () => {
    expect(linesOf(keyTable(['a', 'longer']))).toEqual(['Key     Bytes', 'a           1', 'longer     10']);
  });

  it('counts a wide character as two columns and an accent as none', () => {
    expect(linesOf(keyTable(['用户', 'e\u0301', '😀']))).toEqual([
      'Key   Bytes',
      '用户      1',
      'e\u0301        10',
      '😀      100',
    ]);
  });

  it.each([40, 61, 80, 100])('fits %i columns by cutting the middle out of long names', (width) => {
    const names = [`start:${'x'.repeat(300)}:end`, `start:${'字'.repeat(300)}:end`, '\x00'.repeat(300)];
    const lines = linesOf(keyTable(names), { width });
    expect(lines.map((line) => stringWidth(line))).toEqual(Array(4).fill(width - 2));
    expect(lines[1]).toMatch(/^start:x+…x+:end +1$/);
    expect(lines[3]).toMatch(/^(\\x00)+…(\\x00)+ +100$/);
  });

  it('wraps prose and headings instead of cutting them', () => {
    const columns = [
      { title: 'Primaries in a year', align: 'right' },
      { title: 'Months until full', align: 'right' },
      { title: 'Note', shrink: true },
    ];
    const note = 'one two three four five six seven eight nine ten';
    const lines = linesOf({ kind: 'table', columns, rows: [['3', '4', note]] }, { width: 40 });
    expect(
      lines
        .join(' ')
        .match(/[a-z]+/gi)
        ?.sort(),
    ).toEqual(`Primaries in a year Months until full Note ${note}`.split(' ').sort());
    expect(Math.max(...lines.map((line) => line.length))).toBeLessThanOrEqual(38);
  });

  it('cuts names where they are alike', () => {
    const alike = 'x'.repeat(40);
    const cut = (nameOf) => linesOf(keyTable([1, 2].map(nameOf)), { width: 40 })[2];
    expect(cut((number) => `${alike}${number}${'y'.repeat(20)}`)).toMatch(/^…x+2y+ /);
    expect(cut((number) => `${'y'.repeat(25)}${number}${alike}`)).toMatch(/^y+2x+… /);
  });

  it('wraps headings before it cuts an address', () => {
    const columns = [{ title: 'Primary', shrink: true }, { title: 'Peak of its maxmemory' }];
    const lines = linesOf({ kind: 'table', columns, rows: [['192.168.100.200:16379', '5%']] }, { width: 40 });
    expect(lines.at(-1)).toBe('192.168.100.200:16379  5%');
  });

  it('says how many rows it leaves out', () => {
    const table = keyTable(['a', 'b', 'c', 'd'], { brief: 2 });
    expect(linesOf(table).slice(3)).toEqual(['… 2 more rows with --verbose']);
    expect(linesOf(table, { verbose: true })).toHaveLength(5);
  });
});

it('draws bars to an eighth of a column, with their mark', () => {
  const bars = [
    { bar: 1 },
    { bar: 11 / 192 },
    { bar: 1e-9 },
    { bar: 0.25, mark: 0.5 },
    { bar: 0.75, mark: 0.5 },
  ];
  expect(linesOf({ kind: 'table', columns: [{ title: '' }], rows: bars.map((bar) => [bar]) })).toEqual([
    '████████████████████████',
    '█▍',
    '▏',
    '██████      │',
    '████████████│█████',
  ]);
});

describe('a histogram', () => {
  const histogram = (values) => ({
    kind: 'histogram',
    values,
    firstLabel: 'a',
    lastLabel: 'z',
    format: String,
  });

  it('shows its scale and the least of its values', () => {
    expect(linesOf(histogram([0, 1, 400, 800]))).toEqual([
      '800 ┤            ████',
      '    │            ████',
      '    │        ████████',
      '    │    ▁▁▁▁████████',
      '     a              z',
    ]);
  });

  it('keeps a spike when it has to narrow', () => {
    const lines = linesOf(histogram(Array.from({ length: 500 }, (_, at) => (at === 333 ? 9 : 1))), {
      width: 40,
    });
    expect(lines[0]).toMatch(/^9 ┤ +█$/);
    expect(Math.max(...lines.map((line) => line.length))).toBeLessThanOrEqual(38);
  });
});

it('wraps prose, but neither a figure from its unit nor a command', () => {
  expect(linesOf({ kind: 'paragraph', text: `${'x'.repeat(33)} 1.50 GiB left` }, { width: 40 })).toEqual([
    'x'.repeat(33),
    '1.50 GiB left',
  ]);
  const command = 'redis-cli  --cluster '.repeat(9).trim();
  expect(linesOf({ kind: 'commands', lines: [command] }, { width: 40 })).toEqual([command]);
});

it('shows detail only when verbose', () => {
  const sections = [
    { id: 'more', title: 'More', detail: true, blocks: [{ kind: 'paragraph', text: 'Detail.' }] },
  ];
  expect(toText(documentOf([], { sections }), {})).toBe('Verdict.\n');
  expect(toText(documentOf([], { sections }), { verbose: true })).toBe('Verdict.\n\nMore\n  Detail.\n');
});

it.each(HOSTILE_NAMES)('prints nothing hidden for %j, and colour changes no text', (name) => {
  const plain = toText(documentFullOf(name), {});
  const coloured = toText(documentFullOf(name), { color: true });
  expect(plain).not.toMatch(HIDDEN);
  expect(plain).not.toMatch(/^# lines/m);
  expect(coloured).not.toBe(plain);
  expect(stripVTControlCharacters(coloured)).toBe(plain);
});
