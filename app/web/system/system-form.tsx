import { useId, useMemo, useRef, useState } from 'preact/hooks';
import { valueAt } from '../../../shared/model/scenario/scenario-error.ts';
import { withEdits } from '../../../shared/model/scenario/write-scenario.ts';
import type { SavedWork } from '../editor/use-work.ts';
import { type Choice, editFor, FIRST_TEXT, type Form, formOf, type NumberField, shownIn } from './form-fields.ts';

function ChoiceInput({ choice, work }: { choice: Choice; work: SavedWork }) {
  const id = useId();
  const choose = (value: string) =>
    work.replace(withEdits(work.text, choice.editsFor(value)), 'your choice in the form');
  return (
    <div class="field">
      <label for={id}>{choice.label}</label>
      <select id={id} value={choice.value} onInput={(event) => choose(event.currentTarget.value)}>
        {choice.value === '' && <option value="">What the scenario says</option>}
        {choice.options.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    </div>
  );
}

function NumberInput({
  field,
  form,
  work,
  variant,
}: {
  field: NumberField;
  form: Form;
  work: SavedWork;
  variant: string;
}) {
  const id = useId();
  const shown = shownIn(form, field);
  // What is being typed, such as "1," or "2.50", stands until the text changes by some other way.
  const [draft, setDraft] = useState<{ typed: string; shown: string; problem?: string }>();
  const { typed = shown, problem } = draft?.shown === shown ? draft : {};
  const isOverruled = valueAt(form.content, ['variants', variant, ...field.path]) !== undefined;

  function type(next: string): void {
    const edit = editFor(field, next);
    if (typeof edit === 'string') {
      setDraft({ typed: next, shown, problem: edit });
      return;
    }
    const text = withEdits(work.text, [edit]);
    setDraft({ typed: next, shown: shownIn(formOf(text) as Form, field) });
    const hasLostComments = work.text.includes('#') && !text.includes('#');
    if (hasLostComments) work.replace(text, 'the same without its comments');
    else work.edit(text);
  }

  const warning =
    problem ??
    (isOverruled ? `The variant ${variant} has its own value, which you change in the scenario.` : undefined);
  return (
    <div class="field">
      <label for={id}>{field.label}</label>
      <input
        id={id}
        value={typed}
        inputMode="decimal"
        autocomplete="off"
        aria-invalid={problem !== undefined}
        aria-describedby={`${id}-note`}
        onInput={(event) => type(event.currentTarget.value)}
      />
      <small id={`${id}-note`} class={warning && 'error'}>
        {warning ?? field.hint}
      </small>
    </div>
  );
}

export function SystemForm({ work, variant }: { work: SavedWork; variant: string }) {
  const current = useMemo(() => formOf(work.text), [work.text]);
  // The fields stay while a line is half typed, so that the page does not jump.
  const last = useRef(current);
  last.current = current ?? last.current;
  const form = last.current;
  return (
    <div class="system-form">
      {form && (
        <fieldset disabled={!current}>
          <div class="toolbar">
            {form.choices.map((choice) => (
              <ChoiceInput key={choice.label} choice={choice} work={work} />
            ))}
          </div>
          <div class="fields">
            {form.numbers.map((field) => (
              <NumberInput key={field.label} field={field} form={form} work={work} variant={variant} />
            ))}
          </div>
        </fieldset>
      )}
      {!current && (
        <p>
          The form can show only a valid scenario with one kind of traffic and at most one cache.{' '}
          <button type="button" onClick={() => work.replace(FIRST_TEXT, "the form's first scenario")}>
            Start again from the form
          </button>
        </p>
      )}
    </div>
  );
}
