import { useLayoutEffect } from 'preact/hooks';
import type { Starter } from '../../http/scenario-routes.ts';
import { type SavedWork, useWork } from '../editor/use-work.ts';
import { read, write } from '../stored.ts';
import { FIRST_TEXT } from './form-fields.ts';

const STORED = 'scenario-links';
const MOST_LINKS = 10;

/** The scenario of an address, and what the editor held when another address took its place. The newest is first. */
type Visited = { linked: string; leftAs?: string }[];

/**
 * The editor's text, which is stored as it is typed. It follows the scenario in the page's address. A reload, or going
 * back to an address, brings back the edits that were made there.
 */
export function useScenarioText(starters: Starter[], linked: string | undefined): SavedWork {
  const work = useWork(
    'scenario',
    FIRST_TEXT,
    (text) => text === FIRST_TEXT || starters.some((each) => each.text === text),
  );

  useLayoutEffect(() => {
    const [last, ...earlier] = read<Visited>(STORED, []);
    if (linked === undefined || linked === last?.linked) return;
    // Edits that have just been run belong to the new address, and not to the old one.
    const isRun = linked === work.text;
    const left = last ? [{ linked: last.linked, leftAs: isRun ? undefined : work.text }] : [];
    const others = earlier.filter((visit) => visit.linked !== linked);
    write(STORED, [{ linked }, ...left, ...others].slice(0, MOST_LINKS));
    if (!isRun)
      work.replace(
        earlier.find((visit) => visit.linked === linked)?.leftAs ?? linked,
        "the scenario in the page's address",
      );
  }, [linked]);

  return work;
}
