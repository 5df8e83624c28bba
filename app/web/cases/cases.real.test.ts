import { expect, test } from 'vitest';
import { caseById } from '../../../cases/index.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import { openPage, sees } from '../../../test/browser.ts';
import { reportOf } from '../../../test/cases.ts';
import { perSecond } from './per-second.ts';

test.each(['reconnect', 'spike', 'cron', 'load-shedding'])('the charts of %s agree with its table', async (id) => {
  const { variants, interval_ms } = await reportOf(caseById(id), {});
  for (const { timeline, metrics } of variants) {
    const drawn = Math.max(...perSecond(timeline, 'origin_arrivals', interval_ms));
    expect(drawn).toBeLessThanOrEqual(metrics.peak_origin_rps);
    expect(drawn).toBeGreaterThan(0.85 * metrics.peak_origin_rps);
    expect(sum(timeline.map(({ unserved }) => unserved))).toBe(metrics.requests - metrics.succeeded);
  }
});

test('a recovery is timed as in the table, and a mix of costs gets no line for its capacity', async () => {
  const { page, visit, server } = await openPage(
    '#/cases/retry-storm?preset=metastable&variant=no-retry&metric=recovery_ms',
  );
  await sees(page.locator('.timeline h3')).toEqual([expect.stringContaining('recovery took 126 s')]);
  await sees(page.locator('.score b').last()).toEqual(['126 s ']);
  await sees(page.locator('figcaption').first()).toEqual([expect.stringContaining('capacity')]);
  const mixed = await visit(`${server.url}/#/cases/load-shedding`);
  await sees(mixed.locator('figcaption').first()).toEqual([expect.stringMatching(/^origin calls \/ s peak [\d,]+ $/)]);
});

test("a preset's summary stands only over the preset's own figures", async () => {
  const { page } = await openPage('#/cases/hot-key?variant=naive&rps=10');
  const status = () => sees(page.locator('.case-form [role=status]'));
  await page.getByLabel('preset').selectOption('flash-sale');
  await sees(page.locator('.score b').first()).toEqual(['2,000 ']);
  await status().toEqual([expect.stringMatching(/^5,000 requests a second/)]);
  await page.getByText('Parameters, variants and sweep').click();
  await page.getByLabel('rps').fill('100');
  await status().toEqual(['Changed: press Run to see it.']);
  await page.getByRole('button', { name: 'Run' }).click();
  await status().toEqual(['The preset, but with rps 100.']);
  await page.getByLabel('soft fraction').fill('2');
  await page.keyboard.press('Enter');
  await sees(page.getByRole('alert')).toEqual([expect.stringMatching(/^soft fraction accepts/)]);
});

test('a sweep: its error, a scale on which every line shows, and a link that keeps the metric', async () => {
  const { page, visit } = await openPage('#/cases/hot-key?pool=20&variant=no-cache,naive&sweep=ttl=10,60');
  await sees(page.locator('.field:has([name=sweep]) [role=alert]')).toHaveLength(1);
  await page.getByLabel('sweep', { exact: true }).fill('rps=100,500');
  await page.keyboard.press('Enter');
  await sees(page.locator('.sweep h2')).toEqual(['against rps The vertical scale is logarithmic.']);
  await page.getByLabel('Metric to plot').selectOption('requests');
  await sees(page.locator('.reproduce pre').first()).toEqual([expect.stringContaining('metric=requests')]);
  const shared = await visit(await page.locator('.reproduce pre').first().textContent());
  await sees(shared.locator('.sweep td')).toEqual(await page.locator('.sweep td').allTextContents());
});

test('on a projector, the metric in focus and the winners are on the first screen', async () => {
  const { visit, server } = await openPage();
  const page = await visit(`${server.url}/#/cases/hot-key?metric=hit_rate`, { width: 1920, height: 1080 });
  await sees(page.locator('.scoreboard thead th').last()).toEqual(['hit rate ']);
  expect((await page.locator('.scoreboard tbody tr').last().boundingBox()).y).toBeLessThan(1000);
  await sees(page.locator('.timeline h3').nth(1)).toEqual([expect.stringContaining('✓ best')]);
});
