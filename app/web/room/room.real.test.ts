import { expect, test } from 'vitest';
import { expectReadable, openPage, sees, submitCode } from '../../../test/browser.ts';
import { exerciseCode } from '../../../test/caches.ts';
import { start } from '../../../test/processes.ts';
import { steps } from '../../lab/room/workshop.ts';

const PHONE = { width: 375, height: 700 };
const button = (page, name) => page.getByRole('button', { name, exact: true });

async function openRoom() {
  const { page: projector, visit, server } = await openPage('#/room');
  await projector.setViewportSize({ width: 1920, height: 1080 });
  await expectReadable(projector);
  await button(projector, 'Open a room').click();
  return { projector, visit, server, press: (name) => button(projector, name).click() };
}

async function isOnFirstScreen(locator) {
  const { y, height } = await locator.first().boundingBox();
  return y + height <= 1080;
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
  await expectReadable(projector, ada);
  for (const action of ['show?slide=3&', 'reset?', 'end?']) {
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
      const taps = String(phones.length + 1);
      await sees(projector.locator('.figures dd')).toEqual(
        variant === 'naive' ? [taps, taps, '0'] : ['1', '1', String(phones.length)],
      );
      expect(JSON.parse((await terminal).stdout).note).toMatch(/^You missed/);
      await sees(ada.getByRole('status')).toEqual([expect.stringMatching(/^You missed/)]);
      expect(await projector.locator('rect.origin').count()).toBe(variant === 'naive' ? phones.length + 1 : 1);
    },
    case: () => projector.waitForSelector('.timeline canvas'),
    advice: () => sees(projector.locator('.answers p')).toContainEqual(expect.stringMatching(/^standby is enough/)),
    async exercise() {
      await submitCode(ada, exerciseCode('2-failure'));
      await sees(projector.locator('.level-counts b')).toEqual(['3', '1', '1', ...'0000000']);
    },
  };

  for (const { id, title, prediction, lesson, activity } of steps.slice(1, -1)) {
    if (id === 'flash-sale') await bob.context().setOffline(true);
    await press('Next step');
    if (id === 'flash-sale') await bob.context().setOffline(false);
    if (id === 'single-flight') phones.push(await join());
    for (const phone of phones) await sees(phone.locator('h1')).toEqual([title]);

    await button(ada, prediction.options[prediction.right]).click();
    await button(bob, prediction.options[(prediction.right + 1) % 3]).click();
    await sees(projector.getByRole('status')).toEqual(['2 votes so far.']);
    if (id === 'stampede') await ada.reload();
    await sees(ada.locator('[aria-pressed=true]')).toEqual([prediction.options[prediction.right]]);
    if (id === 'stampede') await expectReadable(projector, ada);
    await press('Show the votes');
    await sees(projector.locator('.votes b').filter({ hasText: '1' })).toHaveLength(2);
    await projector.locator('.next').click();
    await activities[activity.kind](activity);
    for (const page of [projector, ada]) expect(await page.locator('main').textContent()).not.toContain(lesson);

    await press('Reveal');
    await sees(projector.locator('.lesson-told')).toEqual([expect.stringContaining(`1 of 2 votes ${lesson}`)]);
    await sees(ada.locator('.right')).toEqual([expect.stringContaining('your vote')]);
    if (activity.kind === 'case') expect(await isOnFirstScreen(projector.locator('.timeline.best .plot'))).toBe(true);
    await expectReadable(projector, ada);
  }
  await press('Next step');
  await sees(bob.locator('h1')).toEqual(['Back at work']);
  await expectReadable(projector, bob);

  await button(ada, 'Leave this room').click();
  await ada.reload();
  await button(ada, 'Open a room').waitFor();

  projector.on('dialog', (dialog) => dialog.accept());
  await press('Reset the room');
  await sees(bob.locator('h1')).toEqual(['Join']);
  await press('End the room');
  await sees(bob.getByRole('alert')).toEqual([expect.stringContaining('ended')]);
  await sees(projector.getByRole('alert')).toEqual([expect.stringContaining(`Room ${code} is over`)]);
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
  await sees(projector.locator('.figures dd')).toEqual(['16', '16', '0']);
  await projector.getByLabel('Step').selectOption('exercise');
  for (const name of ['Show the votes', 'Start', 'Do the exercise here']) await press(name);
  await sees(projector.locator('.level h2')).toEqual(['2 callers cause 2 loads.']);
});
