import { isDeepStrictEqual } from 'node:util';
import { combined } from '../../../shared/model/scenario/patch.ts';
import { BEST_FEW } from './advice-text.ts';
import type { Defence, Offer } from './defences/defence.ts';
import { offersFor } from './defences/index.ts';
import { comparePenalties, isClearlyBetter, penaltiesOf, shortfallOf } from './merit.ts';
import { isBig, screeningFor } from './shortcuts.ts';
import type { Trial, TrialOptions, Trials } from './trials.ts';

/** How often a setting is halved or doubled, at most. */
const MOST_STEPS = 3;

/** An offer, with its main setting at a multiple of the first guess. */
interface Choice {
  offer: Offer;
  factor: number;
}

export interface Tried extends Trial {
  choices: Choice[];
  defences: Defence[];
}

export const isCapacity = ({ choices }: Tried) => choices.some(({ offer }) => offer.isCapacity);

/** Searches for the smallest change that makes a baseline meet its bounds: one defence, or else two. */
export class DefenceSearch {
  readonly #screening: TrialOptions;
  readonly #trials = new Map<string, Promise<Trial | undefined>>();

  constructor(
    private readonly trials: Trials,
    private readonly baseline: Trial,
  ) {
    this.#screening = screeningFor(baseline);
  }

  /** The best comes first. With `all`, or in a small scenario, every single defence has a whole run. */
  async run({ all }: { all: boolean }): Promise<Tried[]> {
    const offers = offersFor(this.baseline.scenario);
    const guesses = await Promise.all(offers.map((offer) => this.#screen([{ offer, factor: 1 }])));
    const singles = this.#bestFirst(await Promise.all(guesses.flatMap((guess) => (guess ? this.#tune(guess) : []))));
    const mayBeEnough = singles.filter((single) => single.meets !== false && !isCapacity(single)).slice(0, BEST_FEW);
    const isOneEnough = (await Promise.all(mayBeEnough.map((single) => this.#whole(single)))).some(
      ({ meets }) => meets,
    );
    const screened = this.#bestFirst([...singles, ...(isOneEnough ? [] : await this.#pairsOf(singles))]);

    const standing = screened.filter(({ result }) => result.stopped_at_ms === undefined);
    const isShortlisted = (tried: Tried) =>
      all || !isBig(this.baseline) || mayBeEnough.includes(tried) || standing.slice(0, BEST_FEW).includes(tried);
    const finished = await Promise.all(screened.map((tried) => (isShortlisted(tried) ? this.#whole(tried) : tried)));
    const order = offers.map(({ name }) => name);
    return finished.sort((a, b) => comparePenalties(this.#sortKeyOf(a, order), this.#sortKeyOf(b, order)));
  }

  /** Pairs the best single defences with each of the others. A pair is kept only if it is clearly better than either alone. */
  async #pairsOf(singles: Tried[]): Promise<Tried[]> {
    const defences = singles.filter((single) => !isCapacity(single));
    const leaders = defences
      .filter(({ result }) => result.stopped_at_ms === undefined)
      .slice(0, isBig(this.baseline) ? 1 : 2);
    const pairs = leaders.flatMap((leader, rank) =>
      defences.slice(rank + 1).flatMap((other) => (fitTogether(leader, other) ? this.#pairOf(leader, other) : [])),
    );
    const [best, ...others] = this.#bestFirst((await Promise.all(pairs)).flat());
    return best ? [await this.#tune(best), ...others.slice(0, BEST_FEW - 1)] : [];
  }

  async #pairOf(a: Tried, b: Tried): Promise<Tried[]> {
    const pair = await this.#screen([...a.choices, ...b.choices]);
    return pair && [a, b].every((alone) => this.#isBetter(pair, alone)) ? [pair] : [];
  }

  /** Halves each setting for as long as that helps, or else doubles it, and then tries halfway to the next value. */
  async #tune(start: Tried): Promise<Tried> {
    let best = start;
    for (const [index, { setting }] of start.defences.entries()) {
      if (setting === undefined) continue;
      const move = async (by: number) => {
        const choices = best.choices.map((choice, at) =>
          at === index ? { ...choice, factor: by * choice.factor } : choice,
        );
        const moved = await this.#screen(choices);
        if (!moved || !this.#isBetter(moved, best)) return false;
        best = moved;
        return true;
      };
      const isHopeless = () => best.result.stopped_at_ms !== undefined;
      const by = (await move(1 / 2)) ? 1 / 2 : !isHopeless() && (await move(2)) && 2;
      for (let steps = 1; by && steps < MOST_STEPS && (await move(by)); ) steps++;
      if (!isHopeless() && !isBig(this.baseline) && !(await move(Math.SQRT1_2))) await move(Math.SQRT2);
    }
    return best;
  }

  #screen(choices: Choice[]): Promise<Tried | undefined> {
    return this.#try(choices, this.#screening);
  }

  async #whole(tried: Tried): Promise<Tried> {
    return tried.isWhole ? tried : ((await this.#try(tried.choices, {})) ?? tried);
  }

  /** Two factors often round to the same setting, which is then run once. */
  async #try(choices: Choice[], options: TrialOptions): Promise<Tried | undefined> {
    const defences = choices.map(({ offer, factor }) => offer.at(factor));
    const changes = defences.reduce((all, defence) => combined(all, defence.changes), this.baseline.changes);
    const id = JSON.stringify([changes, options]);
    if (!this.#trials.has(id)) this.#trials.set(id, this.trials.run(changes, options));
    const trial = await this.#trials.get(id);
    return trial && { ...trial, choices, defences };
  }

  #isBetter(tried: Tried, other: Tried): boolean {
    return isClearlyBetter(tried, other, this.trials.bounds);
  }

  #bestFirst(screened: Tried[]): Tried[] {
    const rankOf = (tried: Tried) => [shortfallOf(tried, this.trials.bounds), ...penaltiesOf(tried)];
    return screened.toSorted((a, b) => comparePenalties(rankOf(a), rankOf(b)));
  }

  /** The sort key. Of the defences that are enough, the smallest change is best. Of the others, the closest is. */
  #sortKeyOf(tried: Tried, order: string[]): number[] {
    const { meets, isWhole, choices } = tried;
    const place = order.indexOf(choices[0]?.offer.name ?? '');
    if (meets) return [0, Number(isCapacity(tried)), choices.length, ...penaltiesOf(tried), place];
    return [isWhole ? 1 : 2, shortfallOf(tried, this.trials.bounds), choices.length, ...penaltiesOf(tried), place];
  }
}

/** Two that give one key different values are alternatives. */
const fitTogether = (a: Tried, b: Tried) =>
  isDeepStrictEqual(combined(a.changes, b.changes), combined(b.changes, a.changes));
