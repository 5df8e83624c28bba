export interface HeapItem {
  /** Where the heap keeps this item, or -1 while it is in none. */
  heapIndex: number;
}

/** A binary heap whose items know their position, so any of them can be removed in O(log n). */
export class Heap<T extends HeapItem> {
  readonly #items: T[] = [];
  /** The first item's place stays open for a moment, because the next item to be added often belongs near the top. */
  #isTopOpen = false;

  constructor(private readonly comesFirst: (a: T, b: T) => boolean) {}

  get first(): T | undefined {
    this.#closeTop();
    return this.#items[0];
  }

  add(item: T): void {
    if (!this.#isTopOpen) this.#items.push(item);
    this.#settle(item, this.#isTopOpen ? 0 : this.#items.length - 1);
    this.#isTopOpen = false;
  }

  remove(item: T): void {
    if (item.heapIndex < 0) return;
    // First, since it may move the item.
    this.#closeTop();
    if (item.heapIndex === 0) this.#isTopOpen = true;
    else this.#close(item.heapIndex);
    item.heapIndex = -1;
  }

  #closeTop(): void {
    if (this.#isTopOpen) this.#close(0);
    this.#isTopOpen = false;
  }

  #close(hole: number): void {
    const last = this.#items.pop() as T;
    if (hole < this.#items.length) this.#settle(last, hole);
  }

  /** Moves the hole up, or else down, until `item` belongs in it. */
  #settle(item: T, hole: number): void {
    const items = this.#items;
    while (hole > 0) {
      const parent = items[(hole - 1) >> 1] as T;
      if (!this.comesFirst(item, parent)) break;
      hole = this.#place(parent, hole);
    }
    for (let left = 2 * hole + 1; left < items.length; left = 2 * hole + 1) {
      const rightFirst = left + 1 < items.length && this.comesFirst(items[left + 1] as T, items[left] as T);
      const child = items[rightFirst ? left + 1 : left] as T;
      if (!this.comesFirst(child, item)) break;
      hole = this.#place(child, hole);
    }
    this.#place(item, hole);
  }

  /** Returns the position that the item left. */
  #place(item: T, index: number): number {
    const vacated = item.heapIndex;
    this.#items[index] = item;
    item.heapIndex = index;
    return vacated;
  }
}
