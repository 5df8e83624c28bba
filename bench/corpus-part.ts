import { type Result, resultsOf } from '../test/corpus/score.ts';

// One process's share of the corpus: the seeds that it is given.

const results: Result[] = [];
for (const seed of process.argv.slice(2)) results.push(...(await resultsOf(Number(seed))));
console.log(JSON.stringify(results));
