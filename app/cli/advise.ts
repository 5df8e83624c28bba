import type { Command } from 'commander';
import { optionalText } from '../../shared/params/fields.ts';
import { InputError, printable } from '../../shared/params/input-error.ts';
import { advise } from '../tools/advise/advise.ts';
import { Trials } from '../tools/advise/trials.ts';
import { Runner } from '../tools/runs/runner.ts';
import { planFile } from '../tools/scenarios/plan-file.ts';
import { fileOptions } from '../tools/scenarios/plan-scenario.ts';
import { writeHtml } from './html-file.ts';
import { exitOnInterrupt } from './interrupt.ts';
import { addFlags, setOption } from './options.ts';
import { htmlOption } from './output-file.ts';
import { renderAnswer, renderEvidence } from './render-advice.ts';
import { printJson, withProgress, wrap } from './terminal.ts';

const options = fileOptions.pick({ seed: true, seeds: true }).extend({
  variant: optionalText('The variant to advise on. By default it is the first one, other than no-cache.', 500),
});

interface Flags {
  all?: boolean;
  json?: boolean;
  html?: string;
  set?: string[];
}

export function declareAdvise(command: Command): void {
  const flags = addFlags(command, options);
  command
    .description(
      'Say whether a scenario meets its targets, how sure that is, how much traffic it can take, and which defence to ship first. The targets are under `expect` in the file. Without them, 99% of each kind of traffic must succeed in every minute. The exit code is 1 if the scenario misses a target, and 2 if the lab cannot tell.',
    )
    .argument('<file>', 'A scenario, in YAML or JSON.')
    .addOption(setOption())
    .addOption(htmlOption())
    .option('--all', 'Give the figures of every defence. For a big scenario, that takes many times as long.')
    .option('--json', 'Print the advice as JSON.')
    .action(async (file: string, { all = false, json, html, set = [] }: Flags) => {
      const typed = flags();
      const { notes, ...subject } = await planFile(file, typed, set);
      const { declared, plan } = subject;
      if (typed.variant && plan.variants.length > 1)
        throw new InputError('variant', 'accepts only one name, because advice is for one variant.');
      for (const note of notes) console.error(printable(`note: ${note}`));

      exitOnInterrupt();
      const runner = new Runner();
      const advice = await withProgress((show, print) => {
        const trials = new Trials(
          plan,
          (each, onProgress) => runner.run(each, { onProgress }),
          (done) => show(`advise: ${Math.floor(done * 100)}%`),
        );
        if (json) return advise(trials, { all });
        print(`${wrap(printable(`This advice is for the variant ${trials.variant} of "${declared.title}".`))}\n`);
        return advise(trials, { all, onAnswer: (question, answer) => print(renderAnswer(question, answer)) });
      }).finally(() => runner.close());

      const writtenDuration = plan.settings[0]?.size.duration ?? 0;
      if (json) printJson(advice);
      else console.log(renderEvidence(advice, { all, hasSets: set.length > 0, writtenDuration }));
      if (html) writeHtml(html, subject, advice);
      if (!advice.meets) process.exitCode = advice.meets === null ? 2 : 1;
    });
}
