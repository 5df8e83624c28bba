import { LRUCache } from 'lru-cache';
import { boundedBacklog, boundedQueue, OverloadedError } from '../../shared/library/resilience/shedding.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { formatMs, formatNumber } from '../../shared/stats/format.ts';
import { runBurst } from './burst.ts';
import { Lab, type LabEnvironment } from './lab.ts';
import type { BurstReply, BurstRequest } from './schemas.ts';
import { LAB_LIMITS } from './settings.ts';
import type { LabStorage } from './storage.ts';
import { type BurstVariantName, burstVariants } from './variants.ts';

const serverHasRoom = boundedQueue(LAB_LIMITS.callersInFlight);
const originKeepsUp = boundedBacklog(LAB_LIMITS.busyMs);

/** A server's labs by name, and the limits that keep one person's burst from hurting the room. */
export class Labs {
  readonly #labs = new LRUCache<string, { lab: Lab; generation: string | undefined }>({ max: LAB_LIMITS.labs });
  #callersInFlight = 0;

  constructor(
    readonly storage: LabStorage,
    private readonly environment: LabEnvironment,
  ) {}

  async open(name: string): Promise<Lab> {
    const generation = await this.storage.generation(name);
    const known = this.#labs.get(name);
    if (known && (generation === undefined || generation === known.generation)) return known.lab;
    const lab = new Lab(name, this.storage.open(name, generation), this.environment);
    this.#labs.set(name, { lab, generation });
    return lab;
  }

  /** Bursts under way keep the old lab, so they finish with their own figures and leave nothing in the new one. */
  async reset(name: string): Promise<void> {
    await this.storage.reset(name);
    this.#labs.delete(name);
  }

  async burst(name: string, variant: BurstVariantName, request: BurstRequest): Promise<BurstReply> {
    const busyMs = this.#busyMs(variant, request);
    const lab = await this.open(name);
    const pressure = { queued: this.#callersInFlight, backlogMs: lab.backlogMs };
    const work = { costMs: busyMs, places: request.concurrency };
    if (!serverHasRoom(pressure, work)) {
      throw new OverloadedError(`The server takes ${formatNumber(LAB_LIMITS.callersInFlight)} callers at a time.`);
    }
    if (!originKeepsUp(pressure, work)) {
      const message = `This lab's origin is ${formatMs(lab.backlogMs)} behind. Wait, or call /13/reset-lab.`;
      throw new OverloadedError(message, lab.backlogMs - LAB_LIMITS.busyMs);
    }

    this.#callersInFlight += request.concurrency;
    try {
      return await runBurst(lab, variant, request);
    } finally {
      this.#callersInFlight -= request.concurrency;
    }
  }

  /** How long the burst would keep the origin busy on a cold key. Refuses one that is over the limit. */
  #busyMs(variant: BurstVariantName, { concurrency, cost }: BurstRequest): number {
    const { demand } = burstVariants[variant];
    if (demand === 'one') return cost;
    const atOnce = demand === 'all-at-once' ? this.environment.settings.pool : 1;
    const busyMs = Math.ceil(concurrency / atOnce) * cost;
    if (busyMs <= LAB_LIMITS.busyMs) return busyMs;
    const most = Math.floor(LAB_LIMITS.busyMs / cost) * atOnce;
    throw new InputError(
      'concurrency',
      `accepts at most ${formatNumber(most)} under ${variant} at cost ${cost}: this burst would keep the origin ` +
        `busy for ${formatMs(busyMs)}, and the limit is ${formatMs(LAB_LIMITS.busyMs)}. Lower concurrency or cost.`,
    );
  }
}
