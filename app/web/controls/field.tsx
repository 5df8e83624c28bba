import { useEffect, useId, useRef, useState } from 'preact/hooks';
import type { ErrorReply } from '../../http/errors.ts';
import type { Query } from '../api.ts';
import { type Place, visit } from '../use-place.ts';
import { ErrorNote } from './error-note.tsx';

export interface Draft {
  values: Query;
  set(name: string, value: string): void;
  error: ErrorReply | undefined;
  /** Whether anything has been typed that the address does not have. */
  isChanged: boolean;
}

/** What has been typed and not yet sent. It starts again from the address whenever that changes. */
export function useDraft(query: Query, error: ErrorReply | undefined): Draft {
  const [edits, setEdits] = useState({ of: query, values: query });
  const values = edits.of === query ? edits.values : query;
  const isChanged = Object.entries(values).some(([name, value]) => value !== (query[name] ?? ''));
  return {
    values,
    error,
    isChanged,
    set: (name, value) => setEdits({ of: query, values: { ...values, [name]: value } }),
  };
}

interface FieldProps {
  name: string;
  draft: Draft;
  label?: string;
  /** What applies while the field is empty. */
  fallback?: string;
  hint?: string;
  choices?: readonly string[];
  /** In place of keeping the value in the draft. */
  onChoose?(value: string): void;
}

/** Replaces the parameter's name in an error with the field's label, except inside quotes, which hold the user's text. */
export function inLabels(message: string, name: string, label: string): string {
  const relabel = (word: string) => (word.startsWith('"') ? word : word === name ? label : word.replaceAll('_', ' '));
  return message.replace(/^\w+|"(\\.|[^"])*"|\b[a-z]+(_[a-z]+)+\b/g, relabel);
}

/** One parameter. The server judges it, and its error appears here. */
export function Field({
  name,
  draft,
  label = name.replaceAll('_', ' '),
  fallback = '',
  hint,
  choices,
  onChoose,
}: FieldProps) {
  const id = useId();
  const problem = draft.error?.parameter === name ? inLabels(draft.error.error, name, label) : undefined;
  const wrapper = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!problem) return;
    wrapper.current?.closest('details')?.setAttribute('open', '');
    document.getElementById(id)?.focus();
  }, [problem, id]);

  const value = draft.values[name] ?? '';
  const common = {
    id,
    name,
    'aria-invalid': problem !== undefined,
    'aria-describedby': problem || hint ? `${id}-note` : undefined,
    onInput({ currentTarget }: Event) {
      const typed = (currentTarget as HTMLInputElement).value;
      if (onChoose) onChoose(typed);
      else draft.set(name, typed);
    },
  };
  return (
    <div class="field" ref={wrapper}>
      <label for={id}>{label}</label>
      {choices ? (
        <select {...common} value={value || fallback}>
          {choices.map((choice) => (
            <option key={choice} value={choice}>
              {choice || 'none'}
            </option>
          ))}
        </select>
      ) : (
        <input
          {...common}
          value={value}
          placeholder={fallback}
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
        />
      )}
      {(problem || hint) && (
        <small id={`${id}-note`} class={problem && 'error'} role={problem ? 'alert' : undefined}>
          {problem ?? hint}
        </small>
      )}
    </div>
  );
}

interface OtherErrorProps {
  error: ErrorReply | undefined;
  fields: string[];
  place: Place;
}

/** An error that belongs to none of the form's fields. If a link's parameter caused it, only a button can remove it. */
export function OtherError({ error, fields, place }: OtherErrorProps) {
  const name = error?.parameter ?? '';
  if (!error || fields.includes(name)) return null;
  const { [name]: faulty, ...others } = place.query;
  return (
    <>
      <ErrorNote error={error} />
      {faulty !== undefined && (
        <button type="button" onClick={() => visit(place.path, others)}>
          Remove it from the link
        </button>
      )}
    </>
  );
}
