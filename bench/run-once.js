// Plain JavaScript on the built code: a TypeScript loader would add its own memory to the figure.

import { planFile } from '../dist/app/tools/scenarios/plan-file.js';
import { caseById } from '../dist/cases/index.js';
import { planRun } from '../dist/shared/engine/plan.js';
import { runJob, runPlan } from '../dist/shared/engine/run.js';

const [subject, params, sets] = [process.argv[2], JSON.parse(process.argv[3]), process.argv.slice(4)];
const ofCase = (declared) => ({ declared, plan: planRun(declared, params) });
const { declared, plan } = subject.endsWith('.yaml')
  ? await planFile(subject, params, sets)
  : ofCase(caseById(subject));
const start = performance.now();
let heapMb = 0;
// Near the end of the run, whatever it keeps for good is still held.
const onProgress = (done) => {
  if (done < 0.98 || heapMb > 0) return;
  globalThis.gc();
  heapMb = process.memoryUsage().heapUsed / 2 ** 20;
};
const [report] = await runPlan(declared, plan, (job) => runJob(declared, job, { onProgress }));
const ms = performance.now() - start;
console.log(
  JSON.stringify({ ms, heapMb, peakMb: process.resourceUsage().maxRSS / 1024, metrics: report.variants[0].metrics }),
);
