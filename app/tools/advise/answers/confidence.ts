import { and, or } from '../../../../shared/stats/format.ts';
import type { Sensitivity, Variation } from '../advice.ts';
import { flips } from '../sensitivity.ts';
import { paragraph } from './figures.ts';

const NAMES = { cost: 'the cost of queries', traffic: 'the traffic', keys: 'the number of keys', skew: 'the skew' };

const FIRST_STEPS: Record<Variation['input'], string> = {
  cost: 'Measure the cost of your queries before you rely on this.',
  traffic: 'Check your peak traffic before you rely on this.',
  keys: 'Count your keys before you rely on this.',
  skew: 'Measure how popular your top keys are before you rely on this.',
  refusals: 'Find out whether your clients retry a 503 before you rely on this.',
  cores: 'Set origin.cores before you rely on this.',
  seed: 'The result depends on chance, so run it again with --seeds 5.',
};

/** The changes that flip a verdict, as "if … or …", and what to do. Only the smallest change of each input counts. */
export function flipsOf(meets: boolean, { sensitivity }: Sensitivity) {
  const sizeOf = ({ input, change }: Variation) => (input === 'seed' ? 0 : Number(/(\d+)%/.exec(change)?.[1] ?? 15));
  const flipping = sensitivity.filter((variation) => flips(meets, variation)).sort((a, b) => sizeOf(a) - sizeOf(b));
  const least = flipping.filter((variation) => variation === flipping.find(({ input }) => input === variation.input));
  const conditionsOf = (areKnown: boolean) =>
    or.format(
      least
        .filter((variation) => (variation.meets !== null) === areKnown)
        .map(({ input, change }) => (input === 'seed' ? 'with another random seed' : `if ${change}`)),
    );
  const unknown = conditionsOf(false) && `The runs cannot tell what happens ${conditionsOf(false)}.`;
  return least[0] && { conditions: conditionsOf(true), rest: paragraph(unknown, FIRST_STEPS[least[0].input]) };
}

/** The changes that did not flip a verdict, as sentences. */
export function heldAgainst({ sensitivity }: Sensitivity): string {
  const inputs = new Set(sensitivity.map(({ input }) => input));
  const scaled = Object.entries(NAMES).flatMap(([input, name]) =>
    inputs.has(input as Variation['input']) ? name : [],
  );
  const others = sensitivity.flatMap(({ input, change }) =>
    input in NAMES ? [] : input === 'seed' ? 'with another random seed' : `if ${change}`,
  );
  const untried = (['cost', 'traffic'] as const).flatMap((input) => (inputs.has(input) ? [] : NAMES[input]));
  return paragraph(
    scaled.length > 0 && `It stays the same even if any one of these inputs is off by 30%: ${or.format(scaled)}.`,
    others.length > 0 && `It ${scaled.length > 0 ? 'also ' : ''}stays the same ${and.format(others)}.`,
    untried.length > 0 && `The lab could not vary ${or.format(untried)}.`,
  );
}

export function confidenceAnswer(meets: boolean, sensitivity: Sensitivity): string {
  const flipped = flipsOf(meets, sensitivity);
  if (!flipped) return `The answer "${meets ? 'yes' : 'no'}" is not a close call. ${heldAgainst(sensitivity)}`;
  const verdict = meets ? 'The system survives, but not' : 'The system does not survive, but it would';
  return paragraph(
    'The answer is a close call.',
    flipped.conditions && `${verdict} ${flipped.conditions}.`,
    flipped.rest,
  );
}
