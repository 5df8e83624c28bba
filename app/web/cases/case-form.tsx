import type { FieldInfo } from '../../../shared/params/fields.ts';
import type { CaseDescription } from '../../tools/runs/case-description.ts';
import type { Query } from '../api.ts';
import { type Draft, Field, OtherError, useDraft } from '../controls/field.tsx';
import { RunProgress } from '../controls/run-progress.tsx';
import { visit } from '../use-place.ts';
import type { Task } from '../use-task.ts';

function VariantPicker({ variants, draft }: { variants: Record<string, string>; draft: Draft }) {
  const all = Object.keys(variants);
  const chosen = draft.values.variant ? draft.values.variant.split(',') : all;
  const toggle = (name: string) => {
    const next = all.filter((other) => chosen.includes(other) !== (other === name));
    draft.set('variant', next.length === all.length ? '' : next.join());
  };
  return (
    <fieldset>
      <legend>variants</legend>
      {all.map((name) => (
        <label key={name} title={variants[name]}>
          <input
            type="checkbox"
            checked={chosen.includes(name)}
            disabled={chosen.join() === name}
            onChange={() => toggle(name)}
          />{' '}
          {name}
        </label>
      ))}
    </fieldset>
  );
}

/** Made from the case's declaration alone. */
export function CaseForm({
  description,
  query,
  run,
}: {
  description: CaseDescription;
  query: Query;
  run: Task<unknown>;
}) {
  const { id, params, options, presets, variants, live_only } = description;
  const draft = useDraft(query, run.error);
  const preset = presets[draft.values.preset ?? ''];
  const { variant: _variant, preset: _preset, clock, ...rest } = options;
  const fields: Record<string, FieldInfo> = { ...params, ...rest };

  return (
    <form
      class="case-form"
      onSubmit={(event) => {
        event.preventDefault();
        visit(`cases/${id}`, { ...draft.values, ...(live_only && { clock: 'live' }) });
      }}
    >
      <div class="toolbar">
        {Object.keys(presets).length > 0 && (
          <Field name="preset" draft={draft} choices={['', ...Object.keys(presets)]} />
        )}
        <Field name="clock" draft={draft} choices={clock?.choices} fallback={clock?.default} />
        <button type="submit" class="primary">
          Run
        </button>
        <RunProgress run={run} />
        <span class="muted" role="status">
          {run.cancelled ? 'Cancelled.' : preset?.summary}
        </span>
      </div>
      <details>
        <summary>Parameters, variants and sweep</summary>
        <VariantPicker variants={variants} draft={draft} />
        <div class="fields">
          {Object.entries(fields).map(([name, info]) => (
            <Field
              key={name}
              name={name}
              draft={draft}
              hint={info.description}
              fallback={preset?.params[name] ?? info.default}
              choices={info.kind === 'switch' ? ['false', 'true'] : info.choices}
            />
          ))}
        </div>
      </details>
      <OtherError error={run.error} fields={['clock', ...Object.keys(fields)]} />
    </form>
  );
}
