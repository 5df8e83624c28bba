import { Duplex } from 'node:stream';

/** What a Redis client gets in place of a net.Socket. It has as much of one as those clients use. */
export class VirtualSocket extends Duplex {
  connecting = true;
  readonly remoteAddress = '127.0.0.1';
  readonly remotePort = 6379;
  #idleTimer: NodeJS.Timeout | undefined;
  #idleMs = 0;

  constructor(private readonly onWrite: (bytes: string) => void) {
    super({ allowHalfOpen: false, emitClose: false });
  }

  accept(): void {
    this.connecting = false;
    for (const event of ['connect', 'secureConnect', 'ready']) this.emit(event);
  }

  refuse(): void {
    const message = `connect ECONNREFUSED ${this.remoteAddress}:${this.remotePort}`;
    this.destroy(Object.assign(new Error(message), { code: 'ECONNREFUSED', syscall: 'connect' }));
  }

  deliver(bytes: string): void {
    this.#restartIdleTimer();
    this.push(bytes, 'latin1');
  }

  setTimeout(ms: number, onTimeout?: () => void): this {
    this.#idleMs = ms;
    if (onTimeout) this.once('timeout', onTimeout);
    this.#restartIdleTimer();
    return this;
  }

  readonly setNoDelay = () => this;
  readonly setKeepAlive = () => this;
  readonly ref = () => this;
  readonly unref = () => this;

  override _read(): void {}

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    this.#restartIdleTimer();
    this.onWrite(chunks.map(({ chunk }) => chunk.toString('latin1')).join(''));
    done();
  }

  override _final(done: () => void): void {
    this.push(null);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.setTimeout(0);
    done(error);
    process.nextTick(() => this.emit('close', error !== null));
  }

  #restartIdleTimer(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = this.#idleMs > 0 ? setTimeout(() => this.emit('timeout'), this.#idleMs) : undefined;
  }
}
