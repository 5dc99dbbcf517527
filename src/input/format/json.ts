import type { TextStart } from '../layout.js';
import type { FormatOptions } from '../options.js';
import type { Decision, Head } from './head.js';

export function looksLikeJson(head: Head, start: TextStart): boolean {
  return /^\s*(\{\s*"[^"]*"\s*:|\[\s*[{"\]])/.test(head.text.slice(start.offset));
}

export function decideJson(_head: Head, start: TextStart, _options: FormatOptions): Decision {
  return { format: 'JSON', layout: { kind: 'json', start }, warnings: [] };
}
