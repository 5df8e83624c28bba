import { test } from 'vitest';
import { expectBooksToBalance, reportOf } from '../test/cases.ts';
import { cases } from './index.ts';

test.each(cases.filter(({ liveOnly }) => liveOnly))('$id: every request ends exactly once', async (declared) => {
  expectBooksToBalance(declared, await reportOf(declared, { variant: Object.keys(declared.variants)[0] }));
});
