import { toByteString } from '../model/name.ts';

const ESCAPES: Record<string, string> = {
  n: '\n',
  r: '\r',
  t: '\t',
  a: '\x07',
  b: '\b',
  '"': '"',
  '\\': '\\',
};

/** Undoes redis-cli's backslash escapes. One that it does not write stays as it is. */
export function unescape(key: Uint8Array | string): Buffer<ArrayBuffer> {
  const bytes = toByteString(key).replace(/\\(x[0-9a-fA-F]{2}|.)/g, (whole, code: string) =>
    code.length === 3 ? String.fromCharCode(parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? whole),
  );
  return Buffer.from(bytes, 'latin1');
}
