import { expect, test } from 'vitest';
import { planScenario } from '../../tools/scenario-plan.ts';
import { FIRST_VALUES, STACKS, scenarioFrom, troublesFor } from './first-scenario.ts';

const contentOf = (values) => planScenario(scenarioFrom({ ...FIRST_VALUES, ...values }), {}).scenario.content;

test.each(Object.keys(STACKS))('the form writes a valid scenario for %s, whatever goes wrong', (stack) => {
  for (const [trouble] of troublesFor({ stack })) {
    for (const others of [{}, { keys: '1', retries: '0', workers: '8', cost: '.5', replicas: '1' }]) {
      const { events = [], traffic } = contentOf({ stack, trouble, ...others });
      expect([events[0]?.do, traffic.users.rps['21s']]).toEqual([
        { flush: 'flush', slow: 'slow' }[trouble],
        trouble === 'surge' ? 1200 : undefined,
      ]);
    }
  }
});

test('a number may have thousands, and anything else that is no plain number writes nothing', () => {
  expect(contentOf({ rps: ' 12,500.5 ' }).traffic.users.rps).toBe(12_500.5);
  for (const typed of ['', '0', '0,500', '1,5', '-1', '5ms', '1e3', '1\nevents: []'])
    expect(scenarioFrom({ ...FIRST_VALUES, cost: typed })).toBeUndefined();
  expect(scenarioFrom({ ...FIRST_VALUES, replicas: '2.5' })).toBeUndefined();
});
