import { deflateRawSync, inflateRawSync } from 'node:zlib';

const BLOCK = 2048;
const MAX_LENGTH = 120;

/** Each record's key, kept compressed: a finding names only a few, and which ones is not known until the end. */
export class KeyNames {
  readonly #blocks: Buffer[] = [];
  #latest: string[] = [];

  add(key: string): void {
    this.#latest.push(key.length > MAX_LENGTH ? `${key.slice(0, MAX_LENGTH)}…` : key);
    if (this.#latest.length < BLOCK) return;
    // Copied, because the result is a small view of a large buffer.
    this.#blocks.push(Buffer.from(deflateRawSync(JSON.stringify(this.#latest), { level: 1 })));
    this.#latest = [];
  }

  get(index: number): string {
    const block = this.#blocks[Math.floor(index / BLOCK)];
    return (block ? JSON.parse(inflateRawSync(block).toString()) : this.#latest)[index % BLOCK];
  }
}
