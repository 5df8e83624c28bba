import type { Command } from 'commander';
import { cases } from '../../cases/index.ts';
import { describeCase } from '../tools/runs/case-description.ts';
import { asTyped, colour, printJson, wrap } from './terminal.ts';

export function declareList(command: Command): void {
  command
    .description('List the cases, with their variants and presets.')
    .option('--json', 'Print JSON, with every parameter and metric.')
    .action(({ json }: { json?: boolean }) => {
      const described = cases.map(describeCase);
      if (json) return printJson({ cases: described });
      for (const { id, question, variants, presets, live_only } of described) {
        console.log(colour.bold(id) + (live_only ? ' (live only)' : ''));
        console.log(wrap(question, 2));
        for (const [kind, names] of Object.entries({ variants, presets })) {
          if (Object.keys(names).length > 0)
            console.log(colour.dim(wrap(`${kind}: ${Object.keys(names).join(', ')}`, 2)));
        }
      }
      console.log(`\nNext: ${asTyped(`stampede run ${described[0]?.id}`)}`);
    });
}
