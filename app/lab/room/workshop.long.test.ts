import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { caseById } from '../../../cases/index.ts';
import { planRun } from '../../../shared/engine/plan.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import { packageFile } from '../../../shared/system/package-file.ts';
import { reportOf } from '../../../test/cases.ts';
import { isQuick } from '../../tools/runs/runner.ts';
import { answerOf } from './steps/step.ts';
import { steps } from './workshop.ts';

const HEADING = '## The steps\n';
const wrapped = (text) => text.replace(/(.{1,120})(?: |$)/g, '$1\n').trimEnd();

function notesOf({ title, minutes, story, prediction, notes, terminal }, at) {
  const options = prediction?.options.map((option) => `- ${option}`).join('\n');
  const answer = [
    ...(prediction ? [wrapped(`**${answerOf(prediction)}.** ${prediction.lesson}`), wrapped(prediction.details)] : []),
    wrapped(notes),
    `\`\`\`sh\n${terminal.command}\n\`\`\``,
    wrapped(`**See** ${terminal.see}`),
  ].join('\n\n');
  return [
    `### ${at + 1}. ${title} (${minutes} minutes)`,
    wrapped(story),
    ...(prediction
      ? [
          `**Predict:** ${prediction.question}`,
          options,
          `<details><summary>The answer, and notes</summary>\n\n${answer}\n\n</details>`,
        ]
      : [answer]),
  ].join('\n\n');
}

// The test of the docs then runs each command, and looks for its figures.
test("the presenter's notes are written from the steps", async () => {
  const path = packageFile('docs/workshop.md');
  const [introduction] = readFileSync(path, 'utf8').split(HEADING);
  await expect(`${introduction}${HEADING}\n${steps.map(notesOf).join('\n\n')}\n`).toMatchFileSnapshot(path);
});

test("the steps fill an hour, and a lesson quotes no figure but its command's", () => {
  expect(sum(steps.map(({ minutes }) => minutes))).toBe(60);
  for (const { prediction: { lesson = '', details = '' } = {}, terminal } of steps) {
    expect(lesson).not.toMatch(/[.?!] /);
    for (const [figure] of `${lesson} ${details}`.matchAll(/\d[\d,.]*\d/g)) expect(terminal.see).toContain(figure);
  }
});

test.each(steps.filter(({ activity }) => activity.kind === 'case').map(({ id, activity }) => [id, activity]))(
  'in %s the undefended variant fails users, at another seed too, and the last one does not',
  async (_, { id, params, figure, moment }) => {
    // Or it would queue behind an attendee's long run.
    expect(isQuick(planRun(caseById(id), params))).toBe(true);
    const { variants } = await reportOf(caseById(id), { ...params, seed: 2 });
    const [first, last] = [variants[0].metrics, variants.at(-1).metrics];
    if (figure === 'failed') expect([first.failed > 1000, last.failed]).toEqual([true, 0]);
    else expect([first.recovery_ms, last.recovery_ms]).toEqual([null, expect.any(Number)]);
    expect(variants.flatMap(({ timeline }) => timeline.flatMap(({ marks }) => marks))).toContain(moment.mark);
  },
);

test('the right levers are those that bring the site back', async () => {
  const { activity, prediction } = steps.find(({ id }) => id === 'on-call');
  const { variants } = await reportOf(caseById(activity.id), { ...activity.params, seed: 3 });
  const working = variants
    .filter(({ metrics }) => metrics.recovery_ms !== null)
    .map(({ variant }) => activity.labels[variant]);
  expect(working).toEqual(prediction.right.map((option) => prediction.options[option]));
});
