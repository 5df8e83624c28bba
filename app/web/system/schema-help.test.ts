import { expect, test } from 'vitest';
import { helpFor, suggestionsAfter } from './schema-help.ts';

test.each([
  ['', 'duration', 'rps'],
  ['traffic:\n  any:\n    rps: 5\n    ', 'cost', 'duration'],
  ['traffic:\n  any:\n    retry: { times: 2, ', 'backoff', 'cost'],
  ['traffic: { any: { retry: { backoff: ', 'full-jitter', 'times'],
  ['events:\n  - { at: 1s, do: ', 'crash', 'origin'],
  ['events:\n  - at: 1s\n    set:\n      app:\n        ', 'pool', 'at'],
  ['variants:\n  mine: { shared_cache: { standby: ', 'true', 'ttl'],
])('after %j comes %s, and not %s', (before, fits, other) => {
  const labels = suggestionsAfter(before).suggestions.map(({ label }) => label);
  expect([labels.includes(fits), labels.includes(other)]).toEqual([true, false]);
});

test('a key and its value have the same help, and a comment or an unknown key has none', () => {
  const help = helpFor('traffic:\n  a:\n    ', 'arrivals');
  expect(help).toMatch(/^arrivals: .+ It can be poisson or even\. The default is poisson\.$/);
  expect(helpFor('traffic:\n  a:\n    arrivals: ', 'even')).toBe(help);
  expect([helpFor('# ', 'duration'), helpFor('', 'constructor')]).toEqual([undefined, undefined]);
});
