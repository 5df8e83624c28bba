import { readdirSync, readFileSync } from 'node:fs';
import { sep } from 'node:path';
import { z } from 'zod';
import { cases } from '../../cases/index.ts';
import { planRun } from '../../shared/engine/plan.ts';
import { report } from '../../shared/engine/report.ts';
import { reportOrSweep } from '../../shared/engine/run.ts';
import { MAX_SCENARIO_BYTES } from '../../shared/model/scenario/scenario-text.ts';
import { choice } from '../../shared/params/fields.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { packageFile } from '../../shared/system/package-file.ts';
import { labParams } from '../lab/schemas.ts';
import { type Advice, advice } from '../tools/advise/advice.ts';
import { advise } from '../tools/advise/advise.ts';
import { findSafeRegion, type SafeRegion, safeRegion } from '../tools/advise/safe-region.ts';
import { Trials } from '../tools/advise/trials.ts';
import { diagram } from '../tools/briefing/diagram.ts';
import { caseDescription } from '../tools/runs/case-description.ts';
import { caseScenario } from '../tools/scenarios/case-scenario.ts';
import { fileOptions, mainVariantOf } from '../tools/scenarios/plan-scenario.ts';
import { type Route, route } from './route.ts';
import type { RunQueue } from './run-queue.ts';

const starter = z.object({ name: z.string(), text: z.string() });
const checked = z.object({ description: caseDescription, diagram });

export type Starter = z.output<typeof starter>;
export type CheckedScenario = z.output<typeof checked>;

export function scenarioRoutes(runs: RunQueue): Route[] {
  return [
    route({
      path: '/scenarios/starters',
      summary: 'Scenarios to start from: the examples, and each case that can be written as a scenario.',
      params: labParams,
      reply: z.object({ starters: z.array(starter) }),
      handle: () => ({ starters: readStarters() }),
    }),
    route({
      path: '/scenarios',
      methods: ['POST'],
      summary: 'Runs, checks or advises on the scenario in the body, or maps where it is safe.',
      body: { description: 'A scenario, in YAML or JSON.', maxBytes: MAX_SCENARIO_BYTES },
      params: fileOptions.extend({
        do: choice('What to do with the scenario.', ['run', 'advise', 'map', 'check']),
        defences: choice(
          'In advice on a big scenario, whether only the best defences are simulated in full, or all of them.',
          ['best', 'all'],
        ),
        ...labParams.shape,
      }),
      reply: z.union([
        report,
        z.array(report).describe('A sweep gives one report per value.'),
        advice,
        safeRegion,
        checked,
      ]),
      async handle(params, request, response) {
        const { lab: _lab, do: _do, defences: _defences, ...options } = request.query;
        const { plan, description, diagram } = await runs.read({ source: request.body, options }, request, response);
        if (params.do === 'check') return { description, diagram };
        if (params.do !== 'run') {
          if (plan.swept || plan.clock === 'live' || params.interval || params.variant?.includes(','))
            throw new InputError(
              'do',
              `can be ${params.do} only for a single variant. Name one variant, and leave out sweep, interval and clock.`,
            );
          return runs.submit<Advice | SafeRegion>(
            { ...plan, variants: [mainVariantOf(plan)] },
            request,
            response,
            (run, tell) => {
              const trials = new Trials(plan, run, (progress) => tell({ progress }));
              if (params.do === 'map') return findSafeRegion(trials);
              let answers = {};
              return advise(trials, {
                all: params.defences === 'all',
                onAnswer(question, answer) {
                  answers = { ...answers, [question]: answer };
                  tell({ answers });
                },
              });
            },
          );
        }
        const reports = await runs.submit(plan, request, response, (run, tell) =>
          run(plan, (progress) => tell({ progress })),
        );
        return reportOrSweep(plan, reports);
      },
    }),
  ];
}

function readStarters(): Starter[] {
  const examples = readdirSync(packageFile('examples'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.yaml'))
    .map((name) => name.replaceAll(sep, '/'))
    .map((name) => ({ name, text: readFileSync(packageFile(`examples/${name}`), 'utf8') }));
  const ofCases = cases.flatMap((declared) => {
    const scenario = declared.asScenario && caseScenario(declared, planRun(declared, {}));
    return scenario ? { name: declared.id, text: scenario.source } : [];
  });
  return [...examples, ...ofCases];
}
