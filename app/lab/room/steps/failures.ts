import type { CaseActivity, WorkshopStep } from './step.ts';

function running(given: Omit<CaseActivity, 'kind'>, see: string): Pick<WorkshopStep, 'activity' | 'terminal'> {
  const params = { ...given.params, variant: Object.keys(given.labels).join() };
  const flags = Object.entries(params).map(([name, value]) => `--${name} ${value}`);
  const command = `npx --no stampede run ${given.id} ${flags.join(' ')} --all`;
  return { activity: { ...given, kind: 'case', params }, terminal: { command, see } };
}

const EXPIRY = { mark: 'first expiry due', label: 'the page expires' };

const LEVERS = {
  restart: 'Restart the replicas',
  'add-replicas': 'Double the replicas',
  'raise-pool': 'Enlarge the pools',
  'no-retries': 'Turn retries off',
  throttle: 'Throttle the traffic',
};

/** The same failure at the size of a real site, and then those that single-flight does not cure. */
export const failureSteps: WorkshopStep[] = [
  {
    id: 'flash-sale',
    title: 'A flash sale',
    minutes: 4,
    story:
      'One product page gets 5,000 requests a second and takes 400 ms to build. The database has 40 connections, and shoppers leave after 2 s. The page expires after a minute.',
    prediction: {
      question: 'With no defence, how many shoppers get an error when it expires?',
      options: ['None', 'About 40', 'About 1,800', 'Everyone, from then on'],
      right: [2],
      lesson:
        '2,000 rebuilds of one page pile up, and most of them wait for a connection until their shopper has left.',
      details:
        'The hit rate stays above 99% all the while. Single-flight serves everyone. A soft TTL, which refreshes the page in the background before it expires, spares them even the wait, at the price of some slightly old pages.',
    },
    notes:
      'Five thousand requests a second for 400 ms make two thousand misses. Ask whose dashboards would have shown this, since the hit rate stays high.',
    ...running(
      {
        id: 'hot-key',
        params: { preset: 'flash-sale', pool: '40', timeout: '2s' },
        labels: { naive: 'No defence', singleflight: 'Single-flight', 'soft-ttl': 'Refresh early' },
        figure: 'failed',
        moment: EXPIRY,
      },
      '`stampede_depth 2,000 1 1`, `failed 1,800 0 0` and a `hit_rate 99.68%` that hides it.',
    ),
  },
  {
    id: 'busy-database',
    title: 'A herd on four cores',
    minutes: 4,
    story:
      'Now the page gets only 200 requests a second, and the database has no limit on connections. But the query needs 400 ms of CPU, and the database has 4 cores, which all running queries share.',
    prediction: {
      question: 'With no defence, how many shoppers get an error when it expires?',
      options: ['None', 'About 80', 'About 400', 'Everyone, from then on'],
      right: [3],
      lesson: 'Each new rebuild slows down the one that would fill the cache, so none of them ever ends.',
      details:
        'The request rate times the query time suggests a herd of only eighty. But new queries come faster than the first can finish, and 10,013 are running when the run ends. With single-flight, the one query has a core to itself. A small pool also limits the harm, since fewer queries then share the cores.',
    },
    notes:
      'Most people expect less harm from less traffic. Ask who has responded to an incident by making the pool bigger.',
    ...running(
      {
        id: 'hot-key',
        params: { preset: 'busy-database' },
        labels: { naive: 'No defence', singleflight: 'Single-flight' },
        figure: 'failed',
        moment: EXPIRY,
      },
      '`stampede_depth 10,013 1` and `failed 10,013 0`.',
    ),
  },
  {
    id: 'mass-expiry',
    title: 'A thousand keys at once',
    minutes: 4,
    story:
      'A deploy loads a catalogue of a thousand products, all with one TTL (time to live). A minute later they all expire. The database can take 250 queries a second.',
    prediction: {
      question: 'We have single-flight now. Does it serve everyone?',
      options: ['Yes', 'No, but far fewer fail', 'No, and it makes no difference'],
      right: [1],
      lesson:
        'A thousand keys still need a thousand loads, so spread them out with jitter: a random change to each TTL.',
      details:
        'Single-flight cuts the failures from 19,387 to 2,142, because the callers of each key share a load. It cannot join the loads of different keys. With jitter the keys expire at different times, and nobody fails.',
    },
    notes: 'Each defence prevents one kind of failure. The exercise covers both single-flight and jitter.',
    ...running(
      {
        id: 'mass-expiry',
        params: { preset: 'catalogue', pool: '10' },
        labels: { 'fixed-ttl': 'No defence', singleflight: 'Single-flight', jitter: 'Jitter' },
        figure: 'failed',
        moment: { mark: 'expiry', label: 'the keys expire' },
      },
      '`failed 19,387 2,142 0`.',
    ),
  },
  {
    id: 'cache-crash',
    title: 'The cache restarts',
    minutes: 4,
    story:
      'The cache server is down for 50 ms, and comes back empty. The site gets five times as many requests as its database can take.',
    prediction: {
      question: 'With no defence, how long until the site is healthy again?',
      options: ['About a second', 'About half a minute', 'It does not recover by itself'],
      right: [2],
      lesson: 'Answers come too late to be stored, so the cache stays empty until some of the load is taken away.',
      details:
        'With no defence the site is still down 86 s later. It has served 7.17% of all requests, most of them before the crash. A limit on concurrent loads rejects what the database cannot answer in time, and 96.22% are served.',
    },
    notes:
      'The outage outlives its cause. With load shedding, some users get an error so that the rest can be served. A standby cache would cost them almost nothing, as the step "Your system" shows.',
    ...running(
      {
        id: 'cache-crash',
        params: { duration: '90s' },
        labels: { naive: 'No defence', 'warm-up': 'A limit on loads' },
        figure: 'recovery',
        moment: { mark: 'crash', label: 'the cache restarts' },
      },
      '`recovery_ms not within 86 s 8 s` and `success_rate 7.17% 96.22%`.',
    ),
  },
  {
    id: 'on-call',
    title: 'You are on call',
    minutes: 5,
    story:
      'The database was slow for three seconds. Ten seconds later it is still at full load, and every order times out and is tried three more times. Each replica has its own cache. You may pull one lever.',
    prediction: {
      question: 'Which lever brings the site back?',
      options: Object.values(LEVERS),
      right: [3, 4],
      lesson: 'The retries keep the outage going, so only a lever that takes load off the database ends it.',
      details:
        'A restart drops the queues, but the empty caches start the same failure again. More replicas bring more empty caches, and no more cores. Bigger pools are the worst: so many queries share the cores that most run into their timeout, and only 33.41% of requests succeed, against 49.04% if you do nothing.',
    },
    notes:
      'The throttle lets a quarter of the traffic in, and a quarter more every three seconds. Ask someone who chose the restart to say why: with the cache in Redis, they would have been right.',
    ...running(
      {
        id: 'on-call',
        params: {},
        labels: { wait: 'Do nothing', ...LEVERS },
        figure: 'recovery',
        moment: { mark: 'change', label: 'you pull the lever' },
      },
      'success rates of `49.04% 47.41% 47.27%` for the first three variants, and `33.41% 84.23% 81.66%` for the others.',
    ),
  },
];
