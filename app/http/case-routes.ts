import { z } from 'zod';
import { cases } from '../../cases/index.ts';
import type { Case } from '../../shared/engine/case.ts';
import { allParams, planRun } from '../../shared/engine/plan.ts';
import { report } from '../../shared/engine/report.ts';
import { reportOrSweep } from '../../shared/engine/run.ts';
import type { RunInputs } from '../../shared/engine/run-inputs.ts';
import { labParams } from '../lab/schemas.ts';
import { caseDescription, describeCase } from '../tools/runs/case-description.ts';
import { type Route, route } from './route.ts';
import type { RunQueue } from './run-queue.ts';

export function caseRoutes(runs: RunQueue, inputs: RunInputs): Route[] {
  return [
    route({
      path: '/cases',
      summary: 'Every case, with its parameters, presets, variants and metrics.',
      params: labParams,
      reply: z.object({ cases: z.array(caseDescription) }),
      handle: () => ({ cases: cases.map(describeCase) }),
    }),
    ...cases.map((declared) => runRoute(declared, runs, inputs)),
  ];
}

function runRoute(declared: Case, runs: RunQueue, inputs: RunInputs): Route {
  return route({
    path: `/cases/${declared.id}`,
    summary: declared.question,
    example: `variant=${Object.keys(declared.variants).slice(0, 2).join(',')}`,
    // A run belongs to no lab, but people in a room add `lab` to every request.
    params: allParams(declared).extend(labParams.shape),
    reply: z.union([report, z.array(report).describe('A sweep gives one report per value.')]),
    async handle(_parsed, request, response) {
      // The plan needs the text as typed, to tell what overrides a preset from what is only a default.
      const { lab: _lab, ...typed } = request.query;
      const plan = planRun(declared, typed, inputs);
      const reports = await runs.submit(plan, request, response, (run, tell) =>
        run(plan, (progress) => tell({ progress })),
      );
      return reportOrSweep(plan, reports);
    },
  });
}
