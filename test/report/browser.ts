import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';

const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

const executablePath =
  process.env.SLOTSCOPE_CHROMIUM ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
    .find((path) => existsSync(path));

/** For `describe.skipIf`. In CI nothing is skipped, so a missing browser fails. */
export const lacksBrowser = executablePath === undefined && process.env.CI !== 'true';

/** Gives a function that opens a file. Any error, dialog or request of that page fails the test. */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    if (!executablePath)
      throw new Error('Chromium is not on the PATH. Install it, or set SLOTSCOPE_CHROMIUM.');
    browser = await chromium.launch({ executablePath, args: QUIET });
  });
  afterAll(() => browser?.close());

  return async (path, options = {}) => {
    const url = pathToFileURL(path).href;
    const page = await browser.newPage({ offline: true, ...options });
    const faults: string[] = [];
    page.on('console', (message) => faults.push(message.text()));
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on('request', (request) => request.url() === url || faults.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    if (!('javaScriptEnabled' in options))
      await page.waitForSelector(':is(#slot-map, #tree):not(.live) >> nth=0', { state: 'detached' });
    return page;
  };
}
