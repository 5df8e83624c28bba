import { expect, test } from 'vitest';
import { caseById } from '../../../cases/index.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import { button, expectReadable, openPage, sees } from '../../../test/browser.ts';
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
  await sees(page.locator('.timeline h3')).toEqual([expect.stringContaining('recovery took 2 min 6 s')]);
  await sees(page.locator('.score b').last()).toEqual(['2 min 6 s ']);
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
  await status().toEqual(['You have changed a parameter. Press Run to see the effect.']);
  await page.getByRole('button', { name: 'Run' }).click();
  await status().toEqual(['This run is the preset, but with rps 100.']);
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

test('a sweep draws no point for a run that tested nothing, and gives every warning', async () => {
  const { page, visit, server } = await openPage('#/cases/hot-key?variant=naive&duration=25s&sweep=ttl=10s,30s,60s');
  await sees(page.locator('.sweep td')).toEqual(['200', 'not tested', 'not tested']);
  await sees(page.locator('.sweep .error')).toEqual(
    ['30s', '60s'].map((ttl) => expect.stringContaining(`ttl = ${ttl}: The key's expiry never happened`)),
  );
  const collapsing = await visit(`${server.url}/#/cases/on-call?variant=wait&sweep=retries=0,3`);
  await sees(collapsing.locator('.sweep .error')).toEqual([
    expect.stringMatching(/^With retries = 3: The system collapsed/),
  ]);
});

test.each([
  ['tll=10s', 'Remove it from the link'],
  ['tll=10s', 'Run'],
  ['variant=naiv', 'Remove it from the link'],
])('the mistyped %s goes with %s', async (typo, name) => {
  const { page } = await openPage(`#/cases/hot-key?rps=10&${typo}`);
  await sees(page.getByRole('alert')).toHaveLength(1);
  await button(page, name).click();
  await page.waitForSelector('.verdict');
  expect(page.url()).toMatch(/hot-key\?rps=10$/);
});

test('with several seeds, the bars of a column share a scale, and on a phone no figure leaves its cell', async () => {
  const { page } = await openPage('#/cases/on-call?seeds=3&metric=p99_wait_ms');
  await page.waitForSelector('.score');
  for (const width of [1280, 375]) {
    await page.setViewportSize({ width, height: 700 });
    const cells = await page.locator('.scoreboard tbody td').evaluateAll((all) =>
      all.map((cell) => ({
        track: cell.querySelector('.track').offsetWidth,
        spill: cell.scrollWidth - cell.clientWidth,
      })),
    );
    const tracks = cells.map(({ track }) => track);
    expect(Math.max(...tracks) - Math.min(...tracks)).toBeLessThanOrEqual(1);
    expect(cells.filter(({ spill }) => spill > 0)).toEqual([]);
  }
});

test('on paper a wide table is whole, and charts from a dark screen have the light colours', async () => {
  const values = Array.from({ length: 14 }, (_, at) => 100 + at);
  const { page } = await openPage(`#/cases/hot-key?variant=no-cache&metric=max_wait_ms&sweep=rps=${values}`);
  const drawn = () =>
    expect.poll(() => page.locator('.sweep canvas').evaluate((canvas) => canvas.toDataURL()), { timeout: 30_000 });
  await page.waitForSelector('.sweep canvas');
  const light = await page.locator('.sweep canvas').evaluate((canvas) => canvas.toDataURL());
  await page.emulateMedia({ colorScheme: 'dark' });
  await drawn().not.toBe(light);
  await page.evaluate(() => dispatchEvent(new Event('beforeprint')));
  await drawn().toBe(light);

  // The width of A4, less its margins.
  await page.setViewportSize({ width: 700, height: 1000 });
  await page.emulateMedia({ media: 'print' });
  const { x, width } = await page.locator('.sweep table').boundingBox();
  expect(x + width).toBeLessThanOrEqual(700);
});

test.each([
  ['primitives', 'variant=lazy,file-lock', /^Every variant made 1 computation/],
  ['redis-eviction', '', /\w/],
])('%s waits to be asked, and then runs on real processes', async (id, query, verdict) => {
  const { page, server } = await openPage(`#/cases/${id}`);
  await button(page, 'Run').waitFor();
  expect(await page.locator('progress, .verdict').count()).toBe(0);
  if (query) await page.goto(`${server.url}/#/cases/${id}?${query}&clock=live`);
  else await button(page, 'Run').click();
  await page.waitForSelector('.verdict', { timeout: 300_000 });
  await sees(page.locator('.verdict')).toEqual([expect.stringMatching(verdict)]);
  expect(await page.locator('.scoreboard tbody tr').count()).toBeGreaterThan(1);
  if (id === 'redis-eviction')
    await sees(page.locator('h2')).toContainEqual(expect.stringContaining('keys that survived'));
  await expectReadable(page);
});
