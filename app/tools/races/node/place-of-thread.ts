import { Session } from 'node:inspector/promises';
import { setTimeout as delay } from 'node:timers/promises';
import type { Locate, Place } from '../fault.ts';

const MOST_LOOKS = 500;
const MS_BETWEEN_LOOKS = 10;

/**
 * Where this process's one busy thread is. The inspector can interrupt any loop, but finds a loop of awaits mostly
 * between two of them, so it looks until it sees the user's code.
 */
export async function placeOfThread(locate: Locate): Promise<Place | undefined> {
  const session = new Session();
  session.connect();
  let place: Place | undefined;
  const threads: string[] = [];
  session.on('NodeWorker.attachedToWorker', ({ params }) => threads.push(params.sessionId));
  session.on('NodeWorker.receivedMessageFromWorker', ({ params }) => {
    place ??= locate(String(JSON.parse(params.message).result?.result?.value));
  });
  await session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
  for (let id = 1; id <= MOST_LOOKS && !place; id++) {
    const message = JSON.stringify({ id, method: 'Runtime.evaluate', params: { expression: 'new Error().stack' } });
    for (const sessionId of threads) await session.post('NodeWorker.sendMessageToWorker', { sessionId, message });
    await delay(MS_BETWEEN_LOOKS);
  }
  session.disconnect();
  return place;
}
