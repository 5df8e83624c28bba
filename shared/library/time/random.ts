import { createHash, randomUUID } from 'node:crypto';

/** Draws uniformly from [0, 1). */
export type Random = () => number;

export const unseededRandom: Random = () => Math.random();

/** For names that must differ between processes, such as a lock's owner. Never part of a result. */
export const uniqueId: () => string = randomUUID;

/**
 * The stream that a seed gives to one purpose. Streams with different names are independent, so a defence that
 * draws more numbers never changes the traffic. The generator is Chris Doty-Humphrey's SFC32.
 */
export function seededRandom(seed: number, name: string): Random {
  const digest = createHash('sha256').update(`${seed}/${name}`).digest();
  let a = digest.readInt32LE(0);
  let b = digest.readInt32LE(4);
  let c = digest.readInt32LE(8);
  let counter = 1;
  return () => {
    const output = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + output) | 0;
    return (output >>> 0) / 2 ** 32;
  };
}

export function uniform(random: Random, low: number, high: number): number {
  return low + random() * (high - low);
}

/** A whole number from 0 to `count` − 1. */
export function below(random: Random, count: number): number {
  return Math.floor(random() * count);
}

export function exponential(random: Random, mean: number): number {
  return -mean * Math.log(1 - random());
}

/** The Box–Muller transform. */
export function normal(random: Random, mean: number, deviation: number): number {
  return mean + deviation * Math.sqrt(exponential(random, 2)) * Math.cos(2 * Math.PI * random());
}
