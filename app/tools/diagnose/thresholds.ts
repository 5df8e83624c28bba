// The thresholds that decide a diagnosis. Apart from these, rules use only simple majorities, medians and quartiles.
// `npm run bench -- corpus` measures what a change to one does, and thresholds.test.ts has a log on each side of each.

/** Which units a duration that names none can be in. */
export const PLAUSIBLE_MS = {
  /** No web server answers sooner. Varnish takes a few times this to answer from memory. */
  quickestAtLeast: 0.01,
  /** Every real log has a request that took this long. */
  slowestAtLeast: 1,
  /** Clients do not wait longer for most pages, even in an outage. */
  medianAtMost: 10_000,
};

/** Where a status such as STALE or Error may or may not have involved the origin, the time tells. */
export const SLOWER_THAN_A_HIT = {
  /** Times what three quarters of hits take, which leaves room for their own spread. */
  factor: 2,
  /** Quicker than a round trip through a proxy to an origin and its database. */
  leastMs: 5,
};

/** The signs that a cache leaves the query out of its key. */
export const IGNORED_QUERIES = {
  /** Hits for URLs that nobody had asked for. Fewer could be a short look at a warm cache. */
  leastHits: 50,
  /** Of the URLs. A tracking id is used once, where popular searches come again. */
  unrepeatedShare: 0.98,
};

/** A request is slow if it takes `factor` times the normal p90 of comparable requests, plus `marginMs`. */
export const SLOW = {
  /** Query times often vary twofold by themselves. */
  factor: 3,
  /** Nobody notices less, and pauses for garbage collection are usually shorter. */
  marginMs: 100,
};

/** A surge is a stretch in which something happens to far more of the requests than is usual. */
export const SURGE = {
  /** Times the usual share. Chance hardly ever keeps that up. */
  factor: 4,
  /** Below this share it is never a surge, even if the usual share is 0. */
  leastShare: 0.05,
  /** Above this share it is always a surge, even if it lasts for the whole log. */
  mostShare: 0.25,
};

export const EPISODE = {
  /** An episode needs this many more slow or failed requests than usual. A few slow clients in a row give fewer. */
  leastExcess: 4,
  /** A shorter pause in the trouble does not end it, since times in whole seconds leave such gaps. */
  lullMs: 2000,
  /** A pause with fewer requests than this does not end it either, since on a quiet site that proves nothing. */
  lullRequests: 20,
  /** A page is named as affected once this many of its requests were. */
  leastOfAPage: 3,
  /** The origin was overloaded before a herd if this many requests were already waiting. */
  witnesses: 5,
};

export const HERD = {
  /** The fewest misses of one key during one load that count as a herd. Fewer happen by chance on any busy page. */
  leastSize: 5,
  /** The same, where the log cannot prove that they overlapped, or that each had its own load. */
  leastUnprovenSize: 10,
  /** With fewer misses than this for each server, the servers each loaded once. */
  missesPerNode: 2,
  /** Requests that arrive together end together anyway. They show sharing only if they arrived this share of their duration apart. */
  leastHeadStart: 0.05,
  /** Waiters end together: their ends are spread over at most this share of what their arrivals are. */
  togetherShare: 1 / 3,
  /** A stampede's misses arrive while its first load runs, so within this many times their lower quartile. Shared loads give 4. */
  longestGathering: 2,
  /** Callers that share a load all end within this share of their longest duration. */
  waitersEndWithin: 0.5,
  /** The longest gathering where only times show a herd, since a stall or a queue that drains must not pass for one. */
  longestGatheringByTime: 1.5,
  /** A request with no status that came after a herd's first load, and took less than this share of its time, was a slow hit. */
  slowHitShare: 0.25,
  /** Waiters for one load end within this of each other. */
  sameMomentMs: 2,
  /** Where this share of a herd end at the same moment as another, though the herd's ends are far apart, each node shared. */
  groupedShare: 0.6,
  /** A page that is usually this quick may come from a cache, even on a site whose other pages are quicker. */
  cachedPageMs: 10,
  /** A page is among its site's quickest up to this many times what a quarter of all requests take. */
  quickestFactor: 2,
  /** A pause this long with a hit in it means that the cache was filled, and the next misses are another herd. */
  refilledMs: 1000,
  /** A key that is never a hit, or is a hit between its misses, counts only if this share of its misses come in herds. */
  volleyShare: 0.9,
};

export const MANY_KEYS = {
  /** Fewer keys that miss together cost the origin no more than a busy second does. */
  leastKeys: 20,
  /** Reloads beyond what the surge's share allows. At this, a healthy cache has a false alarm in 10^10 requests. */
  leastExcess: 10,
  /** Keys that were last requested together, at least this long ago, miss together only because they belong to one page. */
  seldomMs: 1500,
  /** Requests count as made together if they lie within this share of the time that has passed since. */
  oneMomentShare: 0.25,
  /** An entry is too young to expire below this share of the longest life on its route. Jitter seldom takes more. */
  youngShare: 0.5,
  /** Of entries too young to expire, the share that an emptied cache loses. One shard of four loses more. */
  lostShare: 0.2,
  /** Fewer lost entries than this could have been evicted one by one. Fewer EXPIRED do not show that every expiry is logged so. */
  leastToBeSure: 5,
};

export const FLOOD = {
  /** 404s beyond what the surge's share allows. A broken link, or a scanner's short list of paths, gives fewer. */
  leastExcess: 75,
  /** A flood that overloads the origin at once gets only about this many answers, and the rest of it times out. */
  leastBeforeTimeouts: 15,
  /** A 404 with no cache status that was quicker than this probably came from a cache or a filter. */
  cachedMs: 5,
};

/** What counts as coming at regular intervals. */
export const PERIOD = {
  /** A TTL is usually jittered by up to this share. A second is allowed on top, for coarse times. */
  tolerance: 0.1,
  /** Of the intervals, since a herd that happens to be small goes unseen. */
  regularShare: 0.75,
};

/** With more of a log unreadable, or of its statuses unknown, finding nothing is no pass. */
export const UNREADABLE = {
  share: 0.01,
  /** Pages that are not cached have no status, and may be most of a log, but hardly more of it than this. */
  unloggedShare: 0.95,
  /** Misses that are this close together may have overlapped, since few loads take longer. */
  herdMs: 10_000,
};
