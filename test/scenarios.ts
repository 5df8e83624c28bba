/** Small enough for advice in seconds. After the flush its origin gets about twice what it can take. */
export const SHOP = `title: Shop
duration: 20s
traffic:
  web:
    rps: { 0s: 100, 5s: 200 }
    keys: 1500
    cost: 100ms
    timeout: 1s
    retry: { times: 2 }
app: { replicas: 2 }
shared_cache: { ttl: 10m }
origin: { pool: 10 }
events:
  - { at: 6s, do: flush }
`;
