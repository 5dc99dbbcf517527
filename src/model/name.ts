import { isUtf8 } from 'node:buffer';

/** Bytes held one to a character, so that they sort, compare and key a Map exactly as bytes do. */
export type ByteString = string & { readonly __brand: 'ByteString' };

export function toByteString(source: Uint8Array | string): ByteString {
  return Buffer.from(source).toString('latin1') as ByteString;
}

export function toBytes(name: ByteString): Buffer {
  return Buffer.from(name, 'latin1');
}

/** A key, hash tag or prefix. Only the start of a very long one is kept, which bounds memory. */
export interface Name {
  name: ByteString;
  /** The true length in bytes: more than `name.length` where the name was cut. */
  nameLength: number;
  /** On a pseudonym: where the real name sorts in its list, so that ties break as they would have. */
  rank?: number;
}

export function compareNames(a: Name, b: Name): number {
  if (a.rank !== undefined && b.rank !== undefined) return a.rank - b.rank;
  if (a.name === b.name) return a.nameLength - b.nameLength;
  return a.name < b.name ? -1 : 1;
}

/** A name in a result: `key`, with `keyHex` if it is not UTF-8 and `keyLength` if it was cut. */
export type NameFields<Field extends string> = Record<Field, string> &
  Partial<Record<`${Field}Hex`, string> & Record<`${Field}Length`, number>>;

export function nameFields<Field extends string>(
  field: Field,
  { name, nameLength }: Name,
): NameFields<Field> {
  const bytes = toBytes(name);
  return {
    [field]: bytes.toString(),
    ...(isUtf8(bytes) ? {} : { [`${field}Hex`]: bytes.toString('hex') }),
    ...(nameLength > name.length ? { [`${field}Length`]: nameLength } : {}),
  } as NameFields<Field>;
}
