import type { Command } from 'commander';
import { reportOrSweep } from '../../shared/engine/run.ts';
import { Runner } from '../tools/runs/runner.ts';
import { type ReportSubject, writeHtml } from './html-file.ts';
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
    .option('--live', 'Run in real time. This is short for --clock live.')
    .option(
      '--all',
      'Print every metric, instead of only what fits one screen. Output to a pipe always has every metric.',
    )
    .addOption(htmlOption())
    .option('--json', 'Print the whole report as JSON.');
}

/** Runs a plan and prints its reports. A missed expectation is a finding, so the exit code is then 1. */
export async function runAndPrint(
  subject: ReportSubject,
  { json, all, html, next }: RunFlags & { next?: string },
): Promise<void> {
  const { declared, plan } = subject;
  // Installed only now, because a signal handler cannot run while a long trace is being parsed.
  exitOnInterrupt();
  const runner = new Runner();
  const reports = await withProgress((show) =>
    runner.run(plan, { onProgress: (done) => show(`${declared.id}: ${Math.floor(done * 100)}%`) }),
  ).finally(() => runner.close());
  const result = reportOrSweep(plan, reports);
  if (json) printJson(result);
  else {
    const isWhole = all || !process.stdout.isTTY;
    const hints = [next && `Next: ${next}`, !isWhole && !plan.swept && 'Add --all for every metric.'].filter(Boolean);
    const hint = hints.join(hints.join('    ').length > width ? '\n' : '    ');
    console.log(
      [renderReports(declared, reports, plan.swept, isWhole), hint].filter(Boolean).join(isWhole ? '\n\n' : '\n'),
    );
  }
  if (html) writeHtml(html, subject, result);
  if (reports.some(({ expectations = [] }) => expectations.some(({ met }) => !met))) process.exitCode = 1;
}
