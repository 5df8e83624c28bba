import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { testServer } from './http.ts';
import { findProgram, testWith } from './processes.ts';

export const browserTest = testWith('chromium');

/** A page that fails the test if it throws, breaks its content security policy, or asks another host for anything. */
export async function openPage(address = '', settings = {}) {
  const server = await testServer(settings);
  const browser = await chromium.launch({
    executablePath: findProgram('chromium'),
    args: ['--disable-background-networking'],
  });
  const faults = [];
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  async function visit(url) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
    page.on('pageerror', (error) => faults.push(error));
    page.on('console', (message) => message.text().includes('Content Security') && faults.push(message.text()));
    page.on(
      'request',
      (request) => request.url().includes(server.url) || request.url() === url || faults.push(request.url()),
    );
    await page.goto(url);
    return page;
  }
  return { server, visit, page: await visit(`${server.url}/${address}`) };
}

export const sees = (locator) => expect.poll(() => locator.allTextContents(), { timeout: 30_000 });
