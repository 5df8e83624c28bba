import { expect, test } from 'vitest';
import { button, expectInView, openPage, sees } from '../../../test/browser.ts';
import { testServer } from '../../../test/http.ts';
import { serve, start } from '../../../test/processes.ts';
import { testRedis } from '../../../test/redis.ts';
import { burstVariantNames } from '../../lab/variants.ts';

const COLD = ['16', '16', '0', '1', '1', '15'];
const WARM = [...'000000'];
const figures = (page) => sees(page.locator('.figures dd'));
const sendButton = (page) => page.getByRole('button', { name: 'Send the burst' });

/** Later than the second half of a double click. */
async function sendAgain(page) {
  await page.waitForTimeout(500);
  await sendButton(page).click();
}

test('a link, Back, a double click and the curl lines all meet a cold key; only Send again does not', async () => {
  const { page, visit } = await openPage('#/burst?key=k', { ttl: '1h' });
  await figures(page).toEqual(COLD);
  await sees(page.locator('.note').first()).toEqual([expect.stringContaining('4 running and 12 queued')]);
  await sees(page.getByLabel('left', { exact: true }).locator('option')).toEqual(burstVariantNames);
  const other = await visit(page.url());
  await figures(other).toEqual(COLD);
  await other.getByRole('button', { name: 'Reset' }).click();

  await sendAgain(page);
  await figures(page).toEqual(WARM);
  await sees(page.locator('.note').first()).toEqual([expect.stringContaining('press Reset')]);
  await page.getByRole('link', { name: 'Cases' }).click();
  await page.goBack();
  await figures(page).toEqual(COLD);

  await page.getByLabel('key').fill('new');
  await sendButton(page).dblclick({ delay: 100 });
  await sees(page.locator('.entries code')).toContain('new');
  await figures(page).toEqual(COLD);

  await page.getByLabel('left', { exact: true }).selectOption('late-registration');
  await sendButton(page).click();
  await sees(page.locator('.reproduce pre').last()).toEqual([
    expect.stringContaining('late-registration,singleflight'),
  ]);
  const [, curl, load] = await page.locator('.reproduce pre').allTextContents();
  const { stdout } = await start('sh', ['-c', `${curl}\n${curl}`]).ended;
  expect(stdout.match(/(?<="origin_computations": )\d+/g)).toEqual(['16', '1', '16', '1']);
  const loaded = await start('sh', ['-c', load.replace('npx --no stampede', 'node bin/stampede.js')]).ended;
  expect(loaded.stdout).toContain('with late-registration');
});

test('entries show their TTLs in figures, on one scale', async () => {
  const { page } = await openPage('', { ttl: '100s' });
  for (const key of 'abcd') {
    await page.getByLabel('key').fill(key);
    await sendButton(page).click();
    await sees(page.locator('.entries code').filter({ hasText: key })).toHaveLength(2);
  }
  const bars = await page
    .locator('.entries li:has(.life)')
    .evaluateAll((rows) =>
      rows.map((row) => [
        Number(/[\d.]+/.exec(row.querySelector('.ttl').textContent)),
        row.querySelector('.life').offsetWidth,
      ]),
    );
  expect(new Set(bars.map(([ttl]) => ttl)).size).toBeGreaterThan(1);
  for (const [ttl, width] of bars) expect(width / ttl / (bars[0][1] / bars[0][0])).toBeCloseTo(1, 1);
});

test('a stale answer and its refresh are drawn, and win nobody a badge', async () => {
  const { page } = await openPage('#/burst?key=k', { ttl: '60s', soft_fraction: '0.01' });
  await sees(page.locator('.entries b')).toEqual(['stale', 'stale']);
  await sendAgain(page);
  await expect.poll(() => page.locator('rect.stale').count(), { timeout: 30_000 }).toBe(16);
  await figures(page).toEqual(['16', '16', '0', '1', '1', '0']);
  expect([await page.locator('rect.refresh').count(), await page.locator('.badge').count()]).toEqual([1, 0]);
});

test('the side that can run shows; a long burst has progress, and after Cancel the next does not wait', async () => {
  const { page } = await openPage('#/burst?concurrency=10,000');
  await figures(page).toEqual([...'–––', '1', '1', '9,999']);
  await sees(page.locator('.callers.refused')).toEqual([
    expect.stringMatching(/did not run: callers accepts at most 3,000/),
  ]);
  await sees(page.locator('.reproduce dt')).toEqual(['Link', 'curl']);

  await page.getByLabel('callers', { exact: true }).fill('2800');
  await page.getByLabel('key').fill('long');
  await sendButton(page).click();
  await expect
    .poll(() => page.locator('progress').evaluate((bar) => bar.value), { timeout: 30_000 })
    .toBeGreaterThan(0);
  await page.setViewportSize({ width: 375, height: 700 });
  await page.getByLabel('key').scrollIntoViewIfNeeded();
  await expectInView(page.locator('.run-progress'));
  await page.getByRole('button', { name: 'Cancel' }).click();
  await page.getByLabel('callers', { exact: true }).fill('16 ');
  await sendButton(page).click();
  await figures(page).toEqual(COLD);
});

test('every page recovers by itself when the server is back', async () => {
  const first = await serve();
  const { page, visit } = await openPage('', {}, first);
  const pages = [page, await visit(first.url), await visit(first.url), await visit(`${first.url}/#/cases`)];
  first.child.kill('SIGTERM');
  await first.ended;
  await sees(page.locator('.entries')).toEqual(Array(2).fill('The lab did not answer, so the entries are not known.'));
  for (const [at, name] of ['Cases', 'Exercise', 'Your system', 'Burst'].entries()) {
    await pages[at].getByRole('link', { name, exact: true }).click();
    await sees(pages[at].getByRole('alert')).toEqual([expect.stringContaining('keeps trying')]);
  }
  await testServer({}, { port: Number(new URL(first.url).port) });
  for (const [at, ready] of ['.case-list', '.steps', '.diagram'].entries()) await pages[at].waitForSelector(ready);
  await sees(pages[3].getByLabel('right', { exact: true }).locator('option')).toEqual(burstVariantNames);
  await sees(pages[3].getByRole('alert')).toEqual([]);
});

test('a server that hangs is explained, and the page goes on when it wakes', async () => {
  const server = await serve();
  const { page } = await openPage('', {}, server);
  await sendButton(page).waitFor();
  server.child.kill('SIGSTOP');
  try {
    await sendButton(page).click();
    await sees(page.getByRole('alert')).toEqual([expect.stringContaining('is not answering')]);
  } finally {
    server.child.kill('SIGCONT');
  }
  await figures(page).toEqual(COLD);
  await sees(page.getByRole('alert')).toEqual([]);
});

test('on Redis, a burst is cold and then warm, and its entries are in Redis', async () => {
  const redis = await testRedis();
  const { page } = await openPage('#/burst?key=tea', {}, await serve(['--redis', redis.url, '--ttl', '1h']));
  await figures(page).toEqual(COLD);
  await sees(page.locator('.entries code')).toEqual(['tea', 'tea']);
  expect((await redis.keys()).filter((key) => key.endsWith('entry:tea'))).toHaveLength(2);
  await sendAgain(page);
  await figures(page).toEqual(WARM);
});

test('a mistyped parameter of a link is named, and can be removed', async () => {
  const { page } = await openPage('#/burst?key=k&concurency=4');
  await sees(page.getByRole('alert')).toEqual([expect.stringContaining('"concurency" was ignored')]);
  await button(page, 'Remove it from the link').click();
  await sees(page.getByRole('alert')).toEqual([]);
  expect(page.url()).toMatch(/#\/burst\?key=k$/);
});
