import type { CaseDescription } from '../../tools/runs/case-description.ts';
import { linkTo } from '../use-place.ts';

export function CaseList({ cases }: { cases: CaseDescription[] }) {
  return (
    <>
      <h1>Each case runs one failure, with and without its defences</h1>
      <ul class="case-list">
        {cases.map(({ id, title, question, live_only }) => (
          <li key={id}>
            <a class="panel" href={linkTo(`cases/${id}`)}>
              <code>
                {id}
                {live_only && ' · live'}
              </code>
              <strong>{title}</strong>
              <span>{question}</span>
            </a>
          </li>
        ))}
      </ul>
    </>
  );
}
