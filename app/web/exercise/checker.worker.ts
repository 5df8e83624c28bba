import { levels } from '../../tools/check-file/levels.ts';
import { runChecks } from '../../tools/check-file/run-checks.ts';
import type { Message } from '../../tools/check-file/supervise.ts';
import { type Locate, realIo, UncheckableError } from '../../tools/check-file/uncheckable-error.ts';
import { VirtualTime } from '../../tools/check-file/virtual-time.ts';

export interface CheckJob {
  code: string;
  seed: number;
}

const post: (message: Message) => void = postMessage.bind(globalThis);

const locate: Locate = (stack) => {
  const line = /blob:[^\s)]+:(\d+):\d+/.exec(stack)?.[1];
  return line ? { line: Number(line) } : undefined;
};

// A browser reports a turn's unhandled rejections together, in a task that may come after any timer or message. So we
// add one of our own to them, and go on in the task after its report.
const SENTINEL = Symbol('sentinel');
const nextTask = new MessageChannel();
function idle(): Promise<void> {
  return new Promise((resolve) => {
    nextTask.port1.onmessage = () => resolve();
    Promise.reject(SENTINEL);
  });
}

const listeners = { unhandled(_error: unknown) {}, uncaught(_error: unknown) {} };
addEventListener('unhandledrejection', (event) => {
  event.preventDefault();
  if (event.reason === SENTINEL) nextTask.port2.postMessage(undefined);
  else listeners.unhandled(event.reason);
});
addEventListener('error', (event) => {
  event.preventDefault();
  listeners.uncaught(event.error);
});

/** A syntax error has no line in its stack, but the event that reports it has. */
function lineOf(error: SyntaxError): number | undefined {
  let line: number | undefined;
  const { uncaught } = listeners;
  listeners.uncaught = () => {};
  addEventListener('error', ({ filename, lineno }) => (line = filename.startsWith('blob:') ? lineno : undefined), {
    once: true,
  });
  reportError(error);
  listeners.uncaught = uncaught;
  return line;
}

async function importCode(code: string): Promise<{ default?: unknown }> {
  try {
    return await import(/* @vite-ignore */ URL.createObjectURL(new Blob([code], { type: 'text/javascript' })));
  } catch (error) {
    if (error instanceof TypeError && /^\s*import\b/m.test(code))
      throw new UncheckableError('This page cannot import a library. Download the file, and run stampede check on it.');
    if (!(error instanceof SyntaxError)) throw error;
    const line = lineOf(error);
    throw new UncheckableError(`A syntax error: ${error.message}.`, line ? { line } : undefined);
  }
}

// The worker's content security policy is what stops these. This only explains it.
for (const name of ['fetch', 'XMLHttpRequest', 'WebSocket', 'EventSource']) {
  function refuse(): void {
    post({ fault: { message: realIo('the network'), place: locate(new Error().stack ?? '') } });
  }
  Object.assign(globalThis, { [name]: refuse });
}

addEventListener('message', async ({ data: { code, seed } }: MessageEvent<CheckJob>) => {
  const time = new VirtualTime({ idle, showLife: () => post({}) });
  const listen = (event: keyof typeof listeners, listener: (error: unknown) => void) => {
    listeners[event] = listener;
  };
  const checks = levels.flatMap((level) => level.checks);
  await runChecks({ time, locate, importCopy: () => importCode(code), listen, post }, seed, checks);
  post({ done: true });
});
