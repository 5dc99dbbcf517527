import { replaceHidden } from '../../model/hidden.ts';

const LINE_LENGTH = 110;

/** Indented for reading, but with each small record and each list of numbers on one line. */
export function toJson(result: object): string {
  return `${replaceHidden(layOut(result, ''), unicodeEscape)}\n`;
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
