export interface QueueNode<T> {
  readonly value: T;
  older: QueueNode<T> | undefined;
  newer: QueueNode<T> | undefined;
}

/** First in, first out, as a linked list: whoever holds a link can remove or requeue it in O(1). */
export class Queue<T> {
  oldest: QueueNode<T> | undefined;
  #newest: QueueNode<T> | undefined;
  size = 0;

  push(value: T): QueueNode<T> {
    const link = { value, older: undefined, newer: undefined };
    this.#append(link);
    return link;
  }

  shift(): T | undefined {
    const link = this.oldest;
    if (link) this.remove(link);
    return link?.value;
  }

  /** Whether a link that this queue gave out is still in it. */
  has(link: QueueNode<T>): boolean {
    return link.older !== undefined || link === this.oldest;
  }

  remove(link: QueueNode<T>): void {
    if (link.older) link.older.newer = link.newer;
    else this.oldest = link.newer;
    if (link.newer) link.newer.older = link.older;
    else this.#newest = link.older;
    link.older = link.newer = undefined;
    this.size--;
  }

  moveToBack(link: QueueNode<T>): void {
    if (link === this.#newest) return;
    this.remove(link);
    this.#append(link);
  }

  *[Symbol.iterator](): Iterator<T> {
    for (let link = this.oldest; link; link = link.newer) yield link.value;
  }

  #append(link: QueueNode<T>): void {
    link.older = this.#newest;
    if (this.#newest) this.#newest.newer = link;
    else this.oldest = link;
    this.#newest = link;
    this.size++;
  }
}
