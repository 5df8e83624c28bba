import AxeBuilder from '@axe-core/playwright';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { testServer } from './http.ts';
import { findProgram } from './processes.ts';

/** A page that fails the test if it throws, breaks its content security policy, or asks another host for anything. */
export async function openPage(address = '', settings = {}, ownServer = undefined) {
  const server = ownServer ?? (await testServer(settings));
  const browser = await chromium.launch({
    executablePath: findProgram('chromium'),
    args: ['--disable-background-networking'],
  });
  const faults = [];
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  /** As another person: it shares no storage with the other pages. */
  async function visit(url, viewport = { width: 1280, height: 720 }) {
    const page = await (await browser.newContext({ viewport })).newPage();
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

/** Waits for what takes dozens of simulations. How long they take is no part of a test. */
export const simulated = (locator) => locator.first().waitFor({ timeout: 300_000 });

/** Passes axe's rules, is no wider than its screen, has no text under 12 px, and explains nothing only on hover. */
export async function expectReadable(...pages) {
  for (const page of pages) {
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().options({ preload: false }).analyze();
    const layout = await page.evaluate(() => ({
      overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
      hoverOnly: document.querySelectorAll('main [title]').length,
      tiny: [...document.querySelectorAll('main *')]
        .filter((element) => element.textContent && Number.parseFloat(getComputedStyle(element).fontSize) < 12)
        .map((element) => element.textContent),
    }));
    expect({
      url: page.url(),
      violations: violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      ...layout,
    }).toEqual({ url: page.url(), violations: [], overflow: 0, hoverOnly: 0, tiny: [] });
  }
}

export const button = (page, name) => page.getByRole('button', { name, exact: typeof name === 'string' });

/** Replaces all that the editor with this label holds. */
export async function typeInto(page, label, text) {
  await page.getByLabel(label, { exact: true }).focus();
  await page.keyboard.press('Control+a');
  await page.keyboard.press('Backspace');
  await page.keyboard.insertText(text);
}

/** The lines of an editor that are on its screen. */
export const seesInEditor = (page) =>
  expect.poll(async () => (await page.locator('.cm-line').allTextContents()).join('\n'), { timeout: 30_000 });

export const expectInView = (locator) =>
  expect
    .poll(
      () =>
        locator.first().evaluate((element) => {
          const { top, bottom, right } = element.getBoundingClientRect();
          return top >= 0 && bottom <= innerHeight && right <= innerWidth;
        }),
      { timeout: 30_000 },
    )
    .toBe(true);

/** Replaces the exercise's code, and checks it. */
export async function submitCode(page, code) {
  await typeInto(page, 'Your cache', code);
  await page.keyboard.press('Control+Enter');
}
