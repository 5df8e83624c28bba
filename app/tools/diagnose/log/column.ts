/** One number for each record, in an array that grows as they come. */
export class Column<A extends Float64Array | Float32Array | Uint16Array | Uint8Array> {
  #values: A;

  constructor(private readonly make: new (length: number) => A) {
    this.#values = new make(1024);
  }

  put(row: number, value: number): void {
    if (row >= this.#values.length) {
      const bigger = new this.make(2 * row);
      bigger.set(this.#values);
      this.#values = bigger;
    }
    this.#values[row] = value;
  }

  copy(): Column<A> {
    const copy = new Column(this.make);
    copy.#values = this.#values.slice() as A;
    return copy;
  }

  /** 0 if nothing was put there. */
  at(row: number): number {
    return this.#values[row] ?? 0;
  }
}
