import { spawn } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { Agent } from 'node:http';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { httpGet } from '../../app/tools/io/http-client.ts';
import { listen } from '../../app/tools/io/listen.ts';
import { liveClock } from '../../shared/library/time/live-clock.ts';
import { seededRandom } from '../../shared/library/time/random.ts';
import { Origin } from '../../shared/model/origin.ts';
import { parseDuration } from '../../shared/stats/duration.ts';
import { ownProcess, temporaryDirectory } from '../../shared/system/clean-up.ts';
import { freePort } from '../../shared/system/free-port.ts';
import { packageFile } from '../../shared/system/package-file.ts';
import { atMost, type Figure } from '../bench.ts';
import { sendAtRandom } from '../real-stack/send-at-random.ts';
import { failuresOf, fitOf } from './fit.ts';

// Real nginx, a real stampede and Poisson arrivals, with figures that `diagnose --scenario` must find from the log alone.

const INCIDENTS = [
  { hotRps: 100, hotMs: 800, ttlS: 20, otherRps: 20, otherMs: 50, pool: 10, timeoutS: 3 },
  { hotRps: 200, hotMs: 400, ttlS: 12, otherRps: 40, otherMs: 30, pool: 6, timeoutS: 2 },
  { hotRps: 60, hotMs: 1500, ttlS: 15, otherRps: 30, otherMs: 100, pool: 16, timeoutS: 4 },
  { hotRps: 150, hotMs: 600, ttlS: 10, otherRps: 10, otherMs: 200, pool: 12, timeoutS: 2 },
];
const SECONDS = 70;

type Incident = (typeof INCIDENTS)[number];

async function writeLog(incident: Incident, directory: string, seed: number): Promise<void> {
  const origin = new Origin({ clock: liveClock, pool: incident.pool });
  const { server, url: originUrl } = await listen(
    async ({ url }, response) => {
      const isHot = url === '/hot';
      await origin.compute(isHot ? incident.hotMs : incident.otherMs, () => {});
      response.writeHead(200, { 'Cache-Control': isHot ? `max-age=${incident.ttlS}` : 'no-store' }).end('page');
    },
    '127.0.0.1',
    0,
  );
  const port = await freePort();
  const config = readFileSync(packageFile('examples/nginx-plain.conf'), 'utf8')
    .replace('8080', String(port))
    .replace('http://127.0.0.1:9000;', `${originUrl}; proxy_read_timeout ${incident.timeoutS}s;`);
  writeFileSync(join(directory, 'nginx.conf'), config);
  const nginx = spawn('nginx', ['-p', directory, '-e', 'stderr', '-c', 'nginx.conf', '-g', 'master_process off;'], {
    stdio: 'ignore',
  });
  const running = ownProcess(nginx);
  await delay(500);

  const agent = new Agent({ keepAlive: true });
  const get = (path: string) => httpGet(`http://127.0.0.1:${port}${path}`, 30_000, { agent });
  await get('/hot');
  await Promise.all([
    sendAtRandom(incident.hotRps, SECONDS, seededRandom(seed, 'hot'), () => get('/hot')),
    sendAtRandom(incident.otherRps, SECONDS, seededRandom(seed, 'other'), (count) => get(`/other/${count}`)),
  ]);
  await delay(200);
  agent.destroy();
  await running.close();
  server.close().closeAllConnections();
}

function judge(incident: Incident, directory: string, number: number): Figure[] {
  const fit = fitOf(join(directory, 'access.log'));
  const { hot, other } = fit.file.traffic;
  const errors = Object.entries({
    'hot rps': hot.rps / incident.hotRps,
    'other rps': other.rps / incident.otherRps,
    'hot cost': parseDuration(hot.cost) / incident.hotMs,
    'other cost': parseDuration(other.cost) / incident.otherMs,
    TTL: parseDuration(hot.ttl) / (1000 * incident.ttlS),
    pool: fit.file.origin.pool / incident.pool,
  }).map(([name, ratio]) => ({ name, percent: 100 * Math.abs(ratio - 1) }));
  const worst = errors.reduce((a, b) => (b.percent <= a.percent ? a : b));
  return [
    atMost(`nginx, incident ${number}: the worst estimate (${worst.name}) is off by`, worst.percent, 20, '%'),
    failuresOf(fit, 25),
  ];
}

export async function nginxIncidents(): Promise<Figure[]> {
  const directories = INCIDENTS.map(temporaryDirectory);
  // Started by root, nginx hands the work to a user without privileges.
  for (const { path } of directories) chmodSync(path, 0o755);
  await Promise.all(INCIDENTS.map((incident, at) => writeLog(incident, directories[at]?.path as string, at + 1)));
  return INCIDENTS.flatMap((incident, at) => judge(incident, directories[at]?.path as string, at + 1));
}
