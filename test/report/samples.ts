import { nameFields, toByteString } from '../../src/model/name.ts';

/** What must never reach a reader raw. The newline is the layouts' own. */
export const HIDDEN = /(?!\n)[\p{Cc}\p{Cf}\u2028\u2029\p{Default_Ignorable_Code_Point}]/u;

export const HOSTILE_NAMES = [
  '</script><script>document.title="owned"</script>',
  '"><img src=x onerror=document.title=`owned`>',
  '</title></svg><!--',
  '&lt;b&gt; &amp;',
  '[link](x) ![image](x) **bold** `tick` a|b a\\|b',
  '=1+1',
  '+1+1',
  '-1+1',
  '@SUM(1)',
  '\t=1+1',
  'a;=1+1',
  'clear\x1b[2J\x07\x9b2J',
  'two\r\n# lines',
  'flip\u202egnp.exe\u2066',
  'zero\u200bwidth\u3164\ufe0f\u{e0041}\u2028',
  '__proto__',
  '用户:購入履歴:😀',
];

export function named(field, bytes, nameLength = Buffer.from(bytes).length) {
  return nameFields(field, { name: toByteString(bytes), nameLength });
}

export function documentOf(blocks, rest = {}) {
  return {
    title: 'Title',
    verdict: { tone: 'good', text: 'Verdict.' },
    advice: [],
    warnings: [],
    sections: [{ id: 'section', title: 'Section', blocks }],
    ...rest,
  } as never;
}

/** A document with a text in every place that takes one. */
export function documentFullOf(text) {
  const blocks = [
    { kind: 'paragraph', text: [text, { text, code: true }] },
    { kind: 'list', items: [text] },
    { kind: 'table', columns: [{ title: text, shrink: true }], rows: [[text], [{ value: 1, text }]] },
    { kind: 'histogram', values: [1], firstLabel: text, lastLabel: text, format: () => text },
    { kind: 'commands', lines: [text] },
  ];
  return documentOf([], {
    title: text,
    verdict: { tone: 'bad', text },
    advice: [text],
    warnings: [text],
    sections: [{ id: 'section', title: text, blocks }],
  });
}
