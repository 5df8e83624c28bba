import { existsSync, readFileSync } from 'node:fs';
import { InputError, quote } from '../../shared/params/input-error.ts';
import type { RawParams } from '../../shared/params/parse.ts';
import { plural } from '../../shared/stats/format.ts';
import { type Diagnosis, diagnoseLog } from '../tools/diagnose/diagnose-log.ts';
import { postmortemOf } from '../tools/diagnose/incident/postmortem.ts';
import { readLogFile } from '../tools/diagnose/log/read-log.ts';
import type { Naming } from '../tools/diagnose/log/record.ts';
import { flagOf, shellWord } from '../tools/io/command-line.ts';
import { writeOutput, writePage } from './output-file.ts';
import { printOutcome } from './print-outcome.ts';
import { renderDiagnosis } from './render-diagnosis.ts';
import { asTyped, withProgress } from './terminal.ts';

export interface LogFlags {
  json?: boolean;
  html?: string;
  scenario?: string;
  set?: string[];
}

/** `typed` is the flags that say how to read the log, for the command that a finding suggests. */
export async function diagnoseFile(
  path: string,
  naming: Naming,
  typed: RawParams,
  { json, html, scenario: file, set = [] }: LogFlags,
): Promise<void> {
  const diagnosis = await withProgress(async (show) =>
    diagnoseLog(await readLogFile(path, naming, (records) => show(plural(records, 'record')))),
  );
  // The diagnosis is printed even if the scenario fails, because a log that was piped in cannot be read again.
  const [outcomeOfRun] = await Promise.allSettled([file === undefined ? undefined : writeAndRun(diagnosis, file, set)]);
  const scenario = outcomeOfRun.status === 'fulfilled' ? outcomeOfRun.value : undefined;

  const flags = Object.entries(typed).flatMap(([name, value]) => [flagOf(name), String(value)]);
  const next = scenario ? ['advise', scenario.file] : ['diagnose', path, ...flags, '--scenario', unusedName()];
  const command = ['stampede', ...next].map(shellWord).join(' ');
  const findings = diagnosis.outcome.findings.map((finding) => ({ ...finding, command }));
  const outcome = { ...diagnosis.outcome, findings, scenario };
  printOutcome(outcome, json, () => renderDiagnosis(outcome, scenario));
  if (scenario && findings.length === 0 && !json) console.log(`\nNext: ${asTyped(command)}`);
  if (html) writePage(html, { postmortem: postmortemOf(diagnosis, scenario) });
  if (outcomeOfRun.status === 'rejected') throw outcomeOfRun.reason;
}

function unusedName(number = 1): string {
  const name = `incident${number > 1 ? `-${number}` : ''}.yaml`;
  return existsSync(name) ? unusedName(number + 1) : name;
}

async function writeAndRun(diagnosis: Diagnosis, file: string, sets: string[]) {
  // Imported only here, since most runs need no simulation.
  const { impliedScenario } = await import('../tools/diagnose/scenario/implied-scenario.ts');
  const { compare } = await import('../tools/diagnose/scenario/compare.ts');

  const implied = impliedScenario(diagnosis, sets);
  const comparison = await withProgress((show) => compare(diagnosis.analysis, implied, show));
  const text = implied.text(comparison.agrees);
  // People are asked to correct this file, and their corrections must not be lost.
  if (existsSync(file) && readFileSync(file, 'utf8') !== text)
    throw new InputError(
      'scenario',
      `${quote(file)} already exists with other content, so it was not overwritten. Remove it, or name another file.`,
    );
  writeOutput('scenario', file, text);
  return { file, ...comparison };
}
