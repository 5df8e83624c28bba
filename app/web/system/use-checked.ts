import { useEffect, useRef, useState } from 'preact/hooks';
import type { Checked } from '../../http/scenario-routes.ts';
import { ask } from '../api.ts';
import { useTask } from '../use-task.ts';

const TYPING_PAUSE_MS = 300;

export const check = (text: string, variant: string, signal: AbortSignal) =>
  ask<Checked>('scenarios', { do: 'check', variant }, signal, text);

const variantsIn = (checked?: Checked) => Object.keys(checked?.description.variants ?? {});

/** Has the server check the text as it is typed, and keeps track of which of its variants is chosen. */
export function useChecked(text: string, linkedVariant: string) {
  const [wanted, choose] = useState(linkedVariant);
  useEffect(() => choose(linkedVariant), [linkedVariant]);
  // The last good result stays while the next is on its way, so that the page does not jump at each key.
  const last = useRef<Checked | undefined>(undefined);

  const { result, error } = useTask(`${wanted}\n${text}`, async (signal) => {
    await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
    const usual = await check(text, '', signal);
    const names = variantsIn(usual);
    // Whoever has just pasted one more variant wants to know about that one.
    const [added, ...others] = last.current ? names.filter((name) => !variantsIn(last.current).includes(name)) : [];
    const chosen = added !== undefined && others.length === 0 && names.length > 1 ? added : wanted;
    if (!names.includes(chosen) || chosen === usual.diagram.variant) return usual;
    return check(text, chosen, signal);
  });
  last.current = result ?? last.current;
  useEffect(() => result && choose(result.diagram.variant), [result]);

  const variants = variantsIn(last.current);
  return { diagram: last.current?.diagram, error, variants, variant: variants.includes(wanted) ? wanted : '', choose };
}
