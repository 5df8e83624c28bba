import { LRUCache } from 'lru-cache';
import { boundedBacklog, OverloadedError } from '../../shared/library/resilience/shedding.ts';
import { formatDuration } from '../../shared/stats/duration.ts';
import { runBurst } from './burst.ts';
import { checkedBusyMs } from './busy-time.ts';
import { Lab, type LabEnvironment } from './lab.ts';
import { type Client, Quotas } from './quotas.ts';
import type { BurstReply, BurstRequest } from './schemas.ts';
import { LAB_LIMITS } from './settings.ts';
import type { LabStorage } from './storage.ts';
import { type BurstVariant, type BurstVariantName, burstVariants } from './variants.ts';

const originKeepsUp = boundedBacklog(LAB_LIMITS.busyMs);

/** A server's labs by name, and the limits that keep one person's burst from hurting the room. */
export class Labs {
  readonly #labs = new LRUCache<string, { lab: Lab; generation: string | undefined }>({ max: LAB_LIMITS.labs });
  // Separate quotas, so that big bursts can never cause a small one to be rejected.
  readonly #callers = { small: new Quotas(LAB_LIMITS.callers), big: new Quotas(LAB_LIMITS.callers) };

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

  /** A burst continues after its client has disconnected, as work at an origin does, and counts against that client's quota. */
  async burst(
    name: string,
    variant: BurstVariantName,
    request: BurstRequest,
    client: Client,
    onProgress?: (done: number) => void,
  ): Promise<BurstReply> {
    const { demand: usual, demandWithoutStore }: BurstVariant = burstVariants[variant];
    const lacksStore = demandWithoutStore && (await this.storage.health()).state === 'down';
    const demand = lacksStore ? demandWithoutStore : usual;
    const busyMs = checkedBusyMs({
      ...request,
      demand,
      pool: this.environment.settings.pool,
      variantLabel: lacksStore ? `${variant}, while Redis is down,` : variant,
    });
    const lab = await this.open(name);

    const callers = this.#callers[request.concurrency > LAB_LIMITS.smallBurst ? 'big' : 'small'];
    const refusal = callers.refusal(
      client,
      'callers at a time, and earlier bursts are still running',
      request.concurrency,
    );
    if (refusal) throw new OverloadedError(refusal);
    if (!originKeepsUp({ queued: 0, backlogMs: lab.backlogMs }, { costMs: busyMs })) {
      const message = `This lab's origin still has ${formatDuration(lab.backlogMs)} of work queued. Wait, or call /13/reset-lab.`;
      throw new OverloadedError(message, lab.backlogMs - LAB_LIMITS.busyMs);
    }
    return runBurst(lab, variant, request, { demand, onProgress }).finally(callers.take(client, request.concurrency));
  }
}
