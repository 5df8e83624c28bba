import { hash } from '../collections/hash.ts';
import type { Reader } from './reader.ts';

/** A set that can wrongly say "maybe", and never wrongly says "no". Keys cannot be removed. */
export class BloomFilter {
  readonly #bits: Uint8Array;
  readonly #probes: number;

  /** Beyond `capacity` keys, false positives grow past `falsePositiveRate`. */
  constructor(capacity: number, falsePositiveRate = 0.01) {
    if (!(capacity >= 1 && falsePositiveRate > 0 && falsePositiveRate < 1)) {
      throw new RangeError('A Bloom filter needs a capacity of at least 1 and a false-positive rate between 0 and 1');
    }
    // The optimum is −ln p / (ln 2)² bits a key, and ln 2 probes for each of those bits.
    const bitsPerKey = -Math.log(falsePositiveRate) / Math.LN2 ** 2;
    this.#bits = new Uint8Array(Math.ceil((capacity * bitsPerKey) / 8));
    this.#probes = Math.max(1, Math.round(bitsPerKey * Math.LN2));
  }

  get bytes(): number {
    return this.#bits.length;
  }

  add(key: string): void {
    for (const bit of this.#bitsOf(key)) this.#bits[bit >>> 3] = this.#byteOf(bit) | (1 << (bit & 7));
  }

  mightContain(key: string): boolean {
    return this.#bitsOf(key).every((bit) => this.#byteOf(bit) & (1 << (bit & 7)));
  }

  #byteOf(bit: number): number {
    return this.#bits[bit >>> 3] as number;
  }

  /** Two hashes can stand in for many (Kirsch and Mitzenmacher). */
  #bitsOf(key: string): number[] {
    const first = hash(key);
    const stride = hash(key, 0x9e3779b9);
    const bits = [];
    for (let probe = 0; probe < this.#probes; probe++) bits.push((first + probe * stride) % (this.#bits.length * 8));
    return bits;
  }
}

/** Answers `absent` for a key that cannot exist. Add a new key to the filter before anyone can ask for it. */
export function bloomGuard<V>(filter: BloomFilter, absent: V, next: Reader<V>): Reader<V> {
  return (read) => (filter.mightContain(read.key) ? next(read) : Promise.resolve(absent));
}
