import type { WorkshopStep } from './step.ts';

const DEFENCES = {
  'single-flight': 'Single-flight',
  'more-cores': 'Twice the connections',
  'no-retries': 'No retries',
  standby: 'A standby Redis',
};

/** Everyone fixes a cache, and sees how to check a system of their own. */
export const practiceSteps: WorkshopStep[] = [
  {
    id: 'exercise',
    title: 'Fix it yourself',
    minutes: 20,
    activity: { kind: 'exercise' },
    story:
      'You get a cache of ten lines, as most of us have written it. Nine levels each test it against one race that happens in production. Fix it, alone or in pairs, and see how far you get.',
    prediction: {
      question: 'How many of the nine levels does it pass as it stands?',
      options: ['None', 'About three', 'About six'],
      right: [0],
      lesson: 'A cache that works for a single caller can still have race conditions as soon as there are two.',
      details:
        'Download your code before you go. The lab can run the same races against the cache function that you have at work.',
    },
    notes:
      'People on a phone open the same address on a laptop. Expect most to reach level three or four. If half the room is still on the first after five minutes, solve it on the projector. The command has eighteen checks: three for the first level, one for each of the others, and seven that belong to no level.',
    terminal: {
      command: 'npx --no stampede check examples/exercise/starter.js --strict',
      see: '`Verdict: There are 11 findings.`',
    },
  },
  {
    id: 'your-system',
    title: 'Your system',
    minutes: 5,
    activity: { kind: 'advice', starter: 'redis-restart.yaml', labels: DEFENCES },
    story:
      'A short file describes a whole service: 600 requests a second, one Redis, and three replicas. Each replica has a pool of five database connections, and together these pools can handle a quarter of that traffic. Redis restarts.',
    prediction: {
      question: 'Which one change is enough to serve 99% of requests?',
      options: Object.values(DEFENCES),
      right: [3],
      lesson: "The replicas' pools cannot refill an empty cache in time, so of these four only the standby is enough.",
      details:
        'The standby serves 99.89% of requests, because its cache stays full. Single-flight serves 87.92%. Twice the connections, with the cores to run them, serve 89.4%. The right defence depends on your numbers, so put them in and see.',
    },
    notes:
      'Press "Put in your own numbers". Ask someone for their request rate and pool size, type them in, and press Advise.',
    terminal: {
      command: 'npx --no stampede advise examples/redis-restart.yaml --all',
      see: "`standby yes 99.89%`, `more-cores no 89.4%`, `single-flight no 87.92%`, and that `the replicas' 15 connections` could not keep up.",
    },
  },
  {
    id: 'wrap-up',
    title: 'Back at work',
    minutes: 3,
    activity: { kind: 'wrap-up' },
    story:
      'Share one load among the callers of a key. Do not let keys expire together. Limit what reaches the origin when the cache is empty. Then test your own system.',
    notes:
      'The lab is not on npm, so type the address of your copy of its repository into the Repository field, and the slide shows it. Have everyone name the one command that they will run tomorrow.',
    terminal: { command: 'npx --no stampede help', see: 'the commands, such as `diagnose` and `probe`.' },
  },
];
