import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { formatDuration, parseDuration } from '../../shared/stats/duration.ts';
import { temporaryDirectory } from '../../shared/system/clean-up.ts';
import { packageFile } from '../../shared/system/package-file.ts';
import { withoutCacheStatus } from '../../test/corpus/real-logs.ts';
import { atMost, type Figure } from '../bench.ts';
import { diagnosisOf, failuresOf, fitOf, percentOff } from './fit.ts';
import { recordShop, type Shop } from './record-shop.ts';

// Express and pino-http in front of a PostgreSQL whose one core is the limit. With RECORD=1, the logs are kept for the tests.

const STAMPEDES: Shop[] = [
  { name: 'pools-of-8', seconds: 120, rps: 60, costMs: 100, ttlMs: 5000, timeoutMs: 2000, pool: 8 },
  { name: 'pools-of-20', seconds: 150, rps: 25, costMs: 200, ttlMs: 4000, timeoutMs: 3000, pool: 20 },
];
const SHORT = { seconds: 35, rps: 60, costMs: 100, timeoutMs: 2000, pool: 8 };
const INNOCENT: Shop[] = [
  { ...SHORT, name: 'single-flight', ttlMs: 5000, coalesces: true },
  { ...SHORT, name: 'batch-job', ttlMs: 600_000, job: { everyMs: 7000, queries: 40, costMs: 50 } },
];

function findingsOf(name: string, log: string, expected: string): Figure {
  const result =
    diagnosisOf(log)
      .findings.map(({ certainty, mode }) => `${certainty} ${mode}`)
      .join(', ') || 'no finding';
  return { what: name, result, target: expected, met: result === expected };
}

function fitsOf(name: string, log: string, realCostMs: number): Figure[] {
  const fit = fitOf(log, '--set', 'origin.cores=1');
  const costMs = parseDuration(fit.file.traffic['api-bestsellers'].cost);
  return [
    atMost(
      `  ${name}: a cost of ${formatDuration(costMs)} against ${formatDuration(realCostMs)}`,
      percentOff(costMs, realCostMs),
      30,
      '%',
    ),
    failuresOf(fit, 30),
  ];
}

export async function busyDatabaseIncidents(): Promise<Figure[]> {
  const directory = temporaryDirectory();
  const figures: Figure[] = [];
  for (const shop of [...STAMPEDES, ...INNOCENT]) {
    const [log, stockLog] = ['log', 'stock.log'].map((ending) => join(directory.path, `${shop.name}.${ending}`)) as [
      string,
      string,
    ];
    const costMs = await recordShop(shop, log);
    const text = readFileSync(log, 'utf8');
    writeFileSync(stockLog, withoutCacheStatus(text));
    if (process.env.RECORD)
      writeFileSync(packageFile(`test/corpus/real/${shop.name}.jsonl.gz`), gzipSync(text, { level: 9 }));

    const isStampede = STAMPEDES.includes(shop);
    figures.push(
      findingsOf(`pino-http, ${shop.name}`, log, isStampede ? 'shown hot-key' : 'no finding'),
      ...(isStampede ? fitsOf('with a status', log, costMs) : []),
      findingsOf('  with no cache status', stockLog, isStampede ? 'likely hot-key' : 'no finding'),
      ...(isStampede ? fitsOf('with none', stockLog, costMs) : []),
    );
  }
  directory.close();
  return figures;
}
