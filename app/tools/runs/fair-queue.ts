import { type Client, clientKeyOf, type QuotaLimits, Quotas } from '../../lab/quotas.ts';

interface Line {
  client: Client;
  starts: Set<() => void>;
}

/** A fair queue with a limit on running jobs. A free slot goes to the client that holds the fewest, and ties take turns. */
export class FairQueue {
  readonly #running: Quotas;
  readonly #lines = new Map<string, Line>();
  readonly #underWay = new Set<Promise<unknown>>();

  constructor(ceilings: QuotaLimits) {
    this.#running = new Quotas(ceilings);
  }

  /** A job that is cancelled while it waits never starts. */
  run<T>(client: Client, signal: AbortSignal, job: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const id = clientKeyOf(client);
    const line = this.#lines.get(id) ?? { client, starts: new Set() };
    this.#lines.set(id, line);
    return new Promise((resolve, reject) => {
      const leaveLine = () => {
        signal.removeEventListener('abort', cancel);
        line.starts.delete(start);
        this.#lines.delete(id);
        if (line.starts.size > 0) this.#lines.set(id, line);
      };
      const cancel = () => {
        leaveLine();
        reject(signal.reason);
      };
      const start = () => {
        leaveLine();
        const giveBack = this.#running.take(client);
        const running = job().then(resolve, reject);
        this.#underWay.add(running);
        running.then(() => {
          this.#underWay.delete(running);
          giveBack();
          this.#startNext();
        });
      };
      signal.addEventListener('abort', cancel);
      line.starts.add(start);
      this.#startNext();
    });
  }

  async idle(): Promise<void> {
    await Promise.all(this.#underWay);
  }

  #startNext(): void {
    const fewer = (a: Line, b: Line, level: keyof QuotaLimits) =>
      this.#running.heldBy(a.client, level) - this.#running.heldBy(b.client, level);
    const [next] = [...this.#lines.values()]
      .filter(({ client }) => this.#running.hasRoomFor(client))
      .sort((a, b) => fewer(a, b, 'address') || fewer(a, b, 'client'));
    const [start] = next?.starts ?? [];
    start?.();
  }
}
