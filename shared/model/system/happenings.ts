import { sleep, sleepUntil } from '../../library/time/clock.ts';
import { targetOf } from '../scenario/events.ts';
import type { ScenarioEvent } from '../scenario/schema.ts';
import { type CacheServer, SimulatedServer } from './cache-server.ts';
import type { Fleet } from './fleet.ts';
import type { Surroundings } from './replica.ts';

/** Makes one of the scenario's events happen at its time, and marks the timeline. */
export async function happen(event: ScenarioEvent, fleet: Fleet, around: Surroundings): Promise<void> {
  const { experiment, scenario, shared } = around;
  const { clock } = experiment;
  const { origin } = around.database;
  const target = targetOf(event, scenario);
  const lastsMs = event.for ?? 0;
  await sleepUntil(clock, event.at);
  const held = target === 'shared_cache' ? [shared?.server] : fleet.running.map(({ memory }) => memory);
  const caches = held.filter((cache): cache is CacheServer => cache !== undefined);
  // A variant may have taken the cache away.
  if (target.endsWith('_cache') && caches.length === 0) return;

  async function spell(begins: string, ends: string, end: () => unknown = () => {}): Promise<void> {
    experiment.mark(begins);
    await sleep(clock, lastsMs);
    await end();
    experiment.mark(ends);
  }

  async function deploy(): Promise<void> {
    const { batch = scenario.app.replicas, every = 0 } = event;
    experiment.mark('deploy');
    for (let place = 0; place < scenario.app.replicas; place++) {
      if (place > 0 && place % batch === 0) await sleep(clock, every);
      if (fleet.isUp(place)) fleet.restart(place);
    }
  }

  function crash(): Promise<void> | undefined {
    if (target !== 'replica') {
      for (const cache of caches) cache.crash();
      const isWarm = target === 'shared_cache' && scenario.shared_cache?.standby;
      return spell('crash', isWarm ? 'failover' : 'back, empty', () =>
        Promise.all(caches.map((cache) => cache.recover())),
      );
    }
    const replica = fleet.firstCaller();
    if (!replica) return;
    const place = fleet.remove(replica);
    replica.process?.kill();
    replica.gateway.abandon();
    return spell('replica killed', 'replica back', () => fleet.restart(place));
  }

  function stall(): Promise<void> {
    if (target === 'replica') {
      const process = fleet.firstCaller()?.process;
      process?.freeze();
      return spell('replica frozen', 'replica wakes', () => process?.thaw());
    }
    const stalled =
      target === 'origin' ? origin : shared?.server instanceof SimulatedServer ? shared.server : undefined;
    stalled?.stallUntil(event.at + lastsMs);
    return spell('stall', 'stall ends');
  }

  function slow(): Promise<void> {
    const { factor = 1 } = event;
    origin.slowdown *= factor;
    return spell('slow', 'slow ends', () => (origin.slowdown /= factor));
  }

  function flush(): Promise<unknown> {
    experiment.mark('flush');
    return Promise.all(caches.map((cache) => cache.flush()));
  }

  await { flush, crash, stall, slow, deploy }[event.do]();
}
