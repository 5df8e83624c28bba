import { Runner } from '../app/tools/runs/runner.ts';
import { caseById } from '../cases/index.ts';
import { planRun } from '../shared/engine/plan.ts';
import { sleep } from '../shared/library/time/clock.ts';
import { VirtualClock } from '../shared/library/time/virtual-clock.ts';
import { packageFile } from '../shared/system/package-file.ts';
import { atLeast, atMost, type Bench, elapsedMs, type Figure, shown } from './bench.ts';
import { measureRun } from './measure-run.ts';

const FLASH_SALE = { preset: 'flash-sale' };
const FLASH_SALE_MS = 125_000;
const FLASH_SALE_REQUESTS = 625_000;

/** The time of a loop that does nothing but take so many steps on the virtual clock: the best of three. */
async function bareLoopMs(steps: number): Promise<number> {
  const loop = () => {
    const clock = new VirtualClock();
    return clock.run(async () => {
      for (let step = 0; step < steps; step++) await sleep(clock, 0.2);
    });
  };
  return Math.min(await elapsedMs(loop), await elapsedMs(loop), await elapsedMs(loop));
}

async function twoCaches(): Promise<Figure[]> {
  const { ms, metrics } = await measureRun(
    packageFile('bench/flush-at-the-peak.yaml'),
    { variant: 'as-is' },
    'events.0=null',
  );
  if (metrics.failed !== 0) throw new Error('The scenario has failures even without its flush');
  const requests = Number(metrics.requests);
  return [
    shown('two caches, with nothing going wrong', (1000 * requests) / ms, ' requests a second'),
    atMost('  time against the bare loop', ms / (await bareLoopMs(requests)), 5),
  ];
}

async function flashSale(): Promise<Figure[]> {
  const hotKey = caseById('hot-key');
  const bareMs = await bareLoopMs(FLASH_SALE_REQUESTS);
  const figures = [shown('a bare async loop of 625,000 steps', bareMs, ' ms')];
  let oneByOneMs = 0;
  for (const variant of Object.keys(hotKey.variants)) {
    const { ms } = await measureRun('hot-key', { ...FLASH_SALE, variant });
    oneByOneMs += ms;
    figures.push(atLeast(`flash sale, ${variant}: faster than real time`, FLASH_SALE_MS / ms, 40));
    // With no cache each request is also a computation, with a second step of its own.
    const ratio = ['  time against the bare loop', ms / bareMs] as const;
    figures.push(variant === 'no-cache' ? shown(...ratio, '×') : atMost(...ratio, 3));
  }
  const runner = new Runner();
  const togetherMs = await elapsedMs(() => runner.run(planRun(hotKey, FLASH_SALE)));
  await runner.close();
  return [...figures, shown('all variants on threads, against one by one', togetherMs / oneByOneMs, '×')];
}

async function tenTimesLonger(): Promise<Figure[]> {
  const runFor = (duration: string) => measureRun('hot-key', { ...FLASH_SALE, variant: 'naive', duration });
  const [short, long] = [await runFor('125s'), await runFor('1250s')];
  return [
    atMost('ten times the duration: time', long.ms / short.ms, 12),
    atMost('ten times the duration: heap', long.heapMb / short.heapMb, 1.05),
  ];
}

export const benchEngine: Bench = async () => [
  ...(await flashSale()),
  ...(await twoCaches()),
  ...(await tenTimesLonger()),
];
