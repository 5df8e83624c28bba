import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planRun } from '../shared/engine/plan.ts';
import { describeFields } from '../shared/params/fields.ts';
import { InputError } from '../shared/params/input-error.ts';
import { reportOf } from '../test/cases.ts';
import { cases } from './index.ts';

/** A parameter's default, and values far to either side of it. */
function valuesOf({ kind, choices, default: usual }) {
  if (choices) return choices;
  if (usual === 'unlimited') return ['1', '5', '50'];
  const [, amount, unit] = /^([\d.]+)(.*)/.exec(usual);
  const scaled = [0, 0.01, 0.3, 3, 30].map((factor) => Number(amount) * factor);
  return scaled.map(
    (value) => `${kind === 'integer' || kind === 'limit' ? Math.ceil(value) : Number(value.toFixed(4))}${unit}`,
  );
}

function isQuick(declared, params) {
  try {
    const { settings, variants } = planRun(declared, params);
    return settings[0].size.requests * variants.length < 400_000;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

test.each(cases.filter(({ liveOnly }) => !liveOnly).map((declared) => [declared.id, declared]))(
  'no verdict of %s breaks the rules, whatever its parameters',
  async (_id, declared) => {
    const settings = Object.entries(describeFields(declared.params)).flatMap(([name, info]) =>
      valuesOf(info).map((value) => [name, value]),
    );
    const chosen = fc.subarray(Object.keys(declared.variants), {
      minLength: 2,
      maxLength: Math.min(3, Object.keys(declared.variants).length),
    });
    const property = fc.asyncProperty(
      fc.array(fc.constantFrom(...settings), { minLength: 1, maxLength: 3 }),
      chosen,
      async (changes, names) => {
        const params = { ...Object.fromEntries(changes), variant: names.join() };
        fc.pre(isQuick(declared, params));
        const { variants, verdict, params: used } = await reportOf(declared, params);
        const rivals = variants.filter(({ variant }) => !declared.variants[variant].reference);
        const mostServedBy = (results) => Math.max(...results.map(({ metrics }) => metrics.success_rate));
        const standing = rivals.filter(({ collapsed_at_ms }) => collapsed_at_ms === undefined);
        for (const { metrics, starved = [], stopped_at_ms, collapsed_at_ms } of variants.filter(({ variant }) =>
          verdict.best.includes(variant),
        )) {
          expect(metrics.success_rate).toBeGreaterThanOrEqual(Math.max(0.2, mostServedBy(standing) - 0.0052));
          expect([
            stopped_at_ms,
            collapsed_at_ms,
            starved.filter((traffic) => rivals.some((rival) => !rival.starved?.includes(traffic))),
          ]).toEqual([undefined, undefined, []]);
        }
        const awaited = declared.keyEvent?.(planRun(declared, params).settings[0].params);
        if (awaited && !('duration' in params))
          expect(planRun(declared, used).settings[0].size.duration).toBeGreaterThan(awaited.at);
        if (mostServedBy(rivals) < 0.2)
          expect(verdict.sentence).toMatch(
            /^No variant copes|^The system does not cope|never happened|^No request arrived|^The result is unknown/,
          );
        expect(verdict.sentence).not.toMatch(/NaN|undefined|null|Infinity|[{}]/);
        for (const { metrics } of variants) {
          for (const [name, figure] of Object.entries(metrics))
            expect(figure === null || figure >= 0, `${name} is ${figure}`).toBe(true);
        }
      },
    );
    await fc.assert(property, { seed: 13, numRuns: 15 });
  },
);
