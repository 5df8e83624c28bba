import type { Reply, Words } from './resp.ts';

/** What the server knows of one connection. */
export class Session {
  protocol: 2 | 3 = 2;
  database = '0';
  /** Between MULTI and EXEC. One command that was refused dooms it. */
  transaction: { commands: Words[]; isDoomed: boolean } | undefined;
  readonly watched = new Set<string>();
  hasWatchedKeyChanged = false;
  readonly channels = new Set<string>();
  readonly patterns = new Set<string>();

  constructor(readonly send: (reply: Reply) => void) {}

  get subscriptions(): number {
    return this.channels.size + this.patterns.size;
  }

  /** In RESP2 a subscriber cannot tell messages from replies, so it may send little else. */
  get isOnlyListening(): boolean {
    return this.protocol === 2 && this.subscriptions > 0;
  }
}
