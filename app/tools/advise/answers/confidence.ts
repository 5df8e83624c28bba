import { and, or } from '../../../../shared/stats/format.ts';
import type { Sureness, Variation } from '../advice.ts';
import { flips } from '../sensitivity.ts';
import { paragraph } from './figures.ts';

const NAMES = { cost: 'the cost of queries', traffic: 'the traffic', keys: 'the number of keys', skew: 'the skew' };

const FIRST_STEPS: Record<Variation['input'], string> = {
  cost: 'Measure the cost of your queries first.',
  traffic: 'Check your peak traffic first.',
  keys: 'Count your keys first.',
  skew: 'Measure how popular your top keys are first.',
  refusals: 'Find out first what your clients do with a 503.',
  cores: 'Set origin.cores first.',
  seed: 'Chance decides, so run it with --seeds 5.',
};

/** The changes that flip a verdict, as "if … or …", and what to do. For each input the smallest counts, and comes first. */
export function flipsOf(meets: boolean, { sensitivity }: Sureness) {
  const sizeOf = ({ input, change }: Variation) => (input === 'seed' ? 0 : Number(/(\d+)%/.exec(change)?.[1] ?? 15));
  const flipping = sensitivity.filter((variation) => flips(meets, variation)).sort((a, b) => sizeOf(a) - sizeOf(b));
  const least = flipping.filter((variation) => variation === flipping.find(({ input }) => input === variation.input));
  const conditionsOf = (areKnown: boolean) =>
    or.format(
      least
        .filter((variation) => (variation.meets !== null) === areKnown)
        .map(({ input, change }) => (input === 'seed' ? 'at another seed' : `if ${change}`)),
    );
  const unknown = conditionsOf(false) && `The runs cannot tell what happens ${conditionsOf(false)}.`;
  return least[0] && { conditions: conditionsOf(true), rest: paragraph(unknown, FIRST_STEPS[least[0].input]) };
}

/** What a verdict held up against, as sentences that start with "It". */
export function heldAgainst({ sensitivity }: Sureness): string {
  const inputs = new Set(sensitivity.map(({ input }) => input));
  const scaled = Object.entries(NAMES).flatMap(([input, name]) =>
    inputs.has(input as Variation['input']) ? name : [],
  );
  const others = sensitivity.flatMap(({ input, change }) =>
    input in NAMES ? [] : input === 'seed' ? 'at another seed' : `if ${change}`,
  );
  const untried = (['cost', 'traffic'] as const).flatMap((input) => (inputs.has(input) ? [] : NAMES[input]));
  return paragraph(
    scaled.length > 0 && `It holds if any one of these is wrong by 30%: ${or.format(scaled)}.`,
    others.length > 0 && `It ${scaled.length > 0 ? 'also ' : ''}holds ${and.format(others)}.`,
    untried.length > 0 && `The lab could not vary ${or.format(untried)}.`,
  );
}

export function confidenceAnswer(meets: boolean, sureness: Sureness): string {
  const flipped = flipsOf(meets, sureness);
  if (!flipped) return `The answer is solid. ${heldAgainst(sureness)}`;
  const verdict = meets ? 'It survives, but not' : 'It does not survive, but it would';
  return paragraph('The answer is fragile.', flipped.conditions && `${verdict} ${flipped.conditions}.`, flipped.rest);
}
