import { setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { RoomState } from '../app/lab/room/schemas.ts';
import type { Activity } from '../app/lab/room/steps/step.ts';
import { HERD_ROUND, slides, steps } from '../app/lab/room/workshop.ts';
import { percentile, times } from '../shared/stats/numbers.ts';
import { atMost, type Bench, elapsedMs, type Figure, shown } from './bench.ts';
import { withServer } from './lab-process.ts';

const PEOPLE = 100;
/** About how far a room's reactions spread. */
const TAPS_WITHIN_MS = 1000;
/** As the page pauses between two looks. */
const PAUSE_MS = 60;
const KINDS_OF_HOG = 4;
const WITH_PROGRESS = { Accept: 'application/x-ndjson' };

/**
 * Everything at once that one client can do to others. It shares its address with the room, as under Docker Desktop.
 * Answers the kinds of request that the server has taken on.
 */
function hog(url: string, signal: AbortSignal): Set<string> {
  const accepted = new Set<string>();
  const again = async (path: string) => {
    while (!signal.aborted) {
      await fetch(`${url}/13/${path}&lab=hog`, { signal, headers: WITH_PROGRESS })
        .then(async (reply) => {
          if (reply.ok) accepted.add(path.replace(/&key=.*/, ''));
          await reply.text();
        })
        .catch(() => {});
      await delay(100);
    }
  };
  again('cases/hot-key?clock=live&duration=9m');
  times(31, () => again('cases/hot-key?rps=5000&duration=1h'));
  times(32, () => again('cases/hot-key?preset=flash-sale'));
  times(5, (key) => again(`cache-singleflight?concurrency=10000&cost=1000&key=${key}`));
  return accepted;
}

async function playRound(url: string, step: string, signal: AbortSignal): Promise<Figure[]> {
  const post = async <Reply>(path: string, token = '') => {
    const reply = await fetch(`${url}/13/rooms${path}`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${token}` },
      signal,
    });
    if (!reply.ok) throw new Error(await reply.text());
    return (await reply.json()) as Reply;
  };
  const { room, token } = await post<{ room: string; token: string }>('');
  async function follow(query: string, onState: (state: RoomState) => void): Promise<void> {
    for (let after = -1; ; await delay(PAUSE_MS)) {
      const state = await post<RoomState>(`/watch?room=${room}&${query}&after=${after}`);
      after = state.version;
      onState(state);
    }
  }

  const seenAt: number[] = [];
  let last: RoomState | undefined;
  const watching = [
    follow('for=all', (state) => {
      last = state;
      while (seenAt.length < (state.herd?.taps ?? 0)) seenAt.push(performance.now());
    }),
    ...times(PEOPLE, (member) => follow(`member=${member}`, () => {})),
  ];
  const ended = Promise.allSettled(watching);

  await post(
    `/show?room=${room}&slide=${slides.findIndex((slide) => slide.step.id === step && slide.phase === 'run')}`,
    token,
  );
  await delay(HERD_ROUND.countdownMs);
  const sentAt: number[] = [];
  await Promise.all(
    times(PEOPLE, async (member) => {
      await delay((member * TAPS_WITHIN_MS) / PEOPLE);
      sentAt.push(performance.now());
      await post(`/tap?room=${room}&member=${member}`);
    }),
  );
  await delay(500);
  await post(`/end?room=${room}`, token);
  await ended;

  const { taps = 0, origin_computations = 0, coalesced_waiters = 0, cache_hits = 0 } = last?.herd ?? {};
  const miscounted = Math.abs(PEOPLE - taps) + Math.abs(PEOPLE - origin_computations - coalesced_waiters - cache_hits);
  const delays = sentAt.map((at, nth) => (seenAt[nth] ?? Infinity) - at);
  return [
    shown(`${step}: computations for ${PEOPLE} taps`, origin_computations, ''),
    atMost('  taps that were lost or counted twice', miscounted, 0, ''),
    atMost("  from a tap to the projector's state, at worst", percentile(delays, 100), 500, ' ms'),
  ];
}

async function waitMs(url: string, until: RegExp): Promise<number> {
  return elapsedMs(async () => {
    const reply = await fetch(url, { headers: WITH_PROGRESS });
    let text = '';
    for await (const chunk of (reply.body as ReadableStream).pipeThrough(new TextDecoderStream())) {
      text += chunk;
      if (!reply.ok || text.includes('"error":')) throw new Error(text);
      if (until.test(text)) return;
    }
    throw new Error(`${url} ended without ${until}`);
  });
}

export const benchRoom: Bench = () =>
  withServer(async ({ url }) => {
    const done = new AbortController();
    setMaxListeners(0, done.signal);
    const accepted = hog(url, done.signal);
    const { activity } = steps.find(({ id }) => id === 'flash-sale') as {
      activity: Extract<Activity, { kind: 'case' }>;
    };
    const biggestStep = `cases/${activity.id}?${new URLSearchParams(activity.params)}`;
    const [runs, ends] = [/"progress":(0\.|1)/, /"origin_computations"/];
    try {
      await delay(5000);
      if (accepted.size < KINDS_OF_HOG)
        throw new Error(`Only these of the hog's requests are under way: ${[...accepted]}`);
      return [
        atMost(
          "until another's default run shows progress",
          await waitMs(`${url}/13/cases/hot-key?lab=ada`, runs),
          2000,
          ' ms',
        ),
        atMost(
          "until another's default burst is answered",
          await waitMs(`${url}/13/cache-naive?lab=ada`, ends),
          2000,
          ' ms',
        ),
        shown(
          "until the workshop's biggest step has run",
          await waitMs(`${url}/13/${biggestStep}&lab=ada`, ends),
          ' ms',
        ),
        ...(await playRound(url, 'stampede', done.signal)),
        ...(await playRound(url, 'single-flight', done.signal)),
      ];
    } finally {
      done.abort();
    }
  });
