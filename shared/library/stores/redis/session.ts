import { createClient, RESP_TYPES } from 'redis';
import { CannotRunError } from '../../../system/cannot-run.ts';
import { liveClock } from '../../time/live-clock.ts';

export type Argument = string | Buffer | number;

const AS_BUFFERS = { typeMapping: { [RESP_TYPES.BLOB_STRING]: Buffer } };

/** One socket to Redis, from its handshake until it is lost. It never connects again, and queues nothing. */
export class Session {
  /** Resolves when the handshake is done. */
  readonly ready: Promise<void>;
  isReady = false;
  /** Redis's clock less ours, at most. It stays 0 unless the session was told to ask. */
  serverAheadMs = 0;
  readonly #client;

  constructor(url: string, { timeoutMs, asksTime }: { timeoutMs: number; asksTime: boolean }) {
    this.#client = createClient({
      url,
      RESP: 2,
      disableOfflineQueue: true,
      disableClientInfo: true,
      socket: { reconnectStrategy: false, connectTimeout: timeoutMs },
      // The client's own timeout ends when a command is written, not when it is answered.
      commandOptions: { timeout: undefined },
    });
    // Whoever is waiting gets the error through their call.
    this.#client.on('error', () => {}).unref();
    this.ready = this.#shakeHands(asksTime);
  }

  get isLost(): boolean {
    return !this.#client.isOpen;
  }

  send<T>(args: Argument[]): Promise<T> {
    const words = args.map((arg) => (typeof arg === 'number' ? String(arg) : arg));
    return this.#client.sendCommand<T>(words, AS_BUFFERS);
  }

  close(): void {
    if (!this.isLost) this.#client.destroy();
  }

  async #shakeHands(asksTime: boolean): Promise<void> {
    await this.#client.connect();
    if (asksTime) {
      const askedAt = liveClock.now();
      const [seconds, microseconds] = await this.#client.time();
      this.serverAheadMs = Number(seconds) * 1000 + Number(microseconds) / 1000 - askedAt;
    }
    this.isReady = true;
  }
}

/** The host and port alone: safe to show. */
export function addressOf(url: string): string {
  try {
    // The client's own parser, so that whatever passes here can also connect.
    createClient({ url });
    const { hostname, port } = new URL(url);
    if (hostname) return `${hostname}:${port || 6379}`;
  } catch {
    // The error would repeat the URL, with its password.
  }
  throw new CannotRunError(
    'The Redis URL must look like redis://[user:password@]host[:port][/db], with a password percent-encoded.',
  );
}
