import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { times } from '../../../../shared/stats/numbers.ts';
import { expectReadable, openPage, sees } from '../../../../test/browser.ts';
import { savedLog, simulateIncident, written } from '../../../../test/logs.ts';
import { cli } from '../../../../test/processes.ts';

const HOME = { path: '/home', rps: 100, costMs: 800, ttlMs: 20_000 };
const CARTS = { path: '/cart', rps: 20, costMs: 50, keys: 300 };
const SHOP = { pages: [HOME, CARTS], pool: 10, timeoutMs: 3000, seconds: 64 };

test('the page for a postmortem tells each episode, and a key stays text in it', async () => {
  const key = '/<img/src=x/onerror=alert(1)>';
  const log = savedLog(written(simulateIncident({ ...SHOP, pages: [{ ...HOME, path: key }, CARTS] })));
  const path = join(dirname(log), 'postmortem.html');
  expect((await cli(['diagnose', log, '--html', path])).stdout).toMatch(/^failed +·+[▁-█]/m);
  const page = await (await openPage()).visit(`file://${path}`, { width: 375, height: 700 });
  await sees(page.locator('h3 + p').filter({ hasText: 'Other pages were affected' })).toEqual(
    times(2, () => expect.stringContaining(key)),
  );
  expect([await page.locator('img').count(), await page.getByRole('img', { name: /^failed/ }).count()]).toEqual([0, 3]);
  await sees(page.locator('h1 + p')).toEqual([
    expect.stringMatching(/lasted \d+ s in all\. [\d,]+ of the [\d,]+ requests/),
  ]);
  await expectReadable(page);
});
