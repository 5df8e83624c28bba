import type { ClientSnippets } from './client-snippets.ts';

/** What to change, with example code. It names the usual cause of a symptom, and does not claim to have seen that cause. */
export interface Fix {
  advice: string;
  code(calls: ClientSnippets): string;
}

const SINGLE_FLIGHT = `if (!flights.has(key)) {
  flights.set(key, fill(key).finally(() => flights.delete(key)));
}
return flights.get(key);`;

const DEADLINE = `const value = await new Promise((resolve, reject) => {
  const timer = setTimeout(() => reject(new Error('Timed out')), DEADLINE_MS);
  load(key).then(resolve, reject).finally(() => clearTimeout(timer));
});`;

const returnHit = ({ read, isHit, hit }: ClientSnippets) => `${read}\nif (${isHit}) return ${hit};`;

const releaseAfterwards = ({ unlock }: ClientSnippets) =>
  `try {\n  return await loadAndStore(key);\n} finally {\n${unlock.replace(/^/gm, '  ')}\n}`;

const waitForLock = (calls: ClientSnippets) => `const giveUpAt = Date.now() + 1.5 * LOCK_MS;
while (!(await ${calls.lock})) {
  if (Date.now() > giveUpAt) throw new Error('The lock stayed taken');
  await sleep(50);
  ${returnHit(calls).replace('\n', '\n  ')}
}`;

export const fixes = {
  answer: {
    advice:
      'Return the value to every caller, once it has been loaded or read from the cache. A caller that finds a load or a lock under way must wait for it, instead of throwing or returning an empty result. The timeline shows where this one went wrong.',
    code: (calls) => `await sleep(50); // while another holds the lock\n${returnHit(calls)}`,
  },
  'delete-entry': {
    advice: 'In invalidate, await the deletion of the same key that get reads, and drop any copy in memory.',
    code: (calls) => `await ${calls.delete('key')};`,
  },
  'hold-lock': {
    advice:
      'Release the lock only when the value is stored, and only in the instance that took it. Inside try, write "return await", or the finally block runs at once.',
    code: releaseAfterwards,
  },
  'patient-waiter': {
    advice:
      'When the lock is taken, a caller must keep checking for the value and retrying the lock, for longer than the lock lasts. If it gives up, it should throw an error. It must not load without the lock or return an empty result.',
    code: waitForLock,
  },
  'single-flight': {
    advice:
      'Use single-flight: keep the promise of each running load in a Map, and give it to every caller of that key. Put it there before any await, and remove it only when the value is stored.',
    code: () => SINGLE_FLIGHT,
  },
  'one-load': {
    advice: 'Start the load in one place only, and return the promise that you have shared.',
    code: () => SINGLE_FLIGHT,
  },
  'keep-value': {
    advice:
      'Store the value under the key that you read, before you answer. Check the unit of its TTL: ttlMs is in milliseconds.',
    code: ({ write }) => `const value = await load(key);\nawait ${write()};`,
  },
  expire: {
    advice:
      'Give the entry a TTL in the same call that stores it, and do not renew that on a hit. Do not keep a copy of the value, or its promise, for longer than the TTL. Check the unit: ttlMs is in milliseconds.',
    code: ({ write }) => `await ${write()};`,
  },
  'per-key': {
    advice: 'Give each key its own entry, lock and shared promise, and identify each by the full, unmodified key.',
    // biome-ignore lint/suspicious/noTemplateCurlyInString: It is code to be shown.
    code: () => 'const flights = new Map(); // by key\nconst lock = `lock:${key}`;',
  },
  'share-failure': {
    advice:
      'Let the callers in one process await one promise, so that they also share its error. With a lock alone, each waiter takes its turn at a failing origin. Do not turn the error into a value.',
    code: () => SINGLE_FLIGHT,
  },
  'forget-failure': {
    advice:
      'Remove the shared promise and release any lock whether the load succeeds or fails, and never cache an error.',
    code: () => SINGLE_FLIGHT,
  },
  catch: {
    advice:
      'Await every promise, or give it a catch. That includes a write or a refresh that runs in the background, and the new promise that then() or finally() returns.',
    code: ({ write }) => `await ${write()}\n  .catch((error) => console.warn(error));`,
  },
  'second-read': {
    advice: 'Read the cache again after taking the lock or starting the shared promise, and before loading.',
    code: (calls) => `${returnHit(calls)}\nconst value = await load(key);`,
  },
  falsy: {
    advice:
      'Test whether the entry exists, and not whether its value is truthy. Do this on every read, including the re-check before loading and the reads by waiting callers. Store the value even if it is falsy.',
    code: returnHit,
  },
  invalidation: {
    advice:
      'In invalidate, forget the running load before you delete the entry. A load that has been forgotten must not store its value, and must not remove the promise of a newer load.',
    code: (calls) => `// In invalidate:
flights.delete(key);
await ${calls.delete('key')};
// In get:
const isCurrent = () => flights.get(key) === flight;
const flight = fill(key, isCurrent)
  .finally(() => isCurrent() && flights.delete(key));
flights.set(key, flight);
// In fill, after the load:
if (isCurrent()) await ${calls.write()};`,
  },
  'one-read': {
    advice: 'Read the entry once, and decide from that answer whether it is a hit. Do not first ask whether it exists.',
    code: returnHit,
  },
  'await-write': {
    advice: 'Await the write before you release the lock or remove the shared promise.',
    code: ({ write }) => `await ${write()}\n  .catch((error) => console.warn(error));`,
  },
  'release-own-lock': {
    advice: 'Put a new random token in the lock each time, and release the lock only if it still holds that token.',
    code: ({ lock, unlock }) =>
      `const token = crypto.randomUUID();\nconst isMine = await ${lock};\n// To release it:\n${unlock}`,
  },
  deadline: {
    advice:
      'Give the load a deadline, inside the shared promise, so that a timeout also frees the key. If there is a lock, it must last longer than this.',
    code: () => `const DEADLINE_MS = 5000;\n${DEADLINE}`,
  },
  jitter: {
    advice: "Shorten each entry's TTL by a random amount of up to 10%.",
    code: ({ write }) => `const lifeMs = Math.round(ttlMs * (1 - 0.1 * Math.random()));\nawait ${write('lifeMs')};`,
  },
  stale: {
    advice:
      'Use stale-while-revalidate: store a time to refresh with the value, at about 80% of its TTL. After that time, answer with the old value, and start one shared load in the background.',
    code: () =>
      'if (Date.now() > entry.refreshAt) {\n  loadOnce(key).catch((error) => console.warn(error));\n}\nreturn entry.value;',
  },
  lock: {
    advice:
      'Take a lock in one atomic call, such as SET with NX, so that only one instance loads. The others wait until the value is there or the lock is free. The winner reads the cache again before it loads.',
    code: waitForLock,
  },
  'release-on-failure': {
    advice:
      'Release the lock in a finally block, so that a load that fails frees it at once. Use the same key and token that took it.',
    code: releaseAfterwards,
  },
  'lock-ttl': {
    advice:
      'Give the lock an expiry in the same call that takes it, so that it ends even if it is never released. Let waiters try the lock again, and not only look for the value. Also check the unit of the expiry time.',
    code: ({ lock }) => `const LOCK_MS = 10_000;\nconst isMine = await ${lock};`,
  },
  'outlast-load': {
    advice:
      "Make the lock last longer than any load: give the load a shorter deadline, or renew the lock while it runs. Check the unit of the lock's time too.",
    code: () => `const LOCK_MS = 10_000;\nconst DEADLINE_MS = LOCK_MS / 2;\n${DEADLINE}`,
  },
  'guarded-write': {
    advice:
      'Load under a lock that holds a random token, and have invalidate delete the lock as well as the entry. Keep the loaded value only if the lock still holds that token.',
    code: (calls) =>
      `// In invalidate:\nawait ${calls.delete('lock')};\nawait ${calls.delete('key')};\n// After the load:\n${calls.writeIfLocked}`,
  },
  broadcast: {
    advice:
      'Delete the shared entry in invalidate. If instances keep copies in their own memory, tell them too, as with publish/subscribe.',
    code: (calls) => `await ${calls.delete('key')};\n${calls.broadcast}`,
  },
  outage: {
    advice:
      "Give every command a timeout, listen for the client's errors, and limit all retries, those of a lock library included, to a few seconds. Then decide what a caller gets: an error, or a direct load from the origin that bypasses the cache.",
    code: ({ failFast }) => failFast,
  },
} satisfies Record<string, Fix>;

export type FixName = keyof typeof fixes;
