import { replaceHidden } from '../../model/hidden.ts';

const LINE_LENGTH = 110;
const PART_LENGTH = 1 << 15;

/** Indented for reading, but with each small record and each list of numbers on one line. */
export function toJson(result: object): string {
  return [...jsonParts(result)].join('');
}

/** The same text in parts, so that 65,000 groups need not be in memory as text all at once. */
export function* jsonParts(result: object): Generator<string> {
  let text = '{';
  for (const [name, value] of Object.entries(result)) {
    if (value === undefined) continue;
    text += `${text === '{' ? '' : ','}\n  ${JSON.stringify(name)}: `;
    if (!Array.isArray(value) || isFlat(value)) {
      text += layOut(value, '  ');
      continue;
    }
    for (const [index, item] of value.entries()) {
      if (text.length > PART_LENGTH) {
        yield replaceHidden(text, unicodeEscape);
        text = '';
      }
      text += `${index === 0 ? '[' : ','}\n    ${layOut(item, '    ')}`;
    }
    text += '\n  ]';
  }
  yield `${replaceHidden(`${text}\n}`, unicodeEscape)}\n`;
}

function layOut(value: unknown, indent: string): string {
  if (isFlat(value)) return JSON.stringify(value) ?? 'null';
  const inner = `${indent}  `;
  if (Array.isArray(value)) {
    return `[\n${value.map((item) => inner + layOut(item, inner)).join(',\n')}\n${indent}]`;
  }
  const entries = Object.entries(value as object).filter(([, item]) => item !== undefined);
  const members = entries.map(([name, item]) => `${JSON.stringify(name)}: ${layOut(item, inner)}`);
  if (members.length === 0) return '{}';
  const line = `{ ${members.join(', ')} }`;
  if (indent !== '' && indent.length + line.length <= LINE_LENGTH && !line.includes('\n')) return line;
  return `{\n${inner}${members.join(`,\n${inner}`)}\n${indent}}`;
}

function isFlat(value: unknown): boolean {
  if (!Array.isArray(value)) return typeof value !== 'object' || value === null;
  return value.every((item) => typeof item !== 'string' && isFlat(item));
}

function unicodeEscape(character: string): string {
  return character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
