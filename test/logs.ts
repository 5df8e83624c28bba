import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { diagnoseLog } from '../app/tools/diagnose/diagnose-log.ts';
import { readLog } from '../app/tools/diagnose/log/read-log.ts';
import { exponential, seededRandom } from '../shared/library/time/random.ts';
import { popularity } from '../shared/model/popularity.ts';
import { times } from '../shared/stats/numbers.ts';
import { scratchDirectory } from './processes.ts';

export const START = Date.UTC(2026, 2, 1, 12);

/**
 * Requests to a simple cache with no defence, as { end, ms, path, status, cache }. By default it is busy and healthy:
 * Zipf keys, staggered TTLs, a page that cannot be cached, and a few 404s.
 */
export function simulateLog({
  seconds = 120,
  rps = 200,
  keys = 1000,
  skew = 0.8,
  costMs = 20,
  ttlMs = 60_000,
  together,
  flushAt,
  bot,
  seed = 1,
} = {}) {
  const random = seededRandom(seed, 'log');
  const nextId = popularity(keys, skew, random);
  const entries = new Map(
    Array.from({ length: keys }, (_, id) => [id, { from: 0, until: together ? ttlMs : random() * ttlMs }]),
  );
  const requests = [];
  for (let at = 0; at < seconds * 1000; at += exponential(random, 1000 / (rps.call?.(null, at) ?? rps))) {
    const add = (path, status, cache, ms) =>
      requests.push({ end: Math.round(START + at + ms), ms, path, status, cache });
    if (at >= flushAt) [flushAt] = [Infinity, entries.clear()];
    if (bot?.(at)) add(bot(at), 404, 'MISS', 5);
    if (random() < 0.01) add('/favicon.ico', 404, 'MISS', 2);
    if (random() < 0.1) add('/api/me', 200, 'MISS', 300);
    const id = nextId();
    const entry = entries.get(id);
    const isHit = entry && entry.from <= at && at < entry.until;
    add(`/products/${id}`, 200, isHit ? 'HIT' : entry ? 'EXPIRED' : 'MISS', isHit ? 0 : costMs);
    const life = together ? ttlMs - (at % ttlMs) : ttlMs * (0.75 + random() / 2);
    if (!isHit && !(entry?.from > at)) entries.set(id, { from: at + costMs, until: at + life });
  }
  return requests;
}

/** `count` requests, one every `stepMs` from `atMs`. A field may be a function of the request's number. */
export const series = (count, atMs, stepMs, fields) =>
  times(count, (at) => {
    const own = Object.fromEntries(
      Object.entries(fields).map(([name, value]) => [name, value.call?.(null, at) ?? value]),
    );
    return { path: '/a', status: 200, cache: 'HIT', ms: 1, ...own, end: START + atMs + at * stepMs + (own.ms ?? 1) };
  });

const iso = (ms) => new Date(ms).toISOString();
const commonTime = (ms) =>
  new Date(ms + 3_600_000).toUTCString().replace(/.*, (\d+) (\w+) (\d+) (\S+) GMT/, '$1/$2/$3:$4 +0100');
const combined = (r) =>
  `192.0.2.1 - - [${commonTime(r.end)}] "GET ${r.path} HTTP/1.1" ${r.status} 512 "-" "Agent \\"HIT\\" 1.5"`;
const seconds = (r) => (r.ms / 1000).toFixed(3);
/** Only nginx tells an expired entry from an absent one. */
const hitOrMiss = (r) => (r.cache === 'HIT' ? 'Hit' : 'Miss');

export const formats = {
  combined,
  bare: (r) => `${combined(r)} ${seconds(r)} ${r.cache}`,
  named: (r) => `shop.example:443 ${combined(r)} cache="${r.cache}" urt="-" rt=${seconds(r)}`,
  apache: (r) => `${combined({ ...r, end: r.end - r.ms })} ${r.ms * 1000 + 150} "cache ${hitOrMiss(r).toLowerCase()}"`,
  json: (r) =>
    JSON.stringify({
      time: iso(r.end),
      request: `GET ${r.path} HTTP/1.1`,
      status: String(r.status),
      request_time: seconds(r),
      upstream_cache_status: r.cache,
    }),
  nested: (r) =>
    JSON.stringify({
      ts: r.end / 1000,
      request: { method: 'GET', uri: r.path },
      status: r.status,
      duration: r.ms,
      x_cache: `MISS, ${hitOrMiss(r)}`,
    }),
  cloudfront: (r) =>
    [
      ...iso(r.end).slice(0, 19).split('T'),
      'FRA',
      512,
      '192.0.2.1',
      'GET',
      'cdn',
      r.path,
      r.status,
      '-',
      '-',
      '-',
      '-',
      hitOrMiss(r),
      'id',
      '-',
      'https',
      99,
      seconds(r),
    ].join('\t'),
};

/**
 * An incident behind a proxy that gives up: `pages` are { path, rps, costMs, ttlMs, keys }, with Poisson arrivals, at
 * an origin that serves `pool` at once and works on after the proxy has left. Cached pages are all loaded at time 0.
 * A call that waits longer than `connectionTimeoutMs` fails, and never runs.
 */
export function simulateIncident({
  pages,
  pool,
  timeoutMs,
  connectionTimeoutMs,
  seconds,
  slowFrom = Infinity,
  seed = 1,
}) {
  const arrivals = pages.flatMap((page) => {
    const random = seededRandom(seed, page.path);
    const own = [];
    for (let at = exponential(random, 1000 / page.rps); at < seconds * 1000; at += exponential(random, 1000 / page.rps))
      own.push({ at, page, path: page.keys ? `${page.path}/${Math.floor(random() * page.keys)}` : page.path });
    return own;
  });
  const freeAt = Array(pool).fill(0);
  const fills = new Map();
  return arrivals
    .sort((a, b) => a.at - b.at)
    .map(({ at, page: { costMs, ttlMs, firstMs = ttlMs }, path }) => {
      const own = fills.get(path) ?? [firstMs - ttlMs];
      fills.set(path, own);
      const logged = (status, cache, ms) => ({
        end: Math.round(START + at + ms),
        ms: Math.round(ms),
        path,
        status,
        cache,
      });
      if (own.some((fill) => (fill <= at || fill === own[0]) && at < fill + ttlMs)) return logged(200, 'HIT', 0);
      const first = freeAt.indexOf(Math.min(...freeAt));
      const cache = ttlMs ? 'EXPIRED' : 'MISS';
      if (freeAt[first] - at > connectionTimeoutMs) return logged(503, cache, connectionTimeoutMs);
      freeAt[first] = Math.max(at, freeAt[first]) + costMs * (at > slowFrom && at < slowFrom + 10_000 ? 30 : 1);
      if (freeAt[first] - at > timeoutMs) return logged(504, cache, timeoutMs);
      if (ttlMs) own.push(freeAt[first]);
      return logged(200, cache, freeAt[first] - at);
    });
}

/** As an application might log them. A field that a request lacks is left out. */
export const asJson = (requests) =>
  requests.map(({ end, ms, ...others }) => JSON.stringify({ time: end, duration_ms: ms, ...others })).join('\n');

export const written = (requests, format = 'bare') => `${requests.map(formats[format]).join('\n')}\n`;

export function savedLog(content) {
  const path = join(scratchDirectory(), 'access.log');
  writeFileSync(path, content);
  return path;
}

export const diagnosis = async (content, naming = { names: {} }) =>
  diagnoseLog(await readLog(Readable.from([Buffer.from(content)]), naming));
export const diagnose = async (content, naming) => (await diagnosis(content, naming)).outcome;
export const modes = ({ findings }) => findings.map(({ mode }) => mode);
