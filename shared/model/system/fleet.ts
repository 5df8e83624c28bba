import { after } from '../../library/time/clock.ts';
import { below, type Random } from '../../library/time/random.ts';
import { times } from '../../stats/numbers.ts';
import { Replica, type Surroundings } from './replica.ts';

/** The replicas, their load balancer, and the messages between them. */
export class Fleet {
  /** Each place has its replica, or nothing while that is down. */
  readonly #places: (Replica | undefined)[];
  /** Those that take requests. */
  running: Replica[];
  messages = 0;
  readonly #balancer: Random;
  readonly #losses: Random;
  readonly #isInTurn: boolean;
  #turn = 0;

  constructor(private readonly around: Surroundings) {
    const { scenario, experiment } = around;
    this.running = times(scenario.app.replicas, () => new Replica(around));
    this.#places = [...this.running];
    this.#balancer = experiment.random('balancer');
    this.#losses = experiment.random('losses');
    this.#isInTurn = scenario.app.balance === 'round-robin';
  }

  pick(): Replica | undefined {
    const count = this.running.length;
    return this.running[count <= 1 ? 0 : this.#isInTurn ? this.#turn++ % count : below(this.#balancer, count)];
  }

  /** The replica that was first to call the origin: on a cold key, the one that holds the lock. */
  firstCaller(): Replica | undefined {
    const order = (replica: Replica) => replica.gateway.firstCall ?? Number.MAX_SAFE_INTEGER;
    return this.running.toSorted((a, b) => order(a) - order(b))[0];
  }

  isUp(place: number): boolean {
    return this.#places[place] !== undefined;
  }

  /** Takes a replica out, and answers its place. */
  remove(replica: Replica): number {
    const place = this.#places.indexOf(replica);
    this.#put(place, undefined);
    return place;
  }

  /** A new replica has an empty local cache, and none of its predecessor's flights, breaker or connections. */
  restart(place: number): void {
    const replica = new Replica(this.around);
    this.#put(place, replica);
    replica.start();
  }

  tellOthers(writer: Replica, key: string): void {
    const { scenario, experiment } = this.around;
    const invalidation = scenario.app.local_cache?.invalidation;
    if (!invalidation) return;
    for (const other of this.running) {
      if (other === writer) continue;
      this.messages++;
      if (this.#losses() >= invalidation.lost) after(experiment.clock, invalidation.delay, () => other.forget(key));
    }
  }

  #put(place: number, replica: Replica | undefined): void {
    this.#places[place]?.retire();
    this.#places[place] = replica;
    this.running = this.#places.filter((each) => each !== undefined);
  }
}
