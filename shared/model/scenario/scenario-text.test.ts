import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ScenarioText } from './scenario-text.ts';
import { withEdits, withVariant } from './write-scenario.ts';

test.each([
  'a: &x { b: 1 }\nc: { <<: *x, d: 2 }\ne: { b: 3, <<: [*x, { f: 4 }], <<: { g: 5 } }',
  'a: &x 1\nb: *x\nc: &x 2\nd: *x',
  'a: &x { b: &x 1 }\nc: *x',
  'a: &x 1\nb: &y [*x]\nc: &x 2\nd: [*y, *x]',
  '&k a: 1\nb: { a: 2, *k : 3 }',
])('anchors, aliases and merges mean what they do in YAML: %j', (text) => {
  expect(new ScenarioText(text).content).toEqual(parse(text, { merge: true }));
});

test('an alias may be used in every traffic of every variant', () => {
  expect(new ScenarioText(`a: &x { b: 1 }\nc: [${'*x,'.repeat(400)}]`).content.c).toHaveLength(400);
});

test.each([
  ['a: 1\n---\nb: 2', 2, 'A second YAML document'],
  ['a: &x { b: 1 }\nc:\n  <<: x', 3, 'needs an alias'],
  ['a: { <<: { { toString: 1 }: 2 } }', 1, 'A key must be a name'],
  ['a: 1\na: 2', 2, 'appears twice'],
  ['a:\n  rps 900\n  cost: 1ms', 2, 'needs a colon and a space'],
  ['a:\n  cost: 1ms\n  rps:900\n', 3, 'needs a colon and a space'],
  ['a:\n  cost: 1ms\n   rps: 9', 2, 'the next line cannot be indented'],
  ['a:\n  cost: 1ms rps: 9', 2, 'has two colons'],
  ['a: 1\ntitle: [prod] shop', 2, 'put that text in quotes'],
  ['{\n"a": 1\n"b": 2\n}', 2, 'A comma is missing'],
  ['b: 1\n- c', 2, 'does not line up'],
  ['a:\n  - at: 1s\n   do: flush', 3, 'does not line up'],
  ['a:\n  cost: 1ms\n rps: 9', 3, 'does not line up'],
  ['a:\n\trps: 9', 2, 'Use spaces'],
  ['a: { b: 1\nc: 2', 2, 'A "}" is missing'],
  ['a: 1\nb: { c: 1 d: 2 }', 2, 'put a comma'],
  ['a: 1\nb: { c: 1 }}', 2, 'something extra'],
  ['a: 1\nb: "c', 2, 'never closed'],
  ['a: 1\nb: @c', 2, 'single quotes'],
  ['a: 1\nb: >= 99%', 2, 'Put a comparison in quotes'],
  ['duration: 1mtraffic: api: 1', 1, '--data-binary'],
])('%j is refused at line %i', (text, line, message) => {
  expect(() => new ScenarioText(text)).toThrow(
    expect.objectContaining({ line, message: expect.stringContaining(message) }),
  );
});

test('a marker before or after the one document is no second one', () => {
  expect(new ScenarioText('---\na: 1\n---\n# The end\n').content).toEqual({ a: 1 });
});

test.each([
  ['a: { b: 200,000 } # mine\r\n', { 'as-is': {} }],
  ['a: &x 1 # mine\nvariants:\n    old: { b: *x }\nexpect: {}', { old: { b: 1 } }],
  ['# mine\n{ "a": 1, "variants": { "old": null } }', { old: null }],
])('a variant is added to %j, and the rest stays', (text, earlier) => {
  const patch = { app: { pool: null }, events: [{ at: '1s', do: 'flush' }] };
  const added = withVariant(text, 'a+b', patch);
  expect(new ScenarioText(added).content).toEqual({
    ...new ScenarioText(text).content,
    variants: { ...earlier, 'a+b': patch },
  });
  expect(added).toContain('# mine');
});

test('JSON stays JSON when a variant is added', () => {
  expect(JSON.parse(withVariant('{ "a": 1 }', 'b', {}))).toEqual({ a: 1, variants: { 'as-is': {}, b: {} } });
});

test.each(['a: &x { c: 1 }\nb: *x', 'b: &x { c: 1 }\na: *x', '<<: { a: { c: 1 }, b: { c: 1 } }'])(
  'an edit of %j changes only its own key',
  (text) =>
    expect(new ScenarioText(withEdits(text, [[['b', 'd'], 2]])).content).toEqual({ a: { c: 1 }, b: { c: 1, d: 2 } }),
);
