import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { button, openPage, sees, seesInEditor, submitCode, typeInto } from '../../../test/browser.ts';
import { edited, exerciseCode, saved } from '../../../test/caches.ts';
import { levels, obstacle } from '../../tools/check-file/levels.ts';
import { checkFile } from '../../tools/check-file/node/check-file.ts';

async function check(page, code) {
  await Promise.all([page.waitForEvent('worker'), submitCode(page, code)]);
  await sees(page.getByRole('status')).toEqual(['']);
}

test('the first level: fail, fix, pass, reload and download, and the code never leaves the browser', async () => {
  const { page } = await openPage('#/exercise');
  const sent = [];
  page.on('request', (request) => sent.push(request.url() + request.postData()));
  await sees(page.locator('.level h2')).toEqual(['2 callers cause 2 loads.']);
  expect(await page.locator('.level rect.origin').count()).toBe(2);
  expect(await page.locator('.level pre').isVisible()).toBe(false);

  const code = `// my-own-words\n${exerciseCode('1-herd')}`;
  await check(page, code);
  expect(await page.locator('.level pre').isVisible()).toBe(true);
  await button(page, 'Next level').click();
  await page.reload();
  await sees(page.locator('h1, .levels li:first-child')).toEqual(['✓ Herd', 'Level 2: Failure']);
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download').click()]);
  expect(readFileSync(await download.path(), 'utf8')).toBe(code);
  expect([page.url(), ...sent].join()).not.toContain('my-own-words');
});

test('the browser and the CLI find the same failure, step for step', async () => {
  const { page } = await openPage('#/exercise');
  await button(page, /Fleet/).click();
  const land = '.finally(() => isCurrent() && flights.delete(key))';
  for (const code of [
    ...['starter', ...levels.map(({ file }) => file)].map(exerciseCode),
    edited('9-fleet', land, `; flight${land}`),
    edited('9-fleet', 'const flight = fillU', 'if (Math.random() < 0.01) nothing();\n    const flight = fillU'),
    edited(
      '9-fleet',
      'if (!entry) return flight;',
      'if (!entry) return new Promise((done) => setTimeout(done, 150)).then(() => flight);',
    ),
  ]) {
    await check(page, code);
    const failure = obstacle(await checkFile(saved(code), 1), levels.length)?.failure;
    expect(await page.locator('.level h2, .steps td + td').allTextContents()).toEqual(
      failure ? [failure.problem, ...failure.steps.map(({ what }) => what)] : ['✓ You have passed every level.'],
    );
  }
});

test('faults have their line, a loop can be stopped, and only the worker may run code', async () => {
  const { page, server } = await openPage('#/exercise');
  const loop = 'export default () => ({ get() { for (;;); } });';
  await check(page, exerciseCode('1-herd'));
  await sees(page.locator('.level h2')).toEqual(['✓ Passed']);
  await submitCode(page, loop);
  await button(page, 'Stop').click();
  await sees(page.getByRole('status')).toEqual(['Stopped.']);
  expect(await page.locator('main').innerText()).not.toMatch(/✓|Passed/);
  for (const [code, message] of [
    [`${loop} `, /^It made no progress for 3 s .+ an endless loop/],
    ['let a;\nlet let;', /^At line 2: A syntax error/],
    ['export default () => ({ get() {\nthrow "<img>"; } });', /^get\(key\) threw "<img>"/],
    ['export default () => ({ get() {\nreturn fetch("/"); } });', /^At line 2: It uses real I\/O/],
  ]) {
    await check(page, code);
    await sees(page.locator('.level .error')).toEqual([expect.stringMatching(message)]);
  }
  const policyOf = async (url) =>
    (await fetch(url, { headers: { Accept: 'text/html' } })).headers.get('content-security-policy');
  const [worker] = await Promise.all([page.waitForEvent('worker'), button(page, 'Check').click()]);
  expect(await policyOf(worker.url())).toBe("default-src 'none'; script-src blob:");
  expect(await policyOf(server.url)).not.toMatch(/unsafe|blob/);
});

test('code that Start again or a solution has replaced comes back, even after a reload', async () => {
  const { page } = await openPage('#/exercise');
  await typeInto(page, 'Your cache', '// first try');
  await button(page, 'Start again').click();
  await typeInto(page, 'Your cache', '// second try');
  await page.getByText('A solution', { exact: true }).click();
  await button(page, 'Put it in the editor').click();
  await button(page, 'Start again').click();
  await page.reload();
  await page.getByText('Your earlier versions (2)').click();
  await sees(page.locator('.versions pre')).toEqual(['// second try', '// first try']);
  await button(page, 'Bring it back').last().click();
  await seesInEditor(page).toBe('// first try');
});
