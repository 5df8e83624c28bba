import { steady } from '../../shared/engine/schedule.ts';
import { sleepUntil } from '../../shared/library/time/clock.ts';
import { liveClock } from '../../shared/library/time/live-clock.ts';
import type { Random } from '../../shared/library/time/random.ts';

/** Poisson traffic in real time. It resolves when every request has ended. */
export async function sendAtRandom(
  rps: number,
  seconds: number,
  random: Random,
  send: (count: number) => unknown,
): Promise<void> {
  const nextArrival = steady({ rps, arrivals: 'poisson', duration: 1000 * seconds }, random);
  const [sent, startedAt] = [[] as unknown[], liveClock.now()];
  for (let at = nextArrival(); at < Infinity; at = nextArrival()) {
    if (startedAt + at > liveClock.now()) await sleepUntil(liveClock, startedAt + at);
    sent.push(send(sent.length));
  }
  await Promise.all(sent);
}
