/** The store itself has failed a call, as opposed to one key or value that it cannot hold. */
export class StoreUnavailableError extends Error {
  override name = 'StoreUnavailableError';
}

/** One node of a store has failed a call. The keys on the others are as good as ever. */
export class NodeUnavailableError extends StoreUnavailableError {}

/** The store's URL, path or client is not valid. The message never repeats it, because it may hold a password. */
export class StoreAddressError extends TypeError {}
