import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { formatOfPath } from '../../src/report/render.ts';
import { toCsv } from '../../src/report/output/csv.ts';
import { toJson } from '../../src/report/output/json.ts';
import { toMarkdown } from '../../src/report/output/markdown.ts';
import { documentFullOf, documentOf, HIDDEN, HOSTILE_NAMES } from './samples.ts';

it('takes the format from an extension', () => {
  const paths = ['a.HTML', 'a.b.md', 'a.csv', 'a.json', 'a.txt', 'a.pdf', 'json'];
  expect(paths.map(formatOfPath)).toEqual(['html', 'markdown', 'csv', 'json', 'text', undefined, undefined]);
});

describe('JSON', () => {
  it('means what JSON.stringify means, with nothing hidden left raw', async () => {
    const property = fc.property(fc.jsonValue({ stringUnit: 'binary' }), (value) => {
      const result = { value, absent: undefined, holes: [undefined, Number.NaN, {}], HOSTILE_NAMES };
      expect(JSON.parse(toJson(result))).toEqual(JSON.parse(JSON.stringify(result)));
      expect(toJson(result)).not.toMatch(HIDDEN);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('keeps small records and lists of numbers on one line', () => {
    const result = {
      totals: { keys: 1 },
      ranges: [
        [0, 1],
        [5, 6],
      ],
      keys: Array(16384).fill(7),
    };
    expect(toJson(result).split('\n')).toEqual([
      '{',
      '  "totals": { "keys": 1 },',
      '  "ranges": [[0,1],[5,6]],',
      `  "keys": [${'7,'.repeat(16383)}7]`,
      '}',
      '',
    ]);
  });
});

describe('CSV', () => {
  it('holds no formula and nothing hidden', () => {
    const csv = toCsv({ header: ['name'], rows: HOSTILE_NAMES.map((name) => [name]) });
    expect(csv).not.toMatch(HIDDEN);
    for (const delimiter of [',', ';']) {
      const rows = parse(csv, { delimiter, from: 2 });
      expect(rows).toHaveLength(HOSTILE_NAMES.length);
      expect(rows.flat().filter((cell) => /^\s*[-+=@]/.test(cell))).toEqual([]);
    }
  });

  it('leaves numbers as numbers, and the unknown empty', () => {
    expect(toCsv({ header: ['a', 'b', 'c'], rows: [[-5, null, 'x,"y"']] })).toBe('a,b,c\n-5,,"x,""y"""\n');
  });
});

describe('Markdown', () => {
  const blockOf = (block) =>
    toMarkdown(documentOf([block]))
      .split('## Section\n\n')[1]
      .trimEnd();

  it('has the verdict, the warnings and every row', () => {
    const table = {
      kind: 'table',
      columns: [{ title: 'Key' }, { title: 'Bytes', align: 'right' }],
      rows: ['a', 'b', 'c'].map((text) => [
        { text, code: true },
        { value: 1, text: '1 B' },
      ]),
      brief: 1,
    };
    expect(toMarkdown(documentOf([table], { advice: ['Act.'], warnings: ['Mind.'] }))).toBe(
      '# Title\n\n**Verdict.**\n\nAct.\n\n> **Warning:** Mind.\n\n## Section\n\n' +
        '| Key | Bytes |\n| --- | --: |\n| `a` | 1 B |\n| `b` | 1 B |\n| `c` | 1 B |\n',
    );
  });

  it.each([
    ['<b>[a](b) *c* &amp;', '\\<b\\>\\[a\\](b) \\*c\\* \\&amp;'],
    ['1. one', '1\\. one'],
    ['- one', '\\- one'],
    [{ text: '`a``<b>', code: true }, '``` `a``<b> ```'],
    [
      [
        { text: 'a', code: true },
        { text: '<b>', code: true },
      ],
      '`a<b>`',
    ],
  ])('keeps %j text', (text, markdown) => {
    expect(blockOf({ kind: 'paragraph', text })).toBe(markdown);
  });

  it('lets no name end its cell, and no command its fence', () => {
    const rows = [[{ text: 'a|b\\|<c>', code: true }]];
    expect(blockOf({ kind: 'table', columns: [{ title: 'K' }], rows })).toContain('| `a\\|b\\x5c\\|<c>` |');
    expect(blockOf({ kind: 'commands', lines: ['```'] })).toBe('````sh\n```\n````');
  });

  it.each(HOSTILE_NAMES)('has nothing hidden for %j', (name) => {
    expect(toMarkdown(documentFullOf(name))).not.toMatch(HIDDEN);
    expect(toMarkdown(documentFullOf(name))).not.toMatch(/^# lines/m);
  });
});
