import type { Attribution } from './caller-tracker.ts';
import type { TrialEvent, TrialLog } from './trial-log.ts';
import { describeValue } from './uncheckable-error.ts';
import type { VirtualTime } from './virtual-time.ts';

/** How a load will go. */
export interface LoadBehaviour {
  ms: number;
  fails?: boolean;
  /** Default: a text that names the key and the load, so that every answer shows where it came from. */
  value?: unknown;
}

export interface RecordedLoad {
  key: string;
  value: unknown;
  fails: boolean;
  /** The instance that made it. */
  instanceName: string;
  cause: Attribution;
  began: TrialEvent;
  endedAt?: number;
}

export class OriginError extends Error {}

/** The slow source behind the cache. It keeps a record of every load. */
export class RecordingOrigin {
  readonly loads: RecordedLoad[] = [];
  plan: (key: string) => LoadBehaviour = () => ({ ms: 100 });
  onLoad = () => {};
  readonly #closed: Promise<void>;
  /** Ends the loads that hang, so that they hold nothing which the module shares with the next trial. */
  close = () => {};

  constructor(
    private readonly time: VirtualTime,
    private readonly log: TrialLog,
  ) {
    this.#closed = new Promise((resolve) => {
      this.close = resolve;
    });
  }

  loadsOf(key: string): RecordedLoad[] {
    return this.loads.filter((load) => load.key === key);
  }

  async load(instanceName: string, key: unknown): Promise<unknown> {
    if (typeof key !== 'string') throw new TypeError(`load(key) needs the key, and got ${describeValue(key)}`);
    const { time, log } = this;
    const number = this.loadsOf(key).length + 1;
    const { ms, fails = false, value = `${key} v${number}` } = this.plan(key);
    // A caller that seems to load twice has more likely woken another.
    const cause = this.loads.some((load) => load.cause.caller === time.callers.current.caller)
      ? {}
      : time.callers.current;
    const began = log.action(instanceName, `loads ${key}${number > 1 ? ' again' : ''}`, cause);
    const load: RecordedLoad = { key, value, fails, instanceName, cause, began };
    this.loads.push(load);
    this.onLoad();

    await (ms === Infinity ? this.#closed : time.sleep(ms));
    load.endedAt = log.now();
    // Everyone who waited for this load goes on from here.
    time.callers.loseTrack();
    log.note(fails ? `the load of ${key} fails` : `the origin answers ${describeValue(value)}`);
    if (fails) throw new OriginError('The origin is down');
    return value;
  }
}
