/** A log of pino-http as it would be if the application set no X-Cache header. */
export const withoutCacheStatus = (log: string) => log.replace(/,"x-cache":"\w+"/g, '');
