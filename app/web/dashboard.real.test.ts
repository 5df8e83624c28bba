import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cases } from '../../cases/index.ts';
import { openPage, sees } from '../../test/browser.ts';
import { testServer } from '../../test/http.ts';
import { cli, scratchDirectory, start } from '../../test/processes.ts';

async function downloaded(page) {
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download JSON').click()]);
  return JSON.parse(readFileSync(await download.path(), 'utf8'));
}

test('a browser gets the page, with a content security policy, and curl gets JSON', async () => {
  const { send } = await testServer();
  for (const path of ['/', '/13/']) {
    const page = await send(path, { headers: { Accept: 'text/html,application/xml;q=0.9,*/*;q=0.8' } });
    expect([page.raw.slice(0, 9), page.headers['content-security-policy']]).toEqual([
      '<!doctype',
      expect.stringContaining("default-src 'none'"),
    ]);
    expect((await send(path, { headers: { Accept: '*/*' } })).body.routes).not.toEqual([]);
  }
  expect((await send('/13/assets/../../../package.json')).status).toBe(404);
});

test('a burst, by keyboard alone: the figures, each caller, ageing entries and a reset', async () => {
  const { page } = await openPage('', { ttl: '3s', jitter: '0', soft_fraction: '0.4' });
  await page.getByLabel('callers').focus();
  await page.keyboard.press('Enter');
  await sees(page.locator('.figures dd')).toEqual(['16', '16', '0', '1', '1', '15']);
  const drawn = (side, state) => page.locator('svg.callers').nth(side).locator(`rect.${state}`).count();
  expect([await drawn(0, 'origin'), await drawn(1, 'origin')]).toEqual([16, 1]);
  await sees(page.locator('.best h2')).toEqual([expect.stringContaining('singleflight')]);
  for (const state of ['stale', 'expired']) await sees(page.locator('.entries b')).toEqual([state, state]);
  await page.getByRole('button', { name: 'Reset' }).press('Enter');
  await sees(page.locator('.entries b')).toEqual([]);
});

test('2,000 callers are drawn in a bounded number of rows, and the one that computes still shows', async () => {
  const { page } = await openPage('#/burst?concurrency=2000&cost=2');
  await sees(page.locator('.figures dd')).toEqual(['2,000', '2,000', '0', '1', '1', '1,999']);
  expect(await page.locator('svg.callers rect').count()).toBeLessThan(500);
  expect((await page.locator('svg.callers').nth(1).locator('rect.origin').boundingBox()).height).toBeGreaterThan(4);
});

test('a case: its form, verdict, charts and lesson; and its link, curl and CLI all reproduce it', async () => {
  const { page, visit } = await openPage('#/cases');
  await sees(page.locator('.case-list code')).toHaveLength(cases.length);
  await page.getByRole('link', { name: /^mass-expiry/ }).click();
  await page.getByText('Parameters, variants and sweep').click();
  await page.getByLabel('keys', { exact: true }).fill('300');
  await page.getByLabel('singleflight', { exact: true }).uncheck();
  await page.getByRole('button', { name: 'Run' }).click();
  await sees(page.locator('.bar-charts figcaption .muted')).toEqual([
    'peak 300',
    expect.any(String),
    expect.any(String),
  ]);
  await sees(page.locator('.scoreboard .best th')).toEqual([expect.stringMatching(/^jitter ✓/)]);
  expect(await page.locator('.timeline canvas').count()).toBe(12);
  expect(await page.locator('.lesson').textContent()).toContain('Symptom');

  const report = await downloaded(page);
  const [link, curl, cli] = await page.locator('.reproduce pre').allTextContents();
  const shared = await visit(link);
  await sees(shared.locator('.verdict')).toEqual([report.verdict.sentence]);
  expect(await downloaded(shared)).toEqual(report);
  for (const command of [curl, `${cli.replace('npx --no stampede', 'node bin/stampede.js')} --json`]) {
    expect(JSON.parse((await start('sh', ['-c', command]).ended).stdout)).toEqual(report);
  }
});

test('a sweep plots a metric against the parameter', async () => {
  const { page } = await openPage('#/cases/hot-key?variant=naive&sweep=rps=100,200');
  await sees(page.locator('.sweep tbody td')).toEqual(['40', '80']);
  await page.getByLabel('Metric to plot').selectOption('requests');
  await sees(page.locator('.sweep tbody td')).toEqual(['2,500', '5,000']);
  expect(await page.locator('.sweep canvas').count()).toBe(1);
});

test('a live run streams its progress, and can be cancelled', async () => {
  const { page } = await openPage('#/cases/hot-key?variant=naive&clock=live&duration=60s&rps=10');
  await expect
    .poll(() => page.locator('progress').evaluate((bar) => bar.value), { timeout: 30_000 })
    .toBeGreaterThan(0);
  await page.getByRole('button', { name: 'Cancel' }).click();
  await sees(page.getByRole('status')).toEqual(['Cancelled.']);
});

test('an error appears beside the field that caused it, which gets the focus', async () => {
  const { page, visit, server } = await openPage('#/cases/hot-key?ttl=60');
  await sees(page.locator('.field:has([name=ttl]) [role=alert]')).toEqual([expect.stringContaining('with a unit')]);
  await expect.poll(() => page.evaluate(() => document.activeElement.name)).toBe('ttl');
  const burst = await visit(`${server.url}/#/burst?concurrency=0`);
  await sees(burst.locator('.field:has([name=concurrency]) [role=alert]')).toHaveLength(1);
});

test('a key full of HTML and shell syntax stays text, in the page and in the commands', async () => {
  const key = `<img src=x onerror="document.title='owned'">'; echo $(id) #`;
  const { page } = await openPage(`#/burst?${new URLSearchParams({ key, '<img src=x>': 'unknown' })}`);
  await sees(page.locator('.entries code')).toEqual([key, key]);
  expect([await page.locator('main img').count(), await page.title()]).toEqual([0, 'burst · stampede-lab']);
  const [, curl] = (await page.locator('.reproduce pre').nth(1).textContent()).split('\n');
  const words = execFileSync('sh', ['-c', curl.replace('curl', "printf '%s\\n'")], { encoding: 'utf8' });
  expect(new URL(words).searchParams.get('key')).toBe(key);
});

test('run --html writes the verdict and the command, also for a sweep and a case that is no scenario', async () => {
  const { visit } = await openPage();
  const path = join(scratchDirectory(), 'report.html');
  for (const args of [['hot-key', '--sweep', 'rps=50,100'], ['contention']]) {
    const { stdout } = await cli(['run', ...args, '--html', path, '--json']);
    const text = await (await visit(`file://${path}`)).locator('main').innerText();
    for (const { verdict } of [JSON.parse(stdout)].flat()) expect(text).toContain(verdict.sentence);
    expect(text).toContain(`npx --no stampede run ${args.join(' ')} --json`);
  }
});
