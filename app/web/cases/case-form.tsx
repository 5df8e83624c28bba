import type { FieldInfo } from '../../../shared/params/fields.ts';
import type { CaseDescription } from '../../tools/runs/case-description.ts';
import type { Query } from '../api.ts';
import { type Draft, Field, OtherError, useDraft } from '../controls/field.tsx';
import { RunProgress } from '../controls/run-progress.tsx';
import { type Place, visit } from '../use-place.ts';
import type { AsyncTask } from '../use-task.ts';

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
        <label key={name}>
          <input
            type="checkbox"
            aria-label={name}
            checked={chosen.includes(name)}
            disabled={chosen.join() === name}
            onChange={() => toggle(name)}
          />{' '}
          {name} <small>{variants[name]}</small>
        </label>
      ))}
    </fieldset>
  );
}

interface CaseFormProps {
  description: CaseDescription;
  place: Place;
  metric: string | undefined;
  run: AsyncTask<unknown>;
}

/** Made from the case's declaration alone. */
export function CaseForm({ description, place, metric = '', run }: CaseFormProps) {
  const { id, params, options, presets, variants, live_only } = description;
  const { query } = place;
  const draft = useDraft(query, run.error);
  const preset = presets[draft.values.preset ?? ''];
  const { variant: _variant, preset: _preset, clock, ...rest } = options;
  const fields: Record<string, FieldInfo> = { ...params, ...rest };

  const named = ['clock', ...(Object.keys(presets).length > 0 ? ['preset'] : []), ...Object.keys(fields)];

  /** Drops the link's parameters that the form has no field for. */
  function start(values: Query): void {
    const shown = Object.entries(values).filter(([name]) => name === 'variant' || named.includes(name));
    visit(`cases/${id}`, { ...Object.fromEntries(shown), metric, ...(live_only && { clock: 'live' }) });
  }

  /** A preset is a whole set of parameters, so it replaces those that were typed, and runs. */
  function choosePreset(name: string): void {
    const others = Object.entries(draft.values).filter(([field]) => !(field in params));
    start({ ...Object.fromEntries(others), preset: name });
  }

  /** Describes the results on the page, even if the fields have been edited since. */
  function status(): string | undefined {
    if (run.cancelled) return 'Cancelled.';
    if (draft.isChanged) return 'You have changed a parameter. Press Run to see the effect.';
    const changes = Object.keys(params)
      .filter((name) => query[name])
      .map((name) => `${name.replaceAll('_', ' ')} ${query[name]}`);
    if (!preset) return changes.length > 0 ? `This run has ${changes.join(', ')}.` : undefined;
    return changes.length > 0 || query.sweep
      ? `This run is the preset, but with ${changes.join(', ') || 'a sweep'}.`
      : preset.summary;
  }

  return (
    <form
      class="case-form"
      onSubmit={(event) => {
        event.preventDefault();
        start(draft.values);
      }}
    >
      <div class="toolbar">
        {Object.keys(presets).length > 0 && (
          <Field name="preset" draft={draft} choices={['', ...Object.keys(presets)]} onChoose={choosePreset} />
        )}
        <Field name="clock" draft={draft} choices={clock?.choices} fallback={clock?.default} />
        <button type="submit" class="primary">
          Run
        </button>
        <RunProgress run={run} />
        <span class="muted" role="status">
          {status()}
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
      <OtherError error={run.error} fields={named} place={place} />
    </form>
  );
}
