import { ErrorReply } from 'redis';
import { withDeadline } from '../../resilience/deadline.ts';
import { liveClock } from '../../time/live-clock.ts';
import { StoreUnavailableError } from '../fail-open.ts';
import { type Argument, addressOf, Session } from './session.ts';

const MAX_PENDING = 20_000;

/** A frozen Redis runs what is in its sockets when it wakes, long after the caller gave up. This refuses such calls. */
const UNLESS_TOO_LATE = `
  local time = redis.call('TIME')
  local now = time[1] * 1000 + time[2] / 1000
  if now > tonumber(table.remove(ARGV)) then return redis.error_reply('LATE the call has passed its deadline') end`;

/**
 * One connection to Redis, on which every call ends by a deadline and none is ever queued for later or sent twice.
 * It connects on first use, connects again after a failure, and keeps no process alive while idle.
 */
export class RedisConnection {
  /** The host and port alone: safe to show. */
  readonly address: string;
  readonly #timeoutMs: number;
  readonly #connect: () => Session;
  #session: Session | undefined;
  /** Why the last session failed, until another is ready. */
  #outage: StoreUnavailableError | undefined;
  #pending = 0;
  #closed = false;

  /** Without `scripts` it sends no command of its own, so it suits a user who may run only a few. */
  constructor(url: string, { timeoutMs = 1000, scripts = true } = {}) {
    this.address = addressOf(url);
    this.#timeoutMs = timeoutMs;
    this.#connect = () => new Session(url, { timeoutMs, asksTime: scripts });
  }

  /** Strings in the reply are Buffers. */
  command<T>(...args: Argument[]): Promise<T> {
    return this.#call((session) => session.send(args));
  }

  /** Runs Lua atomically, unless Redis gets to it after the deadline. The script can read `now`, in milliseconds. */
  script<T>(lua: string, keys: string[], ...args: Argument[]): Promise<T> {
    const deadline = liveClock.now() + this.#timeoutMs;
    return this.#call((session) =>
      session.send(['EVAL', UNLESS_TOO_LATE + lua, keys.length, ...keys, ...args, deadline + session.serverAheadMs]),
    );
  }

  close(): void {
    this.#closed = true;
    this.#session?.close();
  }

  async #call<T>(send: (session: Session) => Promise<T>): Promise<T> {
    const session = this.#usableSession();
    this.#pending++;
    try {
      return await withDeadline(
        liveClock,
        this.#timeoutMs,
        session.ready.then(() => send(session)),
      );
    } catch (error) {
      throw this.#failed(session, error as NodeJS.ErrnoException);
    } finally {
      this.#pending--;
    }
  }

  #usableSession(): Session {
    if (this.#closed) throw this.#unavailable('the connection was closed');
    if (this.#pending >= MAX_PENDING) throw this.#unavailable(`${MAX_PENDING} calls are already waiting`);
    if (!this.#session || this.#session.isLost) this.#session = this.#connect();
    else if (this.#session.isReady) this.#outage = undefined;
    // During an outage one call tries to connect, and the rest do not wait to hear how that went.
    else if (this.#outage) throw this.#outage;
    return this.#session;
  }

  #failed(session: Session, error: NodeJS.ErrnoException): StoreUnavailableError {
    const failure = this.#unavailable(error.message || String(error.code));
    // A refusal such as OOM comes over a healthy connection. Connecting again mends the rest, or a changed clock.
    const isRefusal = error instanceof ErrorReply && session.isReady && !/^(LATE|READONLY)/.test(error.message);
    if (!isRefusal && session === this.#session) {
      this.#outage = failure;
      session.close();
    }
    return failure;
  }

  #unavailable(reason: string): StoreUnavailableError {
    return new StoreUnavailableError(`Redis at ${this.address}: ${reason}`);
  }
}
