import { read, write } from './stored.ts';

/** `crypto.randomUUID` is missing on plain HTTP, which is how a room reaches the lab. */
export const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(36)).join('');

/** Tells this browser from others behind the same address: for its share of the server, and as a member of a room. */
export const browserId = read('browser-id', randomId());
write('browser-id', browserId);

/** For the curl lines that a page offers: a cache and a share of their own, which no page uses. */
export const curlLab = `curl-${browserId}`;
