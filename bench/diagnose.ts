import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { json, text } from 'node:stream/consumers';
import { times } from '../shared/stats/numbers.ts';
import { packageFile } from '../shared/system/package-file.ts';
import { atMost, type Bench, type Figure, shown } from './bench.ts';

const LINES = 1_000_000;
const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS/1024))';

async function measure(name: string, lineAt: (index: number) => string): Promise<Figure[]> {
  const startedAt = performance.now();
  const child = spawn(process.execPath, [
    '--import',
    PRINT_PEAK,
    packageFile('bin/stampede.js'),
    'diagnose',
    '-',
    '--json',
  ]);
  function* batches() {
    for (let from = 0; from < LINES; from += 1000) yield times(1000, (offset) => `${lineAt(from + offset)}\n`).join('');
  }
  Readable.from(batches()).pipe(child.stdin);
  const [outcome, peakMb] = await Promise.all([json(child.stdout), text(child.stderr)]);
  if ((outcome as { records: number }).records !== LINES) throw new Error('Not every line was read');
  return [
    atMost(`a million lines, ${name}: peak memory`, Number(peakMb), 300, ' MB'),
    shown('  time', (performance.now() - startedAt) / 1000, ' s'),
  ];
}

const record = (ms: number, path: string, cache: string) =>
  JSON.stringify({ time: 1.8e12 + ms, path, status: 200, request_time: 0.02, cache });

export const benchDiagnose: Bench = async () => [
  ...(await measure('a busy site', (index) => {
    const time = new Date(1.8e12 + index).toUTCString().replace(/.*, (\d+) (\w+) (\d+) (\S+) GMT/, '$1/$2/$3:$4 +0000');
    return `192.0.2.1 - - [${time}] "GET /products/${index % 50_021} HTTP/1.1" 200 512 "-" "Mozilla/5.0" 0.020 ${index % 10 ? 'HIT' : 'MISS'}`;
  })),
  ...(await measure('every key long, random and a miss', (index) =>
    record(index, `/${randomBytes(100).toString('hex')}`, 'MISS'),
  )),
  ...(await measure('pino-http, with no cache status', (index) => {
    const request = { req: { method: 'GET', url: index % 2 ? '/hot' : `/orders/${index}` }, res: { statusCode: 200 } };
    return JSON.stringify({
      level: 30,
      time: 1.8e12 + index,
      pid: 1,
      ...request,
      responseTime: index % 9000 < 400 ? 500 : 2,
    });
  })),
  ...(await measure(
    'a table',
    (index) => `${index === 0 ? 'time,path,status,cache\n' : ''}${1.8e12 + index},/p/${index % 1000},200,HIT`,
  )),
  ...(await measure(
    'one JSON array',
    (index) =>
      `${index === 0 ? '[' : ','}${record(index, `/p/${index % 1000}`, 'HIT')}${index === LINES - 1 ? ']' : ''}`,
  )),
  ...(await measure('one key, always a miss', (index) => record(index, '/hot', 'MISS'))),
  ...(await measure('one request a second', (index) =>
    record(index * 1000, `/p/${index % 1000}`, index % 10 ? 'HIT' : 'MISS'),
  )),
];
