import type { Cause } from './causes.ts';
import { describeValue } from './fault.ts';
import type { Happening, Story } from './story.ts';
import type { VirtualTime } from './virtual-time.ts';

/** How a load will go. */
export interface LoadPlan {
  ms: number;
  fails?: boolean;
  /** Default: a text that names the key and the load, so that every answer shows where it came from. */
  value?: unknown;
}

export interface Load {
  key: string;
  value: unknown;
  fails: boolean;
  /** The instance that made it. */
  doer: string;
  cause: Cause;
  began: Happening;
  endedAt?: number;
}

export class OriginError extends Error {}

/** The slow source behind the cache. It keeps a record of every load. */
export class Origin {
  readonly loads: Load[] = [];
  plan: (key: string) => LoadPlan = () => ({ ms: 100 });
  onLoad = () => {};
  readonly #closed: Promise<void>;
  /** Ends the loads that hang, so that they hold nothing which the module shares with the next trial. */
  close = () => {};

  constructor(
    private readonly time: VirtualTime,
    private readonly story: Story,
  ) {
    this.#closed = new Promise((resolve) => {
      this.close = resolve;
    });
  }

  loadsOf(key: string): Load[] {
    return this.loads.filter((load) => load.key === key);
  }

  async load(doer: string, key: unknown): Promise<unknown> {
    if (typeof key !== 'string') throw new TypeError(`load(key) needs the key, and got ${describeValue(key)}`);
    const { time, story } = this;
    const number = this.loadsOf(key).length + 1;
    const { ms, fails = false, value = `${key} v${number}` } = this.plan(key);
    // A caller that seems to load twice has more likely woken another.
    const cause = this.loads.some((load) => load.cause.caller === time.causes.current.caller)
      ? {}
      : time.causes.current;
    const began = story.deed(doer, `loads ${key}${number > 1 ? ' again' : ''}`, cause);
    const load: Load = { key, value, fails, doer, cause, began };
    this.loads.push(load);
    this.onLoad();

    await (ms === Infinity ? this.#closed : time.sleep(ms));
    load.endedAt = story.now();
    // Everyone who waited for this load goes on from here.
    time.causes.loseTrack();
    story.note(fails ? `the load of ${key} fails` : `the origin answers ${describeValue(value)}`);
    if (fails) throw new OriginError('The origin is down');
    return value;
  }
}
