import { Session } from 'node:inspector/promises';
import { setTimeout as delay } from 'node:timers/promises';

const LOOKS = 20;
const MS_BETWEEN_LOOKS = 10;

/** The stack traces of this process's one busy thread, at several moments. The inspector can interrupt any loop. */
export async function stacksOfThread(): Promise<string> {
  const session = new Session();
  session.connect();
  let stacks = '';
  const threads: string[] = [];
  session.on('NodeWorker.attachedToWorker', ({ params }) => threads.push(params.sessionId));
  session.on('NodeWorker.receivedMessageFromWorker', ({ params }) => {
    stacks += `${JSON.parse(params.message).result?.result?.value}\n`;
  });
  await session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
  for (let id = 1; id <= LOOKS; id++) {
    const message = JSON.stringify({ id, method: 'Runtime.evaluate', params: { expression: 'new Error().stack' } });
    for (const sessionId of threads) await session.post('NodeWorker.sendMessageToWorker', { sessionId, message });
    await delay(MS_BETWEEN_LOOKS);
  }
  session.disconnect();
  return stacks;
}
