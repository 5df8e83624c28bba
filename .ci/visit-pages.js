// Opens every page of the dashboard at the given URL in a browser, and waits until each has done its work.
import { chromium } from 'playwright-core';

const [url] = process.argv.slice(2);
const READY = {
  'burst?key=k': '.badge',
  'cases/spike': '.timeline canvas',
  exercise: '.steps',
  system: '.diagram',
  room: '.lobby',
};

const browser = await chromium.launch({ executablePath: '/usr/bin/chromium' });
try {
  for (const [path, selector] of Object.entries(READY)) {
    const page = await browser.newPage();
    await page.goto(`${url}/#/${path}`);
    await page.waitForSelector(selector);
  }
} finally {
  await browser.close();
}
