import { Session } from 'node:inspector/promises';
import { setTimeout as delay } from 'node:timers/promises';
import type { Locate, SourceLocation } from '../uncheckable-error.ts';

const SIGHTINGS = 30;
const MOST_LOOKS = 500;
const MS_BETWEEN_LOOKS = 10;

/**
 * Finds the line at which the worker thread is stuck. The inspector can interrupt any loop, but often catches a loop of
 * awaits as its function resumes, which is reported as the function's first line. So the highest line of many samples is used.
 */
export async function placeOfThread(locate: Locate): Promise<SourceLocation | undefined> {
  const session = new Session();
  session.connect();
  const places: SourceLocation[] = [];
  const threads: string[] = [];
  session.on('NodeWorker.attachedToWorker', ({ params }) => threads.push(params.sessionId));
  session.on('NodeWorker.receivedMessageFromWorker', ({ params }) => {
    const place = locate(String(JSON.parse(params.message).result?.result?.value));
    if (place) places.push(place);
  });
  await session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
  for (let id = 1; id <= MOST_LOOKS && places.length < SIGHTINGS; id++) {
    const message = JSON.stringify({ id, method: 'Runtime.evaluate', params: { expression: 'new Error().stack' } });
    for (const sessionId of threads) await session.post('NodeWorker.sendMessageToWorker', { sessionId, message });
    await delay(MS_BETWEEN_LOOKS);
  }
  session.disconnect();
  return places.filter(({ file }) => file === places[0]?.file).sort((a, b) => b.line - a.line)[0];
}
