import { useId } from 'preact/hooks';
import { type FormValues, problemWith, questionsFor, STACKS, troublesFor } from './first-scenario.ts';

interface SystemFormProps {
  values: FormValues;
  onChange(values: FormValues): void;
}

export function SystemForm({ values, onChange }: SystemFormProps) {
  const id = useId();
  function set(name: keyof FormValues, value: string): void {
    const next = { ...values, [name]: value };
    const possible = troublesFor(next).map(([trouble]) => trouble);
    onChange(possible.includes(next.trouble) ? next : { ...next, trouble: possible[0] as string });
  }
  const choice = (name: keyof FormValues, label: string, options: [string, string][]) => (
    <div class="field">
      <label for={`${id}-${name}`}>{label}</label>
      <select id={`${id}-${name}`} value={values[name]} onInput={(event) => set(name, event.currentTarget.value)}>
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );

  return (
    <div class="system-form">
      <div class="toolbar">
        {choice('stack', 'What stands in front of your database?', Object.entries(STACKS))}
        {choice('trouble', 'What goes wrong?', troublesFor(values))}
      </div>
      <div class="fields">
        {questionsFor(values).map(([name, question]) => {
          const problem = problemWith(values[name], question);
          return (
            <div key={name} class="field">
              <label for={`${id}-${name}`}>{question.label}</label>
              <input
                id={`${id}-${name}`}
                value={values[name]}
                inputMode="decimal"
                autocomplete="off"
                aria-invalid={problem !== undefined}
                aria-describedby={`${id}-${name}-note`}
                onInput={(event) => set(name, event.currentTarget.value)}
              />
              <small id={`${id}-${name}-note`} class={problem && 'error'}>
                {problem ?? question.hint}
              </small>
            </div>
          );
        })}
      </div>
    </div>
  );
}
