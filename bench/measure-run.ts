import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Metrics } from '../shared/engine/report.ts';
import { packageFile } from '../shared/system/package-file.ts';

export interface Measured {
  ms: number;
  /** What the run still holds near its end, after a full collection. */
  heapMb: number;
  peakMb: number;
  metrics: Metrics;
}

/** Runs one variant in a fresh process, so that its time and peak memory are its own. */
export async function measureRun(
  caseOrFile: string,
  params: Record<string, string>,
  ...sets: string[]
): Promise<Measured> {
  const args = ['--expose-gc', packageFile('bench/run-once.js'), caseOrFile, JSON.stringify(params), ...sets];
  return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout);
}
