// Whether a dump is JSON at all.
import type { TextStart } from './layout.ts';
import { AS_LIST } from './foreign.ts';
import type { Head } from './head.ts';

const SAMPLE_LINES = 64;
const STRING = /"(?:[^"\\\n]|\\.)*"/g;
const OPENING = /^\s*(\{\s*"([^"\\\n]|\\.)*"\s*:|\[\s*([{"]|\]\s*$))/;
/** librdb's `--flatten`: members with nothing around them. */
export const FLATTENED = /^\s*"([^"\\\n]|\\.)*" ?: ?["[{]/;

/** A key may begin like JSON, as `{"id":1}:cart` does; a list of such keys does not go on like it. */
export function looksLikeJson(head: Head, start: TextStart): boolean {
  const text = head.text.slice(start.offset);
  if (!OPENING.test(text) && !FLATTENED.test(text) && !/^(\[\]\s+)+\["/.test(text)) return false;
  const lines = head.lines(start, SAMPLE_LINES).map((line) => line.text);
  if (/"key"\s*:/.test(lines[0])) return true;
  const hasTail = /^[^"]*[\]}]\s*[^\s,[\]{}]/.test(lines[0].replace(STRING, ''));
  const plain = lines.filter((line) => !/^([\s"\]}]|[[{]\s*(["[\]{}]|$))/.test(line));
  return !hasTail && plain.length < lines.length / 2;
}

/** Under a comment or a title, JSON would pass for a list of keys. */
export function refuseBuriedJson(head: Head, start: TextStart): void {
  const [first, ...below] = head.lines(start, 4);
  const opening = below.find(
    (line) => /^\s*(\[\s*\{?\s*$|[[{].*"key"\s*:)/.test(line.text) && looksLikeJson(head, line),
  );
  if (!opening) return;
  throw head.refusal(
    'bad-json',
    `this is not JSON, but what follows from line ${opening.line} is. Remove what stands above it. ${AS_LIST}`,
    first,
  );
}
