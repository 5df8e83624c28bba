import type { Command } from 'commander';
import { asAsked } from '../../shared/engine/run.ts';
import { Runner } from '../tools/runs/runner.ts';
import { type Subject, writeHtml } from './html-file.ts';
import { exitOnInterrupt } from './interrupt.ts';
import { htmlOption } from './output-file.ts';
import { renderReports } from './render-report.ts';
import { printJson, width, withProgress } from './terminal.ts';

export interface RunFlags {
  live?: boolean;
  json?: boolean;
  all?: boolean;
  html?: string;
}

export function addRunFlags(command: Command): Command {
  return command
    .option('--live', 'Run in real time: short for --clock live.')
    .option('--all', 'Print every metric, as for a pipe, and not only what fits one screen.')
    .addOption(htmlOption())
    .option('--json', 'Print the whole report as JSON.');
}

/** Runs a plan and prints its reports. A missed expectation is a finding, so the exit code is then 1. */
export async function runAndPrint(
  subject: Subject,
  { json, all, html, next }: RunFlags & { next?: string },
): Promise<void> {
  const { declared, plan } = subject;
  // Not before now: a handler could not run while a long trace is being parsed.
  exitOnInterrupt();
  const runner = new Runner();
  const reports = await withProgress((show) =>
    runner.run(plan, { onProgress: (done) => show(`${declared.id}: ${Math.floor(done * 100)}%`) }),
  ).finally(() => runner.close());
  const result = asAsked(plan, reports);
  if (json) printJson(result);
  else {
    const isWhole = all || !process.stdout.isTTY;
    const hints = [next && `Next: ${next}`, !isWhole && !plan.swept && 'Every metric: --all'].filter(Boolean);
    const hint = hints.join(hints.join('    ').length > width ? '\n' : '    ');
    console.log(
      [renderReports(declared, reports, plan.swept, isWhole), hint].filter(Boolean).join(isWhole ? '\n\n' : '\n'),
    );
  }
  if (html) writeHtml(html, subject, result);
  if (reports.some(({ expectations = [] }) => expectations.some(({ met }) => !met))) process.exitCode = 1;
}
