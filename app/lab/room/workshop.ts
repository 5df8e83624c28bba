import { failureSteps } from './steps/failures.ts';
import { herdSteps } from './steps/herds.ts';
import { practiceSteps } from './steps/practice.ts';
import type { WorkshopStep } from './steps/step.ts';

// The hour, for the Room page and for the presenter's notes: `npx vitest run workshop -u` writes docs/workshop.md.

/** A computation outlasts the spread of a room's reactions, so that its taps really overlap. */
export const HERD_ROUND = { countdownMs: 3000, costMs: 3000, pool: 20, openMs: 15_000 };

export const steps: WorkshopStep[] = [...herdSteps, ...failureSteps, ...practiceSteps];

export interface Slide {
  step: WorkshopStep;
  phase: 'show' | 'predict' | 'votes' | 'run' | 'reveal';
}

/** What the presenter moves through, one press at a time. */
export const slides: Slide[] = steps.flatMap((step) =>
  (step.prediction ? (['predict', 'votes', 'run', 'reveal'] as const) : (['show'] as const)).map((phase) => ({
    step,
    phase,
  })),
);

export const slideOf = ({ slide }: { slide: number }) => slides[slide] as Slide;
