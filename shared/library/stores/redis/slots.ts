// A Redis Cluster puts each key in one of 16,384 slots, and a script may touch only keys that share one.
// The rules are those of the Redis cluster specification.

const SLOTS = 16_384;

/** CRC-16/XMODEM. */
function crc16(bytes: Uint8Array): number {
  let crc = 0;
  for (const byte of bytes) {
    crc ^= byte << 8;
    for (let bit = 0; bit < 8; bit++) crc = ((crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0)) & 0xffff;
  }
  return crc;
}

/** Only a key's hash tag counts, if it has one: the text between its first "{" and the next "}". */
export function slotOf(key: string): number {
  const tag = /^[^{]*\{([^}]+)\}/.exec(key)?.[1];
  return crc16(Buffer.from(tag ?? key)) % SLOTS;
}

const tagsBySlot: string[] = [];
let candidates = 0;

/** A hash tag that puts any key in the slot of `key`. Every process finds the same one: the first that fits. */
export function tagBeside(key: string): string {
  const slot = slotOf(key);
  while (tagsBySlot[slot] === undefined) {
    const tag = `{${(candidates++).toString(36)}}`;
    tagsBySlot[slotOf(tag)] ??= tag;
  }
  return tagsBySlot[slot];
}
