/** 32 well-mixed bits: FNV-1a, then MurmurHash3's finaliser. Fast, and no defence against chosen keys. */
export function hash(text: string, salt = 0): number {
  let bits = 0x811c9dc5 ^ salt;
  for (let index = 0; index < text.length; index++) bits = Math.imul(bits ^ text.charCodeAt(index), 0x01000193);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}
