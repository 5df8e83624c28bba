import { hash } from '../../../shared/library/collections/hash.ts';

/** For each choice that a trial made, which of its options it took. */
type Picks = ReadonlyMap<string, number>;

/**
 * The random choices that make one trial of a check differ from another. Each list of options starts with the simplest,
 * and each choice has a name, so that shrinking can simplify one while the others stay as they were.
 */
export class Choices {
  readonly made = new Map<string, number>();

  private constructor(
    readonly seed: number,
    private readonly indexFor: (name: string, position: number) => number,
  ) {}

  /** A check's first choice takes its options in turn, so that no seed leaves one untried. */
  static seeded(seed: number, attempt: number): Choices {
    const own = hash(`attempt ${attempt}`, seed);
    return new Choices(own, (name, position) => (position === 0 || attempt === 0 ? attempt : hash(name, own)));
  }

  pick<T>(name: string, options: readonly T[]): T {
    const index = this.made.get(name) ?? this.indexFor(name, this.made.size) % options.length;
    this.made.set(name, index);
    return options[index] as T;
  }

  /** Candidates for shrinking: these choices with some of them simplified, the biggest simplification first. */
  *simplifications(): Generator<Choices> {
    const reducible = [...this.made].filter(([, index]) => index > 0);
    const replay = (picks: Picks) => new Choices(this.seed, (name) => picks.get(name) ?? 0);
    for (let kept = 0; kept < reducible.length - 1; kept = kept * 2 + 1)
      yield replay(new Map(reducible.slice(0, kept)));
    for (const [name, index] of reducible) {
      for (let simpler = 0; simpler < index; simpler++) yield replay(new Map(reducible).set(name, simpler));
    }
  }

  /** What the module gets as Math.random. */
  random(): () => number {
    let draws = 0;
    return () => hash(`draw ${draws++}`, this.seed) / 2 ** 32;
  }
}
