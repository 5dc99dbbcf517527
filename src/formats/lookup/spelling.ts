// Single keys, spelled as redis-cli spells them.
import { InputError } from '../../model/errors.ts';
import { toByteString, toBytes, type ByteString } from '../../model/name.ts';
import { unescape } from '../escapes.ts';

type Escape = 'redis' | 'none';

const WORD = /"((?:[^"\\]|\\.)*)"(?=[ \t]|$)|'([^']*)'(?=[ \t]|$)|[^ \t]+/gs;

/** `text` has one byte to a character. */
export function keyBytes(text: string, isEscaped: boolean): Buffer {
  const bytes = toBytes(text as ByteString);
  return isEscaped ? unescape(bytes) : bytes;
}

/** The bytes of a key given as an argument. */
export function keyFromArgument(text: string, escape?: Escape): Uint8Array {
  return keyBytes(typedBytes(text), escape === 'redis');
}

/** Keys typed with spaces between them. Quotes keep one together, and escapes work inside double quotes. */
export function keysFromLine(line: string, escape?: Escape): Uint8Array[] {
  return [...typedBytes(line).matchAll(WORD)].map(([word, double, single]) => {
    if (double !== undefined) return keyBytes(double, escape !== 'none');
    if (single !== undefined) return keyBytes(single, false);
    if (/^["']/.test(word)) {
      throw new InputError(
        'bad-key',
        'A quote is not closed. End the key with the same quote, then a space.',
      );
    }
    return keyBytes(word, escape === 'redis');
  });
}

/** Node has by now replaced any byte that is not UTF-8, which would change the slot. */
function typedBytes(text: string): ByteString {
  if (!text.includes('\ufffd')) return toByteString(text);
  throw new InputError(
    'bad-key',
    'A key has bytes that are not UTF-8, and they do not survive being typed. Write them as \\xhh with --escape redis, or pipe the key in.',
  );
}
