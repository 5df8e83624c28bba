import { useEffect, useRef, useState } from 'preact/hooks';
import type { CheckedScenario } from '../../http/scenario-routes.ts';
import { ask } from '../api.ts';
import type { SavedWork } from '../editor/use-work.ts';
import type { Place } from '../use-place.ts';
import { useTask } from '../use-task.ts';

const TYPING_PAUSE_MS = 300;

export const checkScenario = (text: string, variant: string, signal: AbortSignal) =>
  ask<CheckedScenario>('scenarios', { do: 'check', variant }, signal, text);

const variantsIn = (checked?: CheckedScenario) => Object.keys(checked?.description.variants ?? {});

/** Whoever has just typed or pasted one more variant wants to know about that one. */
function addedVariant(before: CheckedScenario | undefined, now: CheckedScenario): string | undefined {
  const added = variantsIn(now).filter((name) => !variantsIn(before).includes(name));
  return before && added.length === 1 ? added[0] : undefined;
}

/** Has the server check the text as it is typed, and keeps track of which of its variants is chosen. */
export function useChecked({ text, wasTyped }: SavedWork, place: Place) {
  const [chosen, choose] = useState(place.query.variant ?? '');
  useEffect(() => choose(place.query.variant ?? ''), [place]);
  // The last good result stays while the next is on its way, so that the page does not jump at each key.
  const last = useRef<CheckedScenario | undefined>(undefined);

  const { result, error } = useTask(`${chosen}\n${text}`, async (signal) => {
    await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
    const byDefault = await checkScenario(text, '', signal);
    const variant = (wasTyped && addedVariant(last.current, byDefault)) || chosen;
    const isOther = variantsIn(byDefault).includes(variant) && variant !== byDefault.diagram.variant;
    return isOther ? checkScenario(text, variant, signal) : byDefault;
  });
  last.current = result ?? last.current;
  useEffect(() => result && choose(result.diagram.variant), [result]);

  const variants = variantsIn(last.current);
  const hasChoice = variants.length > 1 && variants.includes(chosen);
  return { diagram: last.current?.diagram, error, variants, chosen: hasChoice ? chosen : '', choose };
}
