import { render } from 'preact';
import { useEffect } from 'preact/hooks';
import type { CaseDescription } from '../tools/runs/case-description.ts';
import { get } from './api.ts';
import { BurstView } from './burst/burst-view.tsx';
import { CaseList } from './cases/case-list.tsx';
import { CaseView } from './cases/case-view.tsx';
import { linkTo, type Place, usePlace } from './use-place.ts';
import { useTask } from './use-task.ts';
import './styles/base.css';
import './styles/burst.css';
import './styles/cases.css';

function Cases({ place }: { place: Place }) {
  const { result, error } = useTask('once', (signal) => get<{ cases: CaseDescription[] }>('cases', {}, signal));
  if (!result) return error ? <p class="error">{error.error}</p> : null;
  const chosen = result.cases.find(({ id }) => place.path === `cases/${id}`);
  return chosen ? <CaseView key={chosen.id} description={chosen} place={place} /> : <CaseList cases={result.cases} />;
}

function App() {
  const place = usePlace();
  const inCases = place.path.startsWith('cases');
  useEffect(() => {
    document.title = `${place.path.split('/').at(-1) || 'burst'} · stampede-lab`;
    scrollTo(0, 0);
  }, [place.path]);

  return (
    <>
      <header>
        <strong>stampede-lab</strong>
        <nav>
          <a href={linkTo('burst')} aria-current={inCases ? undefined : 'page'}>
            Burst
          </a>
          <a href={linkTo('cases')} aria-current={inCases ? 'page' : undefined}>
            Cases
          </a>
        </nav>
      </header>
      <main>{inCases ? <Cases place={place} /> : <BurstView place={place} />}</main>
    </>
  );
}

render(<App />, document.body);
