import type { WorkshopStep } from './step.ts';

const HOW_OFTEN = ['Once', 'Two or three times', 'Once for each tap'];

/** The room joins, and causes a stampede itself. */
export const herdSteps: WorkshopStep[] = [
  {
    id: 'join',
    title: 'Join',
    minutes: 4,
    activity: { kind: 'join' },
    story:
      'A cache keeps answers so that the slow system behind it, the origin, need not compute them again. This hour is about the moment when an answer is missing. Bring a laptop for the exercise; a phone is enough for the rest.',
    notes:
      'Wait until the count of people matches the room. Ask who has seen a database fall over although its cache was fine.',
    terminal: { command: 'curl localhost:8300/13/health', see: '`"status": "ok"`, if a terminal can reach the lab.' },
  },
  {
    id: 'stampede',
    title: 'You are the herd',
    minutes: 4,
    activity: { kind: 'herd', variant: 'naive' },
    story:
      'You all want one report, which is not in the cache. It takes three seconds to compute. The code is the usual one: look in the cache; on a miss, compute and store. After the countdown, everyone taps.',
    prediction: {
      question: 'If you all tap within those three seconds, how many times is the report computed?',
      options: HOW_OFTEN,
      right: [2],
      lesson: 'Everyone who comes before the first answer is stored computes it again, and that is a stampede.',
      details:
        'Each of those callers looked in the cache and found nothing. The code has no way to know that someone else is already computing the same report.',
    },
    notes:
      'Count down aloud. Point at the orange bars: each is the same report. A green one is somebody who tapped after the first answer was stored.',
    terminal: {
      command: 'curl "localhost:8300/13/cache-naive?key=one&concurrency=16&cost=40&lab=$USER"',
      see: '`"origin_computations": 16` for sixteen callers at once.',
    },
  },
  {
    id: 'single-flight',
    title: 'Again, with single-flight',
    minutes: 3,
    activity: { kind: 'herd', variant: 'singleflight' },
    story:
      'The cache is empty again. This time, a caller that misses first checks whether someone is already computing that key, and if so waits for that result. This is called single-flight.',
    prediction: {
      question: 'How many times is the report computed now?',
      options: HOW_OFTEN,
      right: [0],
      lesson: 'The first caller computes the report, and everyone else waits for that result.',
      details:
        'However big the room is, the origin gets one request. Nobody waited longer than before, and those who tapped later waited less.',
    },
    notes: 'Point out that all the blue bars end together, and that whoever tapped late waited less.',
    terminal: {
      command: 'curl "localhost:8300/13/cache-singleflight?key=two&concurrency=16&cost=40&lab=$USER"',
      see: '`"origin_computations": 1` and `"coalesced_waiters": 15`.',
    },
  },
];
