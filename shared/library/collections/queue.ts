export interface Link<T> {
  readonly value: T;
  older: Link<T> | undefined;
  newer: Link<T> | undefined;
}

/** First in, first out, as a linked list: whoever holds a link can remove or requeue it in O(1). */
export class Queue<T> {
  oldest: Link<T> | undefined;
  #newest: Link<T> | undefined;
  size = 0;

  push(value: T): Link<T> {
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
  has(link: Link<T>): boolean {
    return link.older !== undefined || link === this.oldest;
  }

  remove(link: Link<T>): void {
    if (link.older) link.older.newer = link.newer;
    else this.oldest = link.newer;
    if (link.newer) link.newer.older = link.older;
    else this.#newest = link.older;
    link.older = link.newer = undefined;
    this.size--;
  }

  moveToBack(link: Link<T>): void {
    if (link === this.#newest) return;
    this.remove(link);
    this.#append(link);
  }

  *[Symbol.iterator](): Iterator<T> {
    for (let link = this.oldest; link; link = link.newer) yield link.value;
  }

  #append(link: Link<T>): void {
    link.older = this.#newest;
    if (this.#newest) this.#newest.newer = link;
    else this.oldest = link;
    this.#newest = link;
    this.size++;
  }
}
