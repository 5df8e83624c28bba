import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exerciseCode } from '../../test/caches.ts';
import { testServer } from '../../test/http.ts';
import { OTHER_BROWSERS } from '../../test/other-browsers.ts';
import { cliJson, scratchDirectory } from '../../test/processes.ts';
import { slides, steps } from '../lab/room/workshop.ts';

test.each(Object.keys(OTHER_BROWSERS))(
  'in %s, an attendee joins, votes, taps, passes a level and reads a report',
  async (name) => {
    const { goto, evaluate, click } = await OTHER_BROWSERS[name]();
    const press = (label) => click(`//button[normalize-space()="${label}" and not(@disabled)]`);
    const sees = (selector) =>
      expect.poll(() => evaluate(`document.querySelector('${selector}')?.textContent ?? ''`), { timeout: 60_000 });
    const { url, get } = await testServer();
    const { room, token } = await get('/13/rooms', { method: 'POST' });
    const post = (route) =>
      get(`/13/rooms/${route}&room=${room}`, { method: 'POST', headers: { Authorization: `Bearer ${token}` } });
    const show = (id, phase) =>
      post(`show?slide=${slides.findIndex((slide) => slide.step.id === id && slide.phase === phase)}`);

    await goto(`${url}/join/${room}`);
    await sees('.lesson-told').toContain(`You are in room ${room}`);

    const [answer] = steps.find(({ id }) => id === 'stampede').prediction.options;
    await show('stampede', 'predict');
    await press(answer);
    await sees('[aria-pressed=true]').toBe(answer);

    await show('stampede', 'run');
    await press('Tap!');
    await sees('[role=status]').toMatch(/^Your request missed/);
    expect((await post('watch?for=all')).votes).toEqual([1, 0, 0]);

    await show('exercise', 'run');
    await sees('.level h2').toBe('2 callers cause 2 loads.');
    await click('//*[@class="code-editor"]');
    await evaluate(`document.execCommand('selectAll')`);
    await evaluate(`document.execCommand('insertText', false, ${JSON.stringify(exerciseCode('1-herd'))})`);
    await press('Check');
    await press('Next level');
    await sees('h1').toBe('Level 2: Failure');

    const path = join(scratchDirectory(), 'report.html');
    const { verdict } = await cliJson(['run', 'spike', '--html', path]);
    for (const address of [`${url}/#/cases/spike`, `file://${path}`]) {
      await goto(address);
      await sees('main').toContain(verdict.sentence);
      await expect.poll(() => evaluate(`document.querySelectorAll('.timeline canvas').length`)).toBeGreaterThan(0);
    }
  },
);
