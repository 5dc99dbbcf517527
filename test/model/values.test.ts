import { expect, test } from 'vitest';
import { formatBytes, formatCount, parsePercent, parseSize } from '../../src/model/quantities.ts';
import { parseRanges, toRanges } from '../../src/model/slots.ts';

test('sizes follow redis.conf', () => {
  expect(['12', '1k', '1kb', '1G', '1gb', '1GiB', '1.5 mb'].map(parseSize)).toEqual([
    12,
    1e3,
    1024,
    1e9,
    2 ** 30,
    2 ** 30,
    1_572_864,
  ]);
  for (const text of ['', 'gb', '-1', '1 gigs', '1,5gb']) expect(() => parseSize(text)).toThrow(/not a size/);
});

test('a percentage needs its sign', () => {
  expect(['5%', '0.5 %', '0'].map(parsePercent)).toEqual([0.05, 0.005, 0]);
  expect(() => parsePercent('0.5')).toThrow(/not a percentage/);
});

test('figures keep three digits', () => {
  expect([0, 999, 1000, 10_235, 2 ** 30, -1536].map(formatBytes)).toEqual([
    '0 B',
    '999 B',
    '0.98 KiB',
    '10.0 KiB',
    '1.00 GiB',
    '-1.50 KiB',
  ]);
  expect([999, 1000, -1234567].map(formatCount)).toEqual(['999', '1,000', '-1,234,567']);
});

test('ranges are sorted and merged', () => {
  expect(toRanges([10, 2, 1, 9, 16383, 2])).toEqual([
    [1, 2],
    [9, 10],
    [16383, 16383],
  ]);
  expect(parseRanges('700, 0-600,500-601')).toEqual([
    [0, 601],
    [700, 700],
  ]);
  expect(['', '5-1', '16384', 'a'].map(parseRanges)).toEqual(Array(4).fill(undefined));
});
