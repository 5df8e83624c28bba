import type { ChildProcess } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

// Everything made here is removed when it is closed, or at the latest when this process exits.

const cleanUps = new Set<() => void>();

process.on('exit', () => {
  // Newest first, so that a process is killed before the directory that it writes to is removed.
  for (const undo of [...cleanUps].reverse()) undo();
});

export interface TemporaryDirectory {
  path: string;
  close(): void;
}

export function temporaryDirectory(): TemporaryDirectory {
  const path = mkdtempSync(join(tmpdir(), 'stampede-'));
  const close = () => {
    rmSync(path, { recursive: true, force: true, maxRetries: 3 });
    cleanUps.delete(close);
  };
  cleanUps.add(close);
  return { path, close };
}

export interface OwnProcess {
  child: ChildProcess;
  /** Kills it, frozen or not, and resolves when it is gone. */
  close(): Promise<void>;
}

/** `withGroup` is for a child that leads a process group. Whatever it has started is then killed too. */
export function ownProcess(child: ChildProcess, { withGroup = false } = {}): OwnProcess {
  const kill = withGroup ? () => killGroup(child) : () => void child.kill('SIGKILL');
  cleanUps.add(kill);
  const gone = new Promise((resolve) => {
    child.on('exit', resolve).on('error', (error) => child.pid === undefined && resolve(error));
  }).then(() => void cleanUps.delete(kill));
  return {
    child,
    close() {
      kill();
      return gone;
    },
  };
}

function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid) process.kill(-pid, 'SIGKILL');
  } catch {
    // The group has no processes left.
  }
}
