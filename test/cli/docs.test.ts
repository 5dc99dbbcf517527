import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const PAGES = ['README.md', ...globSync('docs/*.md')];

/** A page without its code blocks, in which `#` starts no heading and brackets make no link. */
const proseOf = (page) => readFileSync(page, 'utf8').replace(/^```[^]*?^```/gm, '');

/** The anchors that GitHub gives the headings of a page. */
const anchorsOf = (page) =>
  Array.from(proseOf(page).matchAll(/^#+ (.+)$/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

function relativeLinksOf(page) {
  const text = proseOf(page).replace(/`[^`\n]*`/g, '');
  return Array.from(text.matchAll(/\]\((?![a-z]+:)([^)\s]+)\)/g), ([, link]) => {
    const [path, anchor] = link.split('#');
    return { link, file: path ? join(dirname(page), path) : page, anchor };
  });
}

const resolves = ({ file, anchor }) => existsSync(file) && (!anchor || anchorsOf(file).includes(anchor));

test.each(PAGES)('every relative link and anchor in %s resolves', (page) => {
  const broken = relativeLinksOf(page).filter((link) => !resolves(link));
  expect(broken.map(({ link }) => link)).toEqual([]);
});

test('the README links to every page of the manual', () => {
  const linked = relativeLinksOf('README.md').map(({ file }) => file);
  expect(globSync('docs/*.md').filter((page) => !linked.includes(page))).toEqual([]);
});
