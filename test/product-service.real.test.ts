import { expect, test } from 'vitest';
import { times } from '../shared/stats/numbers.ts';
import { cliJson, start } from './processes.ts';
import { eventually, testRedis } from './redis.ts';

async function service(redis) {
  const { output } = start(process.execPath, ['examples/product-service.js'], {
    env: { PORT: '0', REDIS_URL: redis.url },
  });
  await eventually(() => output.stderr.includes('Listening'));
  const [url] = /http:\S+/.exec(output.stderr);
  async function get(id) {
    const reply = await fetch(`${url}/products/${id}`);
    return { status: reply.status, cache: reply.headers.get('Cache-Status'), body: await reply.json() };
  }
  return { url, output, get };
}

test('two processes of the example make one query for a herd, and say so in headers, metrics and logs', async () => {
  const redis = await testRedis();
  const services = [await service(redis), await service(redis)];
  const replies = await Promise.all(times(16, (index) => services[index % 2].get(7)));
  expect(replies.map(({ body }) => body.name)).toEqual(times(16, () => 'Teapot'));
  expect(replies.filter(({ cache }) => cache === 'products; fwd=miss')).toHaveLength(1);
  expect((await services[0].get(7)).cache).toBe('products; hit');
  const metrics = await Promise.all(services.map(async ({ url }) => (await fetch(`${url}/metrics`)).text()));
  expect(metrics.map((text) => /^cache_loads_total{tier="shared"} (\d+)$/m.exec(text)[1]).sort()).toEqual(['0', '1']);

  const log = () => services.map(({ output }) => output.stdout).join('');
  await eventually(() => log().split('\n').length === 18);
  expect(await cliJson(['diagnose', '-'], { input: log() })).toMatchObject({ records: 17, findings: [] });
});

test('the example shows a write at once, refuses past its limit, and outlives its Redis', async () => {
  const redis = await testRedis();
  const { url, get } = await service(redis);
  expect((await get(8)).status).toBe(404);
  await fetch(`${url}/products/8`, {
    method: 'PUT',
    headers: { 'Content-Type': 'application/json' },
    body: '{"name":"Cup"}',
  });
  expect((await get(8)).body).toEqual({ name: 'Cup' });
  const crowd = await Promise.all(times(300, (index) => get(`cold-${index >> 1}`)));
  expect(new Set(crowd.map(({ status, cache }) => `${status} ${status === 404 ? 'not found' : cache}`))).toEqual(
    new Set(['404 not found', '503 products; detail=refused']),
  );
  await redis.close();
  expect((await get(7)).body.name).toBe('Teapot');
});
