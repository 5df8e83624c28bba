/** A server that is down refuses connections. One that is silent keeps them open, and answers nothing. */
export type Health = 'up' | 'read-only' | 'down' | 'silent';

/** A call or an answer that takes longer than this is shown as late in the timeline. */
export const USUAL_DELAY_MS = 10;

/** What lies between the instances and Redis, or the store that stands for it. A check changes it to cause trouble. */
export class Network {
  calls = 0;
  /** The instances that have been sent a value. */
  readonly readers = new Set<string>();
  /** How long a call takes to arrive. Most take effect at once. */
  arrivalMs: (isWrite: boolean) => number = () => 0;
  onDown = () => {};
  #health: Health = 'up';

  /** Each answer comes after a delay of its own, and may be old news by then. */
  constructor(public answerMs: (call: number) => number) {}

  get health(): Health {
    return this.#health;
  }

  set health(health: Health) {
    this.#health = health;
    if (health === 'down') this.onDown();
  }

  nextAnswerMs(): number {
    return this.answerMs(this.calls++);
  }
}
