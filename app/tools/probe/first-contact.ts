import { setTimeout as delay } from 'node:timers/promises';
import { formatDuration } from '../../../shared/stats/duration.ts';
import { httpGet } from '../io/http-client.ts';
import type { CountingOrigin } from './counting-origin.ts';
import { urlOf } from './phase.ts';

const IN_A_ROW = 3;
const PAUSE_MS = 250;
const ANSWER_MS = 10_000;

/**
 * Waits until requests get through to the origin, which has only just come up: a cache may have marked it as down.
 * If they never do, it returns the reason.
 */
export async function firstContact(
  url: URL,
  origin: CountingOrigin,
  address: string,
  waitMs: number,
): Promise<string | undefined> {
  const giveUpAt = performance.now() + waitMs;
  const inARow = { reached: 0, misdirected: 0, answeredElsewhere: 0 };
  while (inARow.reached < IN_A_ROW) {
    const [key, strays] = [origin.freshKey('greeting'), origin.strays()];
    const reply = await httpGet(urlOf(url, key), ANSWER_MS).catch((error: Error) => error);
    const unreached = "No test request reached the probe's origin";
    if (reply instanceof Error) return `${unreached}. ${reply.message} Is the cache running at that URL?`;

    const isReached = key.computations > 0 && reply.status < 500;
    inARow.reached = isReached ? inARow.reached + 1 : 0;
    if (isReached) continue;
    const seen = `${unreached}, and the cache answered with HTTP ${reply.status}.`;
    if (reply.status >= 300 && reply.status < 400)
      return `${seen} The probe does not follow redirects, so give the final URL.`;
    // A health check may fall within one of our requests, but not within each of them.
    inARow.misdirected = reply.status < 500 && origin.strays() > strays ? inARow.misdirected + 1 : 0;
    inARow.answeredElsewhere = reply.status < 500 ? inARow.answeredElsewhere + 1 : 0;
    if (inARow.misdirected === IN_A_ROW)
      return `${seen} Requests for other paths did arrive, so the cache seems to rewrite the path. It must pass on the last part unchanged.`;
    if (inARow.answeredElsewhere > IN_A_ROW) return `${seen} Configure the cache to send its misses to ${address}.`;
    if (performance.now() > giveUpAt)
      return `${seen} Configure the cache to send its misses to ${address}. If it takes over ${formatDuration(waitMs)} to notice a backend that was down, raise --wait.`;
    await delay(PAUSE_MS);
  }
  return undefined;
}
