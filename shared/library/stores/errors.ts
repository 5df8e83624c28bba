/** The store itself has failed a call, as opposed to one key or value that it cannot hold. */
export class StoreUnavailableError extends Error {
  override name = 'StoreUnavailableError';
}

/** One node of a store has failed a call. The keys on the others are as good as ever. */
export class NodeUnavailableError extends StoreUnavailableError {}

/** What should say where a store is cannot be understood. The message never repeats it: it may hold a password. */
export class StoreAddressError extends TypeError {}
