import { setTimeout as delay } from 'node:timers/promises';
import { formatMs } from '../../../shared/stats/format.ts';
import { httpGet } from '../http-client.ts';
import type { CountingOrigin } from './counting-origin.ts';
import { urlOf } from './phase.ts';

const IN_A_ROW = 3;
const PAUSE_MS = 250;
const ANSWER_MS = 10_000;

/**
 * Waits until requests get through to the origin, which has only just come up: a cache may have marked it as down.
 * Answers why they do not, if they never do.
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
    const unreached = "No request for the probe's key reached its origin";
    if (reply instanceof Error) return `${unreached}. ${reply.message} Is the cache running at that URL?`;

    const isReached = key.computations > 0 && reply.status < 500;
    inARow.reached = isReached ? inARow.reached + 1 : 0;
    if (isReached) continue;
    const seen = `${unreached}; the caller got ${reply.status}.`;
    if (reply.status >= 300 && reply.status < 400) return `${seen} Redirects are not followed: give the final URL.`;
    // A health check may fall within one of our requests, but not within each of them.
    inARow.misdirected = reply.status < 500 && origin.strays() > strays ? inARow.misdirected + 1 : 0;
    inARow.answeredElsewhere = reply.status < 500 ? inARow.answeredElsewhere + 1 : 0;
    if (inARow.misdirected === IN_A_ROW)
      return `${seen} Other requests did: the last part of the path must be passed on.`;
    if (inARow.answeredElsewhere > IN_A_ROW) return `${seen} Point the cache at ${address}.`;
    if (performance.now() > giveUpAt)
      return `${seen} Point the cache at ${address}. If it takes over ${formatMs(waitMs)} to notice a backend that was down, raise --wait.`;
    await delay(PAUSE_MS);
  }
  return undefined;
}
