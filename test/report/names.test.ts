import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { printable } from '../../src/report/escape.ts';
import { abridgeName, nameSpan, nameText, nodeLabel } from '../../src/report/cells.ts';
import { HIDDEN, HOSTILE_NAMES, named } from './samples.ts';

function bytesMeantBy(text) {
  const parts = text.split(/\\x([\da-f]{2})/i);
  return Buffer.concat(parts.map((part, index) => Buffer.from(part, index % 2 ? 'hex' : 'utf8')));
}

describe('a name as text', () => {
  it.each([
    ['user:1', 'user:1'],
    ['用户:é', '用户:é'],
    ['App\\Models\\User', 'App\\Models\\User'],
    ['a\x1b[0m\n', 'a\\x1b[0m\\x0a'],
    ['a\\x1b', 'a\\x5cx1b'],
    [' a b ', '\\x20a b\\x20'],
    ['a\u00a0b\u202e', 'a\\xc2\\xa0b\\xe2\\x80\\xae'],
    [Buffer.from([0x61, 0xff, 0xc3, 0xa9, 0xc3]), 'a\\xffé\\xc3'],
  ])('shows %j as %s', (name, text) => {
    expect(nameText('key', named('key', name))).toBe(text);
  });

  it('hides nothing and loses nothing, whatever the bytes', async () => {
    const piece = fc.oneof(
      fc.uint8Array({ maxLength: 3 }),
      fc.constantFrom('\\', 'x', '4', 'A', ' ', '\ufeff', ...HOSTILE_NAMES),
      fc.string({ unit: 'binary', maxLength: 2 }),
    );
    const property = fc.property(fc.array(piece), (pieces) => {
      const bytes = Buffer.concat(pieces.map((each) => Buffer.from(each)));
      const text = nameText('key', named('key', bytes));
      expect(text).not.toMatch(HIDDEN);
      expect(bytesMeantBy(text).toString('hex')).toBe(bytes.toString('hex'));
    });
    await fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  it('marks an empty name, a cut name and a tag', () => {
    expect(nameSpan('key', named('key', ''))).toEqual({ text: '(empty)', tone: 'muted' });
    expect(nameSpan('key', named('key', 'start', 9000))).toEqual({ text: 'start…', code: true });
    expect(nameSpan('tag', named('tag', 'acme'))).toEqual({ text: '{acme}', code: true });
  });

  it('is never abridged inside an escape or a character', () => {
    for (let length = 6; length < 40; length++) {
      expect(abridgeName(`a${'\\xff'.repeat(50)}b`, length)).toMatch(/^a(\\xff)*…(\\xff)*b$/);
      expect(abridgeName(`a${'😀'.repeat(50)}b`, length)).toMatch(/^a😀*…😀*b$/u);
    }
  });
});

it('keeps the lines of a printable message', () => {
  expect(printable('one\ntwo\r\x9b')).toBe('one\ntwo\\x0d\\xc2\\x9b');
});

it('calls a node without an address by its id', () => {
  expect(nodeLabel({ id: '0123456789abcdef', address: '10.0.0.1:6379' })).toBe('10.0.0.1:6379');
  expect(nodeLabel({ id: '0123456789abcdef', address: '::1:6379' })).toBe('::1:6379');
  expect(nodeLabel({ id: '0123456789abcdef', address: ':0' })).toBe('01234567');
  expect(nodeLabel({ id: '0123456789abcdef', address: ':7000' })).toBe('01234567:7000');
});
