import { EventEmitter } from 'node:events';
import { runInThisContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { checkStorable } from './storable.ts';

// As text, so that no compiler or formatter changes what the check reads.
const instanceOf = (source) => runInThisContext(`new (${source})()`);

describe('an instance is refused if it has a private field', () => {
  test.each([
    ['that only a method reads', 'class { id = 1; #pin = 2; check(pin) { return pin === this.#pin } }'],
    ['after a comment', 'class { id = 1; // It is not static.\n #pin\n }'],
    ['with no semicolons', 'class { id = 1\n #é\n other = 2 }'],
    ['in minified code', 'class{id=1;#t=2}'],
    ['in the class that it extends', 'class extends (class { #pin }) { id = 1 }'],
    ['and is a Map', 'class extends Map { #limit = 1 }'],
    ['and is an array', 'class extends Array { #total = 1 }'],
    ['and is a URL', 'class extends URL { id = 1; constructor() { super("http://localhost") } }'],
  ])('%s', (_how, source) => {
    expect(() => checkStorable({ rows: [instanceOf(source)] })).toThrow('it would lose its private fields');
  });

  test.each([
    ['TypeScript', '_Account_pin.set(this, 2)'],
    ['esbuild', '__privateAdd(this, _pin, 2)'],
    ['Babel', '_classPrivateFieldInitSpec(this, _pin, 2)'],
    ['SWC', '_class_private_field_init(this, _pin, {})'],
  ])('that %s has compiled for an older runtime', (_compiler, code) => {
    const source = `class { id = 1; constructor(skip = true) { if (!skip) ${code} } }`;
    expect(() => checkStorable(instanceOf(source))).toThrow('private fields');
  });
});

test.each([
  ['a string', 'class { colour = "#fff" }'],
  ['a template and a pattern', 'class { link = `/page #top`; tag = /#[a-z]|#b/u }'],
  ['a comment', 'class { /* #region */ id = 1 // #todo\n }'],
  ['a private method', 'class { id = this.#next(); #next() { return 1 } }'],
  ['a static field', 'class A { static #count = 0; id = ++A.#count }'],
  ['a static field in minified code', 'class A{static#n=0;id=++A.#n}'],
  ['a test for a private method', 'class { id = #next in this; #next() {} }'],
  ['nothing, beside a getter', 'class { id = 1; get twice() { return 2 * this.id } }'],
])('an instance with only public fields is accepted, where "#" is part of %s', (_what, source) => {
  expect(() => checkStorable(instanceOf(source))).not.toThrow();
});

test.each([
  ["a memo, as MongoDB's ObjectId has", '__idCache.set(this, "7")'],
  ['a private method that esbuild has compiled', '__privateAdd(this, _Account_instances)'],
])('%s is no private field', (_what, code) => {
  const source = `class { id = 1; constructor(skip = true) { if (!skip) ${code} } }`;
  expect(() => checkStorable(instanceOf(source))).not.toThrow();
});

test("an EventEmitter's own settings are no data", () => {
  expect(() => checkStorable(Object.assign(new EventEmitter(), { id: 1 }))).not.toThrow();
});

test.each([
  ['Error: it would lose its property "code"', Object.assign(new Error('gone'), { code: 404 })],
  ['Map: it would lose its property "total"', Object.assign(new Map(), { total: 1 })],
  ['Date: it would lose its property "zone"', Object.assign(new Date(), { zone: 'UTC' })],
  ['Object: it would lose its property Symbol(owner)', { id: 1, [Symbol('owner')]: 7 }],
  ['Object: it would lose a function', { format() {} }],
  ['Iterator: it would lose its content', instanceOf('class Iterator {}')],
])('a shared store cannot hold this %s', (message, value) => {
  expect(() => checkStorable([value])).toThrow(message);
});

test("what a driver hides from JSON is left out, and an error's own cause is kept", () => {
  const rows = Object.defineProperty([{ id: 1, [Symbol.for('inspect')]() {} }], 'columns', { value: ['id'] });
  expect(() => checkStorable([rows, Object.assign(new Error(), { message: 'gone', cause: 1 })])).not.toThrow();
});
