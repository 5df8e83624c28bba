import { decimalOrUnlimited, group, time, wholeNumber, wholeOrUnlimited } from '../../scenario/values.ts';

const origin = group({
  cores: decimalOrUnlimited(1, 1_000_000)
    .optional()
    .describe(
      "The origin's CPU cores. When there are more calls than cores, the calls share them, and each is slower.",
    ),
  pool: wholeOrUnlimited(1, 1_000_000)
    .optional()
    .describe('How many calls it runs at once, for all replicas together. Further calls queue.'),
  timeout: time(1).optional().describe('A statement timeout: the origin ends a call that has been running this long.'),
  queue: wholeOrUnlimited(1, 1_000_000)
    .prefault('unlimited')
    .describe('How many calls may wait in the queue. Further calls are rejected.'),
  reserve: group({
    from: wholeNumber(1, 1_000_000).describe('The queue length at which calls without priority are rejected.'),
    cheaper_than: time(0.001)
      .optional()
      .describe('Gives priority to calls that cost less than this, instead of to traffic with priority: true.'),
  })
    .optional()
    .describe('Reserves the end of the queue for priority traffic, or for cheap calls.'),
  deadline: time(1).optional().describe('A call that would not finish within this time is rejected.'),
}).transform(({ pool, ...others }, context) => {
  const message =
    'is required, unless you give origin.cores. It accepts a whole number from 1 to 1,000,000, or unlimited.';
  if (!pool && !others.cores) context.addIssue({ code: 'custom', path: ['pool'], message });
  return { pool: pool ?? Infinity, ...others };
});

export const originKeys = { origin: origin.describe('The database or service behind the caches.') };
