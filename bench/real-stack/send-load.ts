import { Agent, get } from 'node:http';
import { sleepUntil } from '../../shared/library/time/clock.ts';
import { liveClock } from '../../shared/library/time/live-clock.ts';
import { below, seededRandom } from '../../shared/library/time/random.ts';
import { popularity } from '../../shared/model/popularity.ts';
import { sendAtRandom } from './send-at-random.ts';
import type { SetUp } from './set-ups.ts';

export type Action = [atMs: number, act: () => unknown];

const TOO_MANY_REQUESTS = 429;

/**
 * Answers how many requests were refused, and how many of each page had otherwise not succeeded when the run ended, a
 * timeout after the last one. Each of `actions` is done at its time into the run.
 */
export async function sendStackLoad(ports: number[], setUp: SetUp, actions: Action[]) {
  const { name, durationMs, timeoutMs, retries = 0 } = setUp;
  // Streams of its own: the simulation is not shown the real traffic.
  const random = (purpose: string) => seededRandom(1, `real ${purpose} of ${name}`);
  const [nextKey, balancer] = [popularity(setUp.keys, setUp.skew, random('keys')), random('balancer')];
  const agent = new Agent({ keepAlive: true });
  const startedAt = liveClock.now();
  const endsAt = startedAt + durationMs + timeoutMs;
  const open = { api: 0, bystander: 0 };
  let refused = 0;

  const attempt = (path: string) =>
    new Promise<number | undefined>((resolve) => {
      const target = { host: '127.0.0.1', port: ports[below(balancer, ports.length)], path, agent };
      const request = get({ ...target, signal: AbortSignal.timeout(timeoutMs) }, (reply) =>
        resolve(reply.resume().statusCode),
      );
      request.on('error', () => resolve(undefined));
    });

  async function request(page: keyof typeof open, path: string): Promise<void> {
    open[page]++;
    for (let tries = 0; tries <= retries && liveClock.now() < endsAt; tries++) {
      const status = await attempt(path);
      if (status === TOO_MANY_REQUESTS) refused++;
      if (status === 200 || status === TOO_MANY_REQUESTS) return void open[page]--;
    }
  }

  const keepSending = (page: keyof typeof open, rps: number, nextPath: () => string) =>
    sendAtRandom(rps, durationMs / 1000, random(page), () => void request(page, nextPath()));

  for (const [atMs, act] of actions) liveClock.at(startedAt + atMs, act);
  await Promise.all([
    keepSending('api', setUp.rps, () => `/${nextKey()}`),
    setUp.bystanderRps && keepSending('bystander', setUp.bystanderRps, () => '/about'),
  ]);
  await sleepUntil(liveClock, endsAt);
  agent.destroy();
  return { ...open, refused };
}
