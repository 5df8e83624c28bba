// The hour, for the Room page and for the presenter's notes: `npx vitest run workshop -u` writes docs/workshop.md.

/** A computation outlasts the spread of a room's reactions, so that its taps really overlap. */
export const HERD = { countdownMs: 3000, costMs: 3000, pool: 20 };

export type Activity =
  | { kind: 'join' | 'exercise' | 'wrap-up' }
  | { kind: 'herd'; variant: 'naive' | 'singleflight' }
  | { kind: 'case'; id: string; params: Record<string, string>; metric: string }
  | { kind: 'advice'; starter: string };

export interface Step {
  id: string;
  title: string;
  minutes: number;
  activity: Activity;
  /** What everyone needs to know first. */
  story: string;
  prediction?: { question: string; options: string[]; right: number };
  /** Shown only after the run. Its figures must be among those of `terminal`. */
  lesson?: string;
  /** For the presenter alone. */
  notes: string;
  /** The same without a browser. Each code span in `see` must be in the command's output. */
  terminal: { command: string; see: string };
}

function caseStep(id: string, params: Record<string, string>, metric: string, see: string) {
  const flags = Object.entries(params).map(([name, value]) => `--${name} ${value}`);
  const command = `npx --no stampede run ${id} ${flags.join(' ')} --all`;
  return { activity: { kind: 'case', id, params, metric } as const, terminal: { command, see } };
}

const HOW_OFTEN = ['Once', 'Two or three times', 'Once for each tap'];

export const steps: Step[] = [
  {
    id: 'join',
    title: 'Join',
    minutes: 5,
    activity: { kind: 'join' },
    story:
      'A cache keeps answers so that the slow system behind it, the origin, need not compute them again. This hour is about the moment when an answer is missing. Bring a laptop for the exercise; a phone does for the rest.',
    notes:
      'Wait until the count of people matches the room. Ask who has seen a database fall over although its cache was fine.',
    terminal: { command: 'curl localhost:8300/13/health', see: '`"status": "ok"`, if a terminal can reach the lab.' },
  },
  {
    id: 'stampede',
    title: 'You are the herd',
    minutes: 5,
    activity: { kind: 'herd', variant: 'naive' },
    story:
      'You all want one report, which is not in the cache. It takes three seconds to compute. The code is the usual one: look in the cache; on a miss, compute and store. After the countdown, everyone taps.',
    prediction: {
      question: 'If you all tap within those three seconds, how often is the report computed?',
      options: HOW_OFTEN,
      right: 2,
    },
    lesson: 'Everyone who comes before the first answer is stored sees a miss, and computes. That is a stampede.',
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
    minutes: 4,
    activity: { kind: 'herd', variant: 'singleflight' },
    story:
      'The cache is empty again. This time, a caller that misses first looks whether someone is already computing that key, and if so waits for that result. This is called single-flight.',
    prediction: { question: 'How often is the report computed now?', options: HOW_OFTEN, right: 0 },
    lesson:
      'The first caller computes, and the rest share its result. However big the room is, the origin sees one request.',
    notes: 'Point out that all the blue bars end together, and that whoever tapped late waited less.',
    terminal: {
      command: 'curl "localhost:8300/13/cache-singleflight?key=two&concurrency=16&cost=40&lab=$USER"',
      see: '`"origin_computations": 1` and `"coalesced_waiters": 15`.',
    },
  },
  {
    id: 'flash-sale',
    title: 'A flash sale',
    minutes: 5,
    story:
      'One product page gets 5,000 requests a second and takes 400 ms to build. The database has 40 connections, and shoppers leave after 2 s. The page expires after a minute.',
    prediction: {
      question: 'With no defence, how many shoppers get an error when it expires?',
      options: ['None', 'About 40', 'About 1,800', 'Everyone, from then on'],
      right: 2,
    },
    lesson:
      '2,000 rebuilds pile up and 1,800 shoppers get an error, while the hit rate stays above 99%. Single-flight serves them all. A soft TTL, which refreshes in the background before the expiry, spares them even the wait, at the price of some slightly old pages.',
    notes:
      'Five thousand a second for 400 ms is two thousand misses. Ask whose dashboards would have shown this, given the hit rate. It is even a little lower with a defence, since a caller who shares a load or gets a stale page is not counted as a hit.',
    ...caseStep(
      'hot-key',
      { preset: 'flash-sale', pool: '40', timeout: '2s', variant: 'naive,singleflight,soft-ttl' },
      'hit_rate',
      '`stampede_depth 2,000 1 1`, `failed 1,800 0 0` and a `hit_rate 99.68%` that hides it.',
    ),
  },
  {
    id: 'mass-expiry',
    title: 'A thousand keys at once',
    minutes: 5,
    story:
      'A deploy loads a catalogue of a thousand products, all with one TTL (time to live). A minute later they all expire. The database can take 250 queries a second.',
    prediction: {
      question: 'We have single-flight now. Does it serve everyone?',
      options: ['Yes', 'No, but far fewer fail', 'No, and it makes no difference'],
      right: 1,
    },
    lesson:
      'Single-flight cuts the failures from 19,387 to 2,142. But the keys differ, so a thousand loads remain. Jitter, a random change to each TTL, spreads them out, and nobody fails.',
    notes: 'Each defence answers one failure. The exercise has both.',
    ...caseStep(
      'mass-expiry',
      { preset: 'catalogue', pool: '10', variant: 'fixed-ttl,singleflight,jitter' },
      'failed',
      '`failed 19,387 2,142 0`.',
    ),
  },
  {
    id: 'cache-crash',
    title: 'The cache restarts',
    minutes: 5,
    story:
      'The cache server is down for 50 ms, and comes back empty. The site gets five times as many requests as its database can take.',
    prediction: {
      question: 'With no defence, how long until the site is healthy again?',
      options: ['About a second', 'About half a minute', 'It does not recover by itself'],
      right: 2,
    },
    lesson:
      'It is still down 86 s later, and has served 7.17% of all requests, most of them before the crash. Answers come too late to be stored, so the cache cannot refill. A limit on loads (warm-up) refuses some requests, and brings the site back.',
    notes:
      'The outage outlives its cause. Refusing work costs some users their answer, and saves the rest. A standby cache would cost them nothing: the next-to-last step has one.',
    ...caseStep(
      'cache-crash',
      { variant: 'naive,warm-up', duration: '90s' },
      'recovery_ms',
      '`recovery_ms not within 86 s 8,000 ms` and `success_rate 7.17% 96.22%`.',
    ),
  },
  {
    id: 'exercise',
    title: 'Fix it yourself',
    minutes: 20,
    activity: { kind: 'exercise' },
    story:
      'You get a cache of ten lines, as most of us have written it. Nine levels each test it against one race that happens in production. Mend it, alone or in pairs, as far as you get.',
    prediction: {
      question: 'How many of the nine levels does it pass as it stands?',
      options: ['None', 'About three', 'About six'],
      right: 0,
    },
    lesson:
      'It passes none, although it works for any one caller. Download yours: stampede check runs the same races against the cache function that you have at work.',
    notes:
      'People on a phone open the same address on a laptop. Expect most to reach level three or four. If half the room is still on the first after five minutes, solve it on the projector. The command has eighteen checks: three for the first level, one for each of the others, and seven that belong to no level.',
    terminal: {
      command: 'npx --no stampede check examples/exercise/starter.js --strict',
      see: '`Verdict: 11 findings.`',
    },
  },
  {
    id: 'your-system',
    title: 'Your system',
    minutes: 7,
    activity: { kind: 'advice', starter: 'redis-restart.yaml' },
    story:
      'A short file describes a whole service: 600 requests a second, three replicas, one Redis, and a database that can take a quarter of that traffic. Redis restarts. The lab tries each defence that it knows.',
    prediction: {
      question: 'Which one change is enough to serve 99% of requests?',
      options: ['Single-flight', 'A bigger connection pool', 'No retries', 'A standby Redis'],
      right: 3,
    },
    lesson:
      'Only the standby is enough, with 99.89%. Single-flight reaches 87.92%. The right defence depends on your numbers, so put them in and see.',
    notes:
      'Open the link under the result. Ask someone for their own request rate and pool size, type them in, and press Advise.',
    terminal: {
      command: 'npx --no stampede advise examples/redis-restart.yaml --all',
      see: '`standby yes 99.89%` and `single-flight no 87.92%`.',
    },
  },
  {
    id: 'wrap-up',
    title: 'Back at work',
    minutes: 4,
    activity: { kind: 'wrap-up' },
    story:
      'Share one load among the callers of a key. Do not let keys expire together. Limit what reaches the origin when the cache is empty. Then check, and do not assume.',
    notes: 'Have everyone name the one command that they will run tomorrow.',
    terminal: { command: 'npx --no stampede help', see: 'the commands, such as `diagnose` and `probe`.' },
  },
];

export interface Slide {
  step: Step;
  phase: 'show' | 'predict' | 'votes' | 'run' | 'reveal';
}

/** What the presenter moves through, one press at a time. */
export const slides: Slide[] = steps.flatMap((step) =>
  (step.prediction ? (['predict', 'votes', 'run', 'reveal'] as const) : (['show'] as const)).map((phase) => ({
    step,
    phase,
  })),
);

export const slideOf = ({ slide }: { slide: number }) => slides[slide] as Slide;
