import { hash } from '../../shared/collections/hash.ts';
import type { MaybePromise, Store } from '../../shared/library/stores/store.ts';
import type { Clock } from '../../shared/library/time/clock.ts';
import { Origin } from '../../shared/origin/origin.ts';
import { times } from '../../shared/stats/numbers.ts';

/** The name of a key's nth copy. Copies lie on consecutive nodes. */
export const copyOf = (key: string, copy: number) => (copy === 0 ? key : `${key}#${copy}`);

/** A sharded cache. Each node, like Redis, serves one command at a time. */
export class Cluster<V> implements Store<V> {
  readonly nodes: { queue: Origin; commands: number }[];

  constructor(
    private readonly data: Store<V>,
    private readonly options: { clock: Clock; nodes: number; nodeRps: number },
  ) {
    this.nodes = times(options.nodes, () => ({ queue: new Origin({ clock: options.clock, pool: 1 }), commands: 0 }));
  }

  get: Store<V>['get'] = (key) => this.#onNodeOf(key, () => this.data.get(key));
  set: Store<V>['set'] = (key, entry) => this.#onNodeOf(key, () => this.data.set(key, entry));
  delete: Store<V>['delete'] = (key) => this.#onNodeOf(key, () => this.data.delete(key));
  lease: Store<V>['lease'] = (key, leaseMs) => this.#onNodeOf(key, () => this.data.lease(key, leaseMs));

  async #onNodeOf<T>(key: string, command: () => MaybePromise<T>): Promise<T> {
    const [name = key, copy = 0] = key.split('#');
    const node = this.nodes[(hash(name) + Number(copy)) % this.nodes.length] as Cluster<V>['nodes'][number];
    node.commands++;
    return await node.queue.compute(1000 / this.options.nodeRps, command);
  }
}
