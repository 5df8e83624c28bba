import { render } from 'preact';
import { useEffect } from 'preact/hooks';
import type { CaseDescription } from '../tools/runs/case-description.ts';
import { ask } from './api.ts';
import { BurstView } from './burst/burst-view.tsx';
import { CaseList } from './cases/case-list.tsx';
import { CaseView } from './cases/case-view.tsx';
import { ErrorNote } from './controls/error-note.tsx';
import { Exercise } from './exercise/exercise-page.ts';
import { lazyPage } from './lazy-page.tsx';
import { ServerWatch } from './server-watch.tsx';
import { linkTo, type Place, usePlace } from './use-place.ts';
import { useTask } from './use-task.ts';
import './styles/base.css';
import './styles/burst.css';
import './styles/cases.css';
import './styles/editor.css';
import './styles/exercise.css';
import './styles/room.css';
import './styles/slides.css';
import './styles/system.css';
import './styles/print.css';

function Cases({ place }: { place: Place }) {
  const { result, error } = useTask('once', (signal) => ask<{ cases: CaseDescription[] }>('cases', {}, signal));
  if (!result) return error ? <ErrorNote error={error} /> : null;
  const chosen = result.cases.find(({ id }) => place.path === `cases/${id}`);
  return chosen ? <CaseView key={chosen.id} description={chosen} place={place} /> : <CaseList cases={result.cases} />;
}

const PAGES = [
  { path: 'burst', title: 'Burst', View: BurstView },
  { path: 'cases', title: 'Cases', View: Cases },
  {
    path: 'exercise',
    title: 'Exercise',
    View: Exercise,
  },
  {
    path: 'system',
    title: 'Your system',
    View: lazyPage(async () => (await import('./system/system-view.tsx')).SystemView),
  },
  { path: 'room', title: 'Room', View: lazyPage(async () => (await import('./room/room-view.tsx')).RoomView) },
] as const;

function App() {
  const place = usePlace();
  const page = PAGES.find(({ path }) => place.path.startsWith(path)) ?? PAGES[0];
  useEffect(() => {
    document.title = `${place.path.split('/').at(-1) || 'burst'} · stampede-lab`;
    scrollTo(0, 0);
  }, [place.path]);

  return (
    <>
      <header>
        <strong>stampede-lab</strong>
        <nav>
          {PAGES.map(({ path, title }) => (
            <a key={path} href={linkTo(path)} aria-current={path === page.path ? 'page' : undefined}>
              {title}
            </a>
          ))}
        </nav>
      </header>
      <main>
        <ServerWatch />
        <page.View place={place} />
      </main>
    </>
  );
}

render(<App />, document.body);
