import { expect, test } from 'vitest';
import { button, expectReadable, openPage, sees, simulated, submitCode } from '../../../test/browser.ts';
import { exerciseCode } from '../../../test/caches.ts';
import { start } from '../../../test/processes.ts';
import { answerOf } from '../../lab/room/steps/step.ts';
import { steps } from '../../lab/room/workshop.ts';

const PHONE = { width: 375, height: 700 };
const PROJECTORS = [
  { width: 1024, height: 768 },
  { width: 1920, height: 1080 },
  { width: 1280, height: 720 },
];

async function openRoom() {
  const { page: projector, visit, server } = await openPage('#/room');
  await expectReadable(projector);
  await button(projector, 'Open a room').click();
  return { projector, visit, server, press: (name) => button(projector, name).click() };
}

function measureSlide() {
  const texts = [...document.querySelectorAll('.slide *')]
    .filter((element) => [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim()))
    .filter((element) => !element.closest('.for-presenter'))
    .map((element) => ({ text: element.textContent, px: Number.parseFloat(getComputedStyle(element).fontSize) }));
  const { scrollHeight, scrollWidth } = document.documentElement;
  const largest = Math.max(...texts.map(({ px }) => px));
  return {
    overflow: [scrollWidth - innerWidth, scrollHeight - innerHeight],
    tooSmall: texts.filter(({ px }) => px < 0.03 * innerHeight),
    largest: texts.filter(({ px }) => px === largest).map(({ text }) => text),
  };
}

/** On each projector it needs no scrolling, and has no text under 3% of the height. A reveal's answer is its largest. */
async function expectSlide(page, answer) {
  for (const size of PROJECTORS) {
    await page.setViewportSize(size);
    await expect
      .poll(() => page.evaluate(measureSlide), {
        timeout: 10_000,
        message: `${await page.locator('h1').textContent()} at ${size.width}`,
      })
      .toEqual({ overflow: [0, 0], tooSmall: [], largest: answer ? [answer] : expect.any(Array) });
  }
}

test('a presenter and three attendees go through the whole hour', async () => {
  const { projector, visit, server, press } = await openRoom();
  await projector.getByLabel('The address for the room').fill('localhost:8300');
  await sees(projector.locator('.address, .qr')).toEqual([]);
  await projector.getByLabel('The address for the room').fill('192.0.2.7:8300');
  await projector.reload();
  await sees(projector.locator('.address')).toEqual([
    expect.stringMatching(/^http:\/\/192\.0\.2\.7:8300\/join\/[A-Z]{4}$/),
  ]);
  await sees(projector.locator('.invitation p')).toContainEqual(expect.stringContaining('--host 0.0.0.0'));
  const code = (await projector.locator('.address').textContent()).slice(-4);
  const join = () => visit(`${server.url}/join/${code}`, PHONE);
  const phones = [await join(), await join()];
  const [ada, bob] = phones;
  await sees(projector.locator('.people')).toEqual(['2 here']);
  await expectSlide(projector);
  await expectReadable(projector, ada);
  for (const action of ['show?slide=3&', 'repeat?', 'reset?', 'end?']) {
    expect((await server.send(`/13/rooms/${action}room=${code}`, { method: 'POST' })).status).toBe(403);
  }

  const activities = {
    async herd({ variant }) {
      const line = (await projector.locator('.terminals code').textContent()).replace(
        'http://192.0.2.7:8300',
        server.url,
      );
      const terminal = start('sh', ['-c', line]).ended;
      await Promise.all(phones.map((phone) => button(phone, 'Tap!').click()));
      const taps = phones.length + 1;
      await sees(projector.locator('.herd h2')).toEqual([
        `${taps} taps caused ${variant === 'naive' ? `${taps} computations` : '1 computation'}.`,
      ]);
      expect(JSON.parse((await terminal).stdout).note).toMatch(/^Your request missed/);
      await sees(ada.getByRole('status')).toEqual([expect.stringMatching(/^Your request missed/)]);
      expect(await projector.locator('rect.origin').count()).toBe(variant === 'naive' ? phones.length + 1 : 1);
    },
    case: ({ labels }) => sees(projector.locator('.timeline-rows .row b')).toHaveLength(Object.keys(labels).length),
    async advice() {
      await simulated(projector.locator('.picture .right'));
      await sees(projector.locator('.picture .right')).toEqual(['✓ A standby Redis 99.89%']);
    },
    async exercise() {
      await submitCode(ada, exerciseCode('2-failure'));
      await sees(projector.locator('.picture b')).toEqual(['3', '1', '1', ...'0000000']);
    },
  };

  for (const { id, title, prediction, activity } of steps.slice(1, -1)) {
    const { options, right, lesson, details } = prediction;
    if (id === 'flash-sale') await bob.context().setOffline(true);
    await press('Next step');
    if (id === 'flash-sale') await bob.context().setOffline(false);
    if (id === 'single-flight') phones.push(await join());
    for (const phone of phones) await sees(phone.locator('h1')).toEqual([title]);

    await button(ada, options[right[0]]).click();
    await button(bob, options[(right[0] + 1) % 3]).click();
    await sees(projector.getByRole('status')).toEqual(['2 votes so far.']);
    if (id === 'stampede') await ada.reload();
    await sees(ada.locator('[aria-pressed=true]')).toEqual([options[right[0]]]);
    if (id === 'stampede') await expectReadable(projector, ada);
    await expectSlide(projector);
    await press('Show the votes');
    await sees(projector.locator('.bar-list b').filter({ hasText: '1' })).toHaveLength(2);
    await expectSlide(projector);
    await projector.locator('.next').click();
    await activities[activity.kind](activity);
    for (const page of [projector, ada]) expect(await page.locator('main').textContent()).not.toContain(lesson);
    await expectSlide(projector);

    await press('Reveal');
    await sees(projector.locator('.question b, .lesson-told')).toEqual(['1 of 2 got it right.', lesson]);
    await expectSlide(projector, answerOf(prediction));
    await sees(ada.locator('.right').first()).toEqual([expect.stringContaining('your vote')]);
    expect(await ada.locator('main').textContent()).toContain(details);
    await expectReadable(projector, ada);
  }
  await press('Next step');
  await sees(bob.locator('h1')).toEqual(['Back at work']);
  await projector.getByLabel('Repository').fill('https://git.example.com/platform/stampede-lab.git');
  for (const page of [projector, bob])
    await sees(page.locator('.wrap-up')).toEqual([expect.stringMatching(/clone.*npm ci.*npx/i)]);
  await expectSlide(projector);
  await expectReadable(projector, bob);

  await projector.route('**/13/scenarios?*', (route) => route.abort());
  await projector.reload();
  await press('Back');
  await activities.advice();

  await button(ada, 'Leave this room').click();
  await ada.reload();
  await button(ada, 'Open a room').waitFor();

  projector.on('dialog', (dialog) => dialog.accept());
  await press('Reset the room');
  await sees(bob.locator('h1')).toEqual(['Join']);
  await press('End the room');
  await sees(bob.getByRole('alert')).toEqual([expect.stringContaining('ended')]);
  await sees(projector.getByRole('alert')).toEqual([expect.stringContaining(`Room ${code} has ended`)]);
});

test('one person alone votes, makes a herd and does the exercise, with a remote', async () => {
  const { projector, press } = await openRoom();
  await sees(projector.locator('.invitation p')).toEqual([
    expect.stringMatching(/^Room [A-Z]{4}$/),
    expect.stringContaining('--host 0.0.0.0'),
  ]);
  await projector.keyboard.press('PageDown');
  await press('Once');
  await sees(projector.getByRole('status')).toEqual(['1 vote so far.']);
  await button(projector, 'Show the votes').dblclick();
  await press('Start the countdown');
  await press('Tap 16 times');
  await sees(projector.locator('.herd h2')).toEqual(['16 taps caused 16 computations.']);
  await projector.getByLabel('Step').selectOption('exercise');
  for (const name of ['Show the votes', 'Start', 'Do the exercise here']) await press(name);
  await sees(projector.locator('.level h2')).toEqual(['2 callers cause 2 loads.']);

  await projector.getByLabel('Your cache').focus();
  const turns = [];
  projector.on('request', (request) => request.url().includes('rooms/show') && turns.push(request.url()));
  for (const key of ['PageDown', 'PageDown', 'PageUp', 'PageDown']) await projector.keyboard.press(key);
  await projector.keyboard.type('// here');
  await sees(projector.locator('.cm-line').last()).toEqual([expect.stringContaining('// here')]);
  expect(turns).toEqual([]);
});

test('taps that did not overlap are no stampede, and the round stays until it is repeated', async () => {
  const { projector, visit, server, press } = await openRoom();
  const code = (await projector.locator('.invitation p').first().textContent()).slice(-4);
  const ada = await visit(`${server.url}/join/${code}`, PHONE);
  for (const name of ['Next step', 'Show the votes', 'Start the countdown']) await press(name);
  for (const _ of 'abc') await server.get(`/13/rooms/tap?room=${code}`, { method: 'POST' });
  await press('Reveal');
  for (const page of [projector, ada]) {
    await sees(page.locator('.answer')).toEqual(['The taps did not overlap']);
    expect(await page.locator('main').textContent()).not.toContain('is a stampede');
  }
  await expectSlide(projector, 'The taps did not overlap');

  await press('Back');
  await ada.getByText('This round is over').waitFor();
  await press('Back');
  await press('Show the round');
  await sees(projector.locator('.herd h2')).toEqual([
    expect.stringMatching(/^3 taps caused 1 computation\. 2 came late/),
  ]);
  await press('Run another round');
  await button(ada, 'Tap!').click();
  await sees(projector.locator('.herd h2')).toEqual(['1 tap caused 1 computation.']);
});

test("the browser's zoom makes a slide's text bigger", async () => {
  const { projector } = await openRoom();
  await projector.setViewportSize({ width: 1920, height: 1080 });
  const height = () =>
    expect.poll(() =>
      projector
        .locator('.story')
        .evaluate((story) => Number.parseFloat(getComputedStyle(story).fontSize) * devicePixelRatio),
    );
  await height().toBeCloseTo(1.3 * (1080 / 32));
  // At 150%, a page has fewer and bigger pixels in the same window.
  const session = await projector.context().newCDPSession(projector);
  await session.send('Emulation.setDeviceMetricsOverride', {
    width: 1280,
    height: 720,
    deviceScaleFactor: 1.5,
    mobile: false,
  });
  await projector.waitForFunction(() => innerHeight === 720);
  await projector.evaluate(() => dispatchEvent(new Event('resize')));
  await height().toBeCloseTo(1.5 * 1.3 * (1080 / 32));
});
