import type { Site } from './site.ts';
import type { LabelledSystem, Logged } from './systems.ts';

const START = Date.UTC(2026, 2, 1, 12);

/** The ways in which each system's log is written. */
export interface Form {
  status: 'a cache status' | 'waiters logged as misses' | 'no cache status';
  times: 'milliseconds' | 'seconds';
}

export const FORMS = (['a cache status', 'waiters logged as misses', 'no cache status'] as const).flatMap((status) =>
  (['milliseconds', 'seconds'] as const).map((times): Form => ({ status, times })),
);

type Words = Record<Logged['cache'], string | undefined>;

const WORDS: Record<Site['server'], Words> = {
  nginx: { hit: 'HIT', waited: 'HIT', miss: 'MISS', expired: 'EXPIRED', uncached: 'MISS' },
  application: { hit: 'HIT', waited: 'COALESCED', miss: 'MISS', expired: 'MISS', uncached: undefined },
  cdn: { hit: 'Hit', waited: 'Hit', miss: 'Miss', expired: 'Miss', uncached: 'Miss' },
};

interface Line extends Omit<Logged, 'cache' | 'node'> {
  end: Date;
  isExact: boolean;
  cache: string | undefined;
  node: string | undefined;
}

const seconds = (ms: number) => (ms / 1000).toFixed(3);

const WRITERS: Record<Site['server'], (line: Line) => string> = {
  nginx({ end, isExact, url, status, ms, cache }) {
    const time = end.toUTCString().replace(/.*, (\d+) (\w+) (\d+) (\S+) GMT/, '$1/$2/$3:$4 +0000');
    const more = `${isExact ? ` msec=${seconds(end.getTime())}` : ''}${cache ? ` ${cache}` : ''}`;
    return `192.0.2.1 - - [${time}] "GET ${url} HTTP/1.1" ${status} 512 "-" "Mozilla/5.0" rt=${seconds(ms)}${more}`;
  },
  application: ({ end, url, status, ms, cache, node }) =>
    JSON.stringify({
      level: 30,
      time: end.getTime(),
      hostname: node,
      req: { method: 'GET', url },
      // A request whose client has left was never sent its headers.
      res: status === 499 ? { statusCode: null } : { statusCode: status, headers: { 'x-cache': cache } },
      responseTime: Math.round(ms),
    }),
  cdn: ({ end, url, status, ms, cache = '-', node = '-' }) =>
    [seconds(end.getTime()), node, url, status, cache, seconds(ms)].join('\t'),
};

const CDN_HEADER = '#Fields: timestamp x-edge-location cs-uri-stem sc-status x-edge-result-type time-taken\n';

export function writeLog({ site, requests }: LabelledSystem, { status, times }: Form): string {
  const words = WORDS[site.server];
  const stepMs = times === 'seconds' ? 1000 : 1;
  const lines = requests.map((request) => {
    const cache =
      status === 'waiters logged as misses' && request.cache === 'waited' ? words.expired : words[request.cache];
    return WRITERS[site.server]({
      ...request,
      end: new Date(Math.floor((START + request.at + request.ms) / stepMs) * stepMs),
      isExact: stepMs === 1,
      cache: status === 'no cache status' ? undefined : cache,
      node: site.logsNodes ? `node-${request.node}` : undefined,
    });
  });
  return `${site.server === 'cdn' ? CDN_HEADER : ''}${lines.join('\n')}\n`;
}
