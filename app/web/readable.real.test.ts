import { join } from 'node:path';
import { test } from 'vitest';
import { expectReadable, openPage } from '../../test/browser.ts';
import { cli, scratchDirectory } from '../../test/processes.ts';

// The room's pages are checked as its own test passes through them.
for (const [look, viewport, colorScheme] of [
  ['on a phone', { width: 375, height: 700 }, 'light'],
  ['on a laptop, in the dark', { width: 1280, height: 720 }, 'dark'],
]) {
  test(`every page can be read ${look}`, async () => {
    const { server, visit } = await openPage();
    const report = join(scratchDirectory(), 'report.html');
    await cli(['advise', 'examples/smallest.yaml', '--html', report]);
    for (const [address, ready] of [
      ['burst?key=k', '.entries b'],
      ['cases', '.case-list'],
      ['cases/write-policy', '.timeline canvas'],
      ['cases/mass-expiry?variant=jitter', '.bars'],
      ['cases/hot-key?variant=naive&sweep=rps=10,20', '.sweep canvas'],
      ['exercise', '.steps'],
      ['system?do=run', '.timeline canvas'],
      ['room', '.lobby'],
      [`file://${report}`, '.defences'],
    ]) {
      const page = await visit(address.startsWith('file:') ? address : `${server.url}/#/${address}`, viewport);
      await page.emulateMedia({ colorScheme });
      await page.waitForSelector(ready);
      await page.evaluate(() => {
        for (const details of document.querySelectorAll('details')) details.open = true;
      });
      await expectReadable(page);
      await page.close();
    }
  });
}
