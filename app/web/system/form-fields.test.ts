import { expect, test } from 'vitest';
import { readDocument } from '../../../shared/model/scenario/document.ts';
import { withEdits } from '../../../shared/model/scenario/write-scenario.ts';
import { editFor, FIRST_TEXT, formOf, shownIn } from './form-fields.ts';

const chosen = (text, at, value) => withEdits(text, formOf(text).choices[at].editsFor(value));
const fieldOf = (text, label) => formOf(text).numbers.find((field) => field.label.startsWith(label));

test('any choice after any other gives a valid scenario, which the form shows again', () => {
  const stacks = formOf(FIRST_TEXT).choices[0].options.map(([stack]) => stack);
  for (const [first, second] of stacks.flatMap((one) => stacks.map((other) => [one, other]))) {
    const stacked = chosen(chosen(FIRST_TEXT, 0, first), 0, second);
    for (const [trouble] of formOf(stacked).choices[1].options) {
      const form = formOf(chosen(stacked, 1, trouble));
      expect(form.choices.map(({ value }) => value)).toEqual([second, trouble]);
      for (const { content } of [form, formOf(stacked)]) expect(() => readDocument(content)).not.toThrow();
    }
  }
});

test('a scenario takes both ends of each range that the form states', () => {
  const text = chosen(FIRST_TEXT, 0, 'edge');
  for (const field of formOf(text).numbers) {
    for (const end of field.range) {
      const form = formOf(withEdits(text, [editFor(field, String(end))]));
      expect(shownIn(form, field)).toBe(String(end));
      expect(() => readDocument(form.content)).not.toThrow();
    }
    expect(editFor(field, String(field.range[1] + 1))).toMatch(/^Enter a/);
  }
});

test('a field shows what the text says, and changes nothing else of it', () => {
  const text = 'traffic:\n  mine: { rps: 5, cost: 1.5s } # why\nshared_cache: { ttl: 10m }\nvariants:\n  a: {}\n';
  const shown = ['Time of', 'Time to', 'Replicas'].map((label) => shownIn(formOf(text), fieldOf(text, label)));
  expect(shown).toEqual(['1500', '600', '']);
  expect(withEdits(text, [editFor(fieldOf(text, 'Requests'), ' 12,500.5 ')])).toBe(text.replace('5,', '12500.5,'));
});

test('what is no plain number writes nothing, and a scenario with more than the form can show has none', () => {
  for (const typed of ['', '0', '0,500', '1,5', '-1', '5ms', '1e3', '1\nevents: []'])
    expect(editFor(fieldOf(FIRST_TEXT, 'Time of'), typed)).toMatch(/^Enter a number/);
  expect(editFor(fieldOf(FIRST_TEXT, 'Replicas'), '2.5')).toMatch(/^Enter a whole number/);
  for (const text of ['', 'a b\nc: 1', 'traffic: { a: {}, b: {} }', `${FIRST_TEXT}edge_cache: {}`])
    expect(formOf(text)).toBeUndefined();
});
