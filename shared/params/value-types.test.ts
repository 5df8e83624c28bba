import { expect, test } from 'vitest';
import { z } from 'zod';
import { durationType, integerType, numberType, orUnlimited, shareType } from './value-types.ts';

const types = {
  number: numberType(0, 10_000),
  integer: orUnlimited(integerType(-1, 10_000)),
  share: shareType(0, 1),
  duration: durationType(0, 3_600_000),
};

test.each([
  ['number', '1,000.5', 1000.5],
  ['number', '1_000', 1000],
  ['number', '.5', 0.5],
  ['integer', 16, 16],
  ['integer', '-1', -1],
  ['integer', 'unlimited', Infinity],
  ['share', '5%', 0.05],
  ['share', 0.05, 0.05],
  ['duration', '16.1s', 16_100],
  ['duration', '1,250 ms', 1250],
  ['duration', 0, 0],
])('a %s written as %j is %d, and its JSON Schema takes it too', (type, written, value) => {
  expect(types[type].read(written)).toBe(value);
  expect(z.fromJSONSchema({ anyOf: types[type].forms }).safeParse(written).success).toBe(true);
});

test.each([
  ['number', '0,5'],
  ['number', '0x10'],
  ['number', '1e3'],
  ['number', ' '],
  ['number', Number.NaN],
  ['number', 10_001],
  ['number', '-1'],
  ['integer', 1.5],
  ['share', 5],
  ['duration', 60],
  ['duration', '2h'],
  ['duration', '5 sec'],
])('a %s cannot be written as %j', (type, written) => expect(types[type].read(written)).toBeUndefined());
