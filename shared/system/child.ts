import { fork, type Serializable } from 'node:child_process';
import { once } from 'node:events';
import { type OwnProcess, ownProcess } from './clean-up.ts';
import { builtFile } from './package-file.ts';

// A start barrier between processes: each sets itself up and says so, and all are then released together.

export interface Child extends OwnProcess {
  ready: Promise<void>;
  release(): void;
}

/** Forks one of the package's own files. The set-up is sent as a message, so that `ps` cannot show a password in it. */
export function startChild<Message>(source: string, setUp: Serializable, onMessage: (message: Message) => void): Child {
  const child = fork(builtFile(source), {
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const ready = new Promise<void>((resolve, reject) => {
    child.on('message', (message) => (message === 'ready' ? resolve() : onMessage(message as Message)));
    child.on('error', reject).on('exit', () => reject(new Error(`${source} ended before it was ready`)));
  });
  child.send(setUp);
  return { ...ownProcess(child), ready, release: () => void child.send('go') };
}

/** In the child: receives its set-up. From then on, the child exits when its parent does. */
export async function childSetUp<SetUp>(): Promise<SetUp> {
  const setUp = once(process, 'message');
  process.on('disconnect', () => process.exit());
  return (await setUp)[0];
}

/** In the child: waits at the barrier. */
export async function released(): Promise<void> {
  process.send?.('ready');
  await once(process, 'message');
}
