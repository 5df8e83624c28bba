// A product API with two tiers of cache. Start it with:  node examples/product-service.js
// PORT defaults to 3000, and REDIS_URL to redis://127.0.0.1:6379.

import { setTimeout as delay } from 'node:timers/promises';
import express from 'express';
import { createCache, OverloadedError } from 'stampede-lab';
import { RedisStore } from 'stampede-lab/redis';

// Stands for your database, where a query takes 200 ms.
const rows = new Map([['7', { name: 'Teapot', priceCents: 1999 }]]);
const findProduct = (id, { signal }) => delay(200, rows.get(id) ?? null, { signal });

const logError = (error, key) => console.error(JSON.stringify({ key, error: String(error) }));

const shared = createCache({
  store: new RedisStore(process.env.REDIS_URL || 'redis://127.0.0.1:6379', { prefix: 'products:' }),
  ttlMs: 600_000,
  softTtlMs: 300_000,
  staleIfErrorMs: 3_600_000,
  // What the database can answer within the deadline, divided by the number of processes.
  maxLoads: 20,
  loadTimeoutMs: 2000,
  onError: logError,
});

// Keeps hot products off the network. Other processes hear of no write, so they may be this much behind.
const local = createCache({ ttlMs: 1000, maxEntries: 10_000 });

// "Not found" is remembered only briefly, so that a new product soon shows.
const ttlMs = (product) => (product ? 600_000 : 5000);

// The parameters of RFC 9211's Cache-Status header.
const CACHE_STATUS = {
  hit: 'hit',
  stale: 'hit; detail=stale',
  miss: 'fwd=miss',
  coalesced: 'fwd=miss; collapsed',
  refused: 'detail=refused',
};

const app = express();

app.get('/products/:id', async (request, response) => {
  const startedAt = performance.now();
  // The shared tier reports first, and only if it was asked. The deepest outcome is what the database felt.
  let outcome;
  const onOutcome = (told) => {
    outcome ??= told;
  };
  const fromShared = (id) => shared.get(id, findProduct, { ttlMs, onOutcome });
  const { status, body } = await local.get(request.params.id, fromShared, { onOutcome }).then(
    (product) => (product ? { status: 200, body: product } : { status: 404, body: { error: 'No such product' } }),
    (error) => {
      // Also for a request that only shared a refused one in the local tier.
      if (error instanceof OverloadedError) outcome = 'refused';
      else logError(error, request.params.id);
      return { status: 503, body: { error: 'Try again shortly' } };
    },
  );
  response.status(status).set('Cache-Status', `products; ${CACHE_STATUS[outcome]}`).json(body);

  // One line a request, in the form that `stampede diagnose` reads.
  const duration_ms = Math.round(performance.now() - startedAt);
  console.log(JSON.stringify({ time: new Date(), path: request.path, status, cache_status: outcome, duration_ms }));
});

app.put('/products/:id', express.json(), async (request, response) => {
  const { id } = request.params;
  if (!request.body) return response.status(400).json({ error: 'Send the product as JSON' });
  rows.set(id, request.body);
  // After the write, and the shared tier first, or the local one could refill itself with the old value from there.
  // If Redis is down the write still stands, and the old value may be served until its TTL.
  await shared.invalidate(id).catch((error) => logError(error, id));
  await local.invalidate(id);
  response.sendStatus(204);
});

app.get('/metrics', (_request, response) => {
  const lines = Object.keys(local.stats()).flatMap((counter) => {
    const name = `cache_${counter.replace(/[A-Z]/g, '_$&').toLowerCase()}_total`;
    const samples = Object.entries({ local, shared }).map(
      ([tier, cache]) => `${name}{tier="${tier}"} ${cache.stats()[counter]}`,
    );
    return [`# TYPE ${name} counter`, ...samples];
  });
  response.type('text/plain; version=0.0.4').send(`${lines.join('\n')}\n`);
});

const server = app.listen(Number(process.env.PORT || 3000), '127.0.0.1', (error) => {
  if (error) throw error;
  console.error(`Listening on http://127.0.0.1:${server.address().port}`);
});
