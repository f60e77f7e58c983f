// The machine's own Chromium, kept off the network.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

export function onPath(program) {
  const path = (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
  if (!path) throw new Error(`These tests need ${program} on the PATH. Run scripts/setup --tests.`);
  return path;
}

export function launchBrowser() {
  const args = [
    '--disable-background-networking',
    '--no-proxy-server',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ];
  return chromium.launch({ executablePath: onPath('chromium-headless-shell'), args });
}

/**
 * Opens a page for one test. The test fails if the page logs an error or a warning that `allowed` does not match,
 * throws, or asks for anything beyond the server or the file that it came from.
 */
export async function openPage(browser, address, { allowed = /$^/, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 800 }, ...options });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const { origin, protocol } = new URL(address);
  const home = protocol === 'file:' ? address.split('#')[0] : `${origin}/`;
  const problems = [];
  const requests = [];
  page.on('console', (message) => ['error', 'warning'].includes(message.type()) && problems.push(message.text()));
  page.on('pageerror', (error) => problems.push(error.stack));
  context.on('request', (request) => requests.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(problems.filter((text) => !allowed.test(text))).toEqual([]);
    expect(requests.filter((url) => !url.startsWith(home) && !url.startsWith(`blob:${home}`))).toEqual([]);
  });
  await page.goto(address);
  return { page, requests };
}

/** Retries until it holds. The deadline only catches a hang. */
export const soon = (read) => expect.poll(read, { timeout: 60_000, interval: 25 });

/** Whether some of the element is in the transcript's pane. */
export function isInView(locator) {
  return locator.evaluate((element) => {
    const [own, pane] = [element, element.closest('.transcript')].map((box) => box.getBoundingClientRect());
    return own.bottom > pane.top && own.top < pane.bottom;
  });
}

export const currentTurn = (page) => page.locator('.turn[aria-current]').getAttribute('data-turn').then(Number);
