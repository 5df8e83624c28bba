import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { caseById } from '../../../cases/index.ts';
import { planRun } from '../../../shared/engine/plan.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import { packageFile } from '../../../shared/system/package-file.ts';
import { reportOf } from '../../../test/cases.ts';
import { isQuick } from '../../tools/runs/runner.ts';
import { steps } from './workshop.ts';

const HEADING = '## The steps\n';
const wrapped = (text) => text.replace(/(.{1,120})(?: |$)/g, '$1\n').trimEnd();

function notesOf({ title, minutes, story, prediction, lesson, notes, terminal }, at) {
  const options = prediction?.options.map((option) => `- ${option}`).join('\n');
  const answer = [
    ...(prediction ? [wrapped(`**${prediction.options[prediction.right]}.** ${lesson}`)] : []),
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
  for (const { lesson = '', terminal } of steps) {
    for (const [figure] of lesson.matchAll(/\d[\d,.]*\d/g)) expect(terminal.see).toContain(figure);
  }
});

test.each(steps.filter(({ activity }) => activity.kind === 'case').map(({ id, activity }) => [id, activity]))(
  'in %s the undefended variant fails users, at another seed too, and the last one fails none',
  async (_, { id, params }) => {
    // Or it would queue behind an attendee's long run.
    expect(isQuick(planRun(caseById(id), params))).toBe(true);
    const failed = (await reportOf(caseById(id), { ...params, seed: 2 })).variants.map(({ metrics }) => metrics.failed);
    expect([failed[0] > 1000, failed.at(-1)]).toEqual([true, 0]);
  },
);
