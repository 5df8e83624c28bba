import { useLayoutEffect, useState } from 'preact/hooks';
import type { Starter } from '../../http/scenario-routes.ts';
import { useWork } from '../editor/use-work.ts';
import { read, useStored, write } from '../stored.ts';
import { FIRST_VALUES, type FormValues, scenarioFrom } from './first-scenario.ts';

export const FIRST_TEXT = scenarioFrom(FIRST_VALUES) as string;

/** The text of the last address, which the editor's text has grown from. */
const LINKED = 'scenario-linked';
/** What the form last wrote. It stays while a field is half typed. */
const FROM_FORM = 'scenario-from-form';

/** The editor's text and the form. Both are stored as they are typed, and only a new link or a choice replaces them. */
export function useScenarioText(starters: Starter[], linked: string | undefined) {
  const isFromForm = (text: string) => text === read(FROM_FORM, FIRST_TEXT);
  const work = useWork(
    'scenario',
    FIRST_TEXT,
    (text) => isFromForm(text) || starters.some((each) => each.text === text),
  );
  const [stored, setValues] = useStored('scenario-form', FIRST_VALUES);

  const isNewLink = linked !== undefined && linked !== read(LINKED, undefined);
  const [beganWithForm] = useState(isFromForm(isNewLink ? linked : work.text));

  useLayoutEffect(() => {
    if (!isNewLink) return;
    write(LINKED, linked);
    work.replace(linked, "the link's scenario");
  }, [linked]);

  return {
    work,
    beganWithForm,
    values: { ...FIRST_VALUES, ...stored },
    isFromForm: isFromForm(work.text),
    onFormChange(values: FormValues): void {
      setValues(values);
      const text = scenarioFrom(values);
      if (text === undefined) return;
      work.replace(text, "the form's scenario");
      write(FROM_FORM, text);
    },
  };
}
