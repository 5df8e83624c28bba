import { expect, test } from 'vitest';
import { diagramOf } from './diagram.ts';

test('the diagram has the edge before the replicas, and each event and change in the box that it hits', () => {
  const set = {
    traffic: { api: { max_rps: 5 } },
    app: { pool: 2, local_cache: { ttl: '1m' } },
    origin: { timeout: null },
  };
  const { stages } = diagramOf(
    {
      duration: '1m',
      traffic: { api: { rps: 10, cost: '1ms', keys: 9, reads: 3, retry: { refusals: true } } },
      edge_cache: { locations: 4, coalesce: 'location' },
      app: { replicas: 2, local_cache: {} },
      shared_cache: { on_write: 'stale' },
      origin: { cores: 1, timeout: '1s' },
      events: [
        { at: '5s', do: 'flush', share: '25%' },
        { at: '7s', do: 'deploy', for: '2s' },
        { at: '10s', do: 'change', set },
      ],
    },
    'as-is',
  );
  expect(stages.flat().map(({ title, facts, events }) => [title, ...facts, ...events].join('; '))).toEqual([
    'api; 10 requests a second; 3 reads each; mean cost 1 ms; retries: 3, also after a rejection; from 10 s, max_rps: 5',
    'Edge cache; 4 locations; no TTL; coalesce: location',
    '2 replicas; deploy at 7 s, for 2 s; from 10 s, pool: 2',
    'Local caches; no TTL; from 10 s, ttl: 1m',
    'Shared cache; no TTL; serves stale after a write; flush of 25% at 5 s',
    'Origin; 1 core; any number of calls at once; statement timeout 1 s; from 10 s, timeout: none',
  ]);
});
