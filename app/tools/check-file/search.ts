import type { Check } from './checks/check.ts';
import { Choices } from './choices.ts';
import type { ModuleUnderTest } from './module-under-test.ts';
import { type Failure, play, playAndConfirm } from './play.ts';

// Both limits count timers and not seconds, so that a slow machine gives the same result.
const STEPS_TO_SEARCH = 60_000;
const STEPS_TO_SHRINK = 10_000;
/** However much work they take: enough for every option of a check's first choice. */
const FEWEST_TRIES = 10;

/** Tries seeded interleavings until one fails, and then shrinks that one to the simplest that still fails. */
export async function search(subject: ModuleUnderTest, check: Check, seed: number) {
  const lastStep = subject.time.steps + STEPS_TO_SEARCH;
  let tries = 0;
  while (tries < check.tries && (tries < FEWEST_TRIES || subject.time.steps < lastStep)) {
    const choices = Choices.seeded(seed, tries++);
    const failure = await playAndConfirm(subject, choices, check.play, check.importsAfresh);
    if (!failure) continue;
    const simplest = await shrink(subject, check, choices, failure);
    return { tries, failure: (await playAndConfirm(subject, simplest, check.play, check.importsAfresh)) ?? failure };
  }
  return { tries };
}

async function shrink(subject: ModuleUnderTest, check: Check, choices: Choices, failure: Failure): Promise<Choices> {
  const lastStep = subject.time.steps + STEPS_TO_SHRINK;
  let smallest = { choices, length: failure.steps.length };
  let candidates = choices.simplifications();
  for (let next = candidates.next(); !next.done && subject.time.steps < lastStep; next = candidates.next()) {
    const found = await play(subject, next.value, check.play, check.importsAfresh);
    if (!found) continue;
    if (found.steps.length <= smallest.length) smallest = { choices: next.value, length: found.steps.length };
    candidates = next.value.simplifications();
  }
  return smallest.choices;
}
