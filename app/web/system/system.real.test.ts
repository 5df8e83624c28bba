import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  button,
  expectInView,
  expectReadable,
  openPage,
  sees,
  seesInEditor,
  simulated,
  typeInto,
} from '../../../test/browser.ts';
import { scratchDirectory } from '../../../test/processes.ts';
import { SHOP } from '../../../test/scenarios.ts';

const answers = (page) => page.locator('.answers p');
const PHONE = { width: 375, height: 700 };

test('the form and the text follow each other, and nothing runs while a field has no number', async () => {
  const { page } = await openPage('#/system');
  await page.getByLabel('What stands in front').selectOption('edge');
  await page.getByLabel('Requests a second').fill('1,200');
  await page.reload();
  await sees(page.locator('.diagram b')).toEqual(['users', 'Edge cache', '3 replicas', 'Origin']);
  await seesInEditor(page).toContain('rps: 1200');
  await page.getByLabel('Time of one query').fill('0,5');
  await sees(page.locator('.system-form .error')).toEqual([expect.stringContaining('such as 250 or 2.5')]);
  await button(page, 'Advise').click();
  expect(page.url()).toMatch(/#\/system$/);
  await typeInto(page, 'Scenario', SHOP.replace('100ms', '2s'));
  await expect.poll(() => page.getByLabel('Time of one query').inputValue()).toBe('2000');
});

test('the editor completes keys, explains them, and shows an error at its line', async () => {
  const { page } = await openPage('#/system');
  await typeInto(page, 'Scenario', 'duration: 1m\norigin:\n  ');
  await page.keyboard.type('cor');
  await page.getByRole('option', { name: 'cores' }).click();
  await seesInEditor(page).toBe('duration: 1m\norigin:\n  cores: ');
  await sees(page.locator('.key-help')).toEqual([expect.stringMatching(/^cores: /)]);
  await typeInto(page, 'Scenario', SHOP.replace('keys: 1500', 'keys 1500'));
  await sees(page.locator('.scenario-error')).toEqual([expect.stringMatching(/^Line 6: This line needs a colon/)]);
  await sees(page.locator('.cm-line:has(.cm-lintRange-error)')).toEqual(['    keys 1500']);
});

test('text that was never run outlives a reload, Back, the menu, the examples, the form and a link', async () => {
  const { page, server } = await openPage('#/system');
  const mine = `# mine\n${SHOP}`;
  await typeInto(page, 'Scenario', SHOP);
  await button(page, 'Run').click();
  await page.waitForSelector('.scoreboard');
  await typeInto(page, 'Scenario', mine);
  for (const act of [
    () => page.reload(),
    () => page.goBack(),
    () => page.goForward(),
    () =>
      page
        .getByRole('link', { name: 'Cases' })
        .click()
        .then(() => page.getByRole('link', { name: 'Your system' }).click()),
    () => page.getByLabel('Example').press('ArrowDown'),
  ]) {
    await act();
    await seesInEditor(page).toBe(mine);
  }
  await button(page, 'Run').click();
  await typeInto(page, 'Scenario', `${mine}# run`);
  await button(page, 'Run').click();
  await typeInto(page, 'Scenario', `${mine}# more`);
  await page.goBack();
  await seesInEditor(page).toBe(mine);
  await page.goForward();
  await seesInEditor(page).toBe(`${mine}# more`);

  await typeInto(page, 'Scenario', mine);
  for (const replace of [
    () => button(page, 'Open this example').click(),
    () => page.getByLabel('What goes wrong').selectOption('none'),
    () => page.goto(`${server.url}/#/system?text=other`),
  ]) {
    await replace();
    await seesInEditor(page).not.toBe(mine);
    await button(page, 'Bring it back').first().click();
    await seesInEditor(page).toBe(mine);
  }
});

test('advice arrives in view, shows what ran out, and its link and report have the answers and the map', async () => {
  const { visit, server } = await openPage();
  const page = await visit(`${server.url}/#/system`, PHONE);
  const title = '</script><!--<img src=x onerror=alert(1)>';
  await typeInto(page, 'Scenario', SHOP.replace('Shop', title).replace('pool: 10', 'pool: 10, cores: 10'));
  await button(page, 'Advise').click();
  await expectInView(answers(page));
  await simulated(page.locator('.defences'));
  await sees(answers(page)).toEqual([expect.stringMatching(/^No\./), ...Array(3).fill(expect.any(String))]);
  await sees(page.locator('.ran-out b')).toEqual(['Origin']);
  const told = await answers(page).allTextContents();
  await button(page, 'Map where it is safe').click();
  await simulated(page.locator('.region'));
  await sees(page.locator('.region .today')).toEqual(['✗ today']);
  await expectReadable(page);

  await page.context().grantPermissions(['clipboard-read']);
  await button(page, 'Copy').first().click();
  const shared = await visit(await page.evaluate(() => navigator.clipboard.readText()));
  await simulated(shared.locator('.defences'));
  await sees(answers(shared)).toEqual(told);

  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download report').click()]);
  const path = join(scratchDirectory(), 'report.html');
  await download.saveAs(path);
  const report = await visit(`file://${path}`);
  await sees(report.locator('h1, .answers p, .ran-out b, .today')).toEqual([title, ...told, 'Origin', '✗ today']);
  expect([await report.locator('img, button').count(), await report.locator('canvas').count()]).toEqual([0, 10]);

  await page.route('**/report.js', (route) => route.fulfill({ status: 502, body: 'Bad gateway' }));
  await button(page, 'Download report').click();
  await sees(page.locator('.system-results [role=alert]')).toEqual([expect.stringContaining('was not downloaded')]);
});

test('a defence that is applied or pasted is the variant that is judged', async () => {
  const { page } = await openPage(`#/system?${new URLSearchParams({ do: 'advise', text: `# mine\n${SHOP}` })}`);
  const [apply, variant] = [page.locator('.apply').first(), page.getByLabel('The variant to judge')];
  await simulated(apply);
  const promised = await page.locator('tr:has(.apply) td').nth(1).textContent();
  await apply.click();
  await page.getByText('The advice for').waitFor();
  await simulated(page.getByLabel('All metrics'));
  await sees(
    page
      .locator('[aria-label="All metrics"] tr', { hasText: /^success_rate/ })
      .locator('td')
      .first(),
  ).toEqual([promised]);
  await seesInEditor(page).toMatch(/^# mine\n.*variants:\n {2}as-is: {}\n/s);

  await typeInto(page, 'Scenario', `${SHOP}variants:\n  as-is: {}\n  pasted: { origin: { pool: 100 } }\n`);
  await expect.poll(() => variant.inputValue(), { timeout: 30_000 }).toBe('pasted');
  await page.evaluate(
    (hash) => Object.assign(location, { hash }),
    `#/system?${new URLSearchParams({ variant: 'as-is', text: `${SHOP}variants: { as-is: {}, linked: {} }` })}`,
  );
  await sees(variant.locator('option')).toEqual(['as-is', 'linked']);
  await sees(page.locator('h2 small')).toEqual(['variant as-is']);
  await variant.selectOption('linked');
  await button(page, 'Advise').click();
  await page.getByText('The advice for linked').waitFor();
  await sees(answers(page).first()).toEqual([expect.stringMatching(/^No\./)]);
});

test('a defence that was tried with more traffic is applied without that traffic', async () => {
  const text = 'duration: 10s\ntraffic: { api: { rps: 10, cost: 50ms, timeout: 1s } }\norigin: { cores: 2 }\n';
  const { page } = await openPage(`#/system?${new URLSearchParams({ do: 'advise', text })}`);
  await simulated(page.locator('.apply'));
  await page.locator('.apply').first().click();
  await seesInEditor(page).toContain('more-cores: { origin: { cores: 4 } }');
});
