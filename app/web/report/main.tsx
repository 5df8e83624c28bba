import { render } from 'preact';
import type { Briefing, PageContent } from '../../tools/briefing/briefing.ts';
import { Findings } from '../system/findings.tsx';
import { PostmortemPage } from './postmortem-page.tsx';
import '../styles/base.css';
import '../styles/cases.css';
import '../styles/postmortem.css';
import '../styles/system.css';
import '../styles/print.css';

function ReportPage(briefing: Briefing) {
  const { description, scenario, command } = briefing;
  return (
    <main>
      <h1>{description.question}</h1>
      <Findings briefing={briefing} />
      <section class="reproduce">
        <h2>Reproduce it with stampede-lab</h2>
        <pre>{command}</pre>
        {scenario && (
          <>
            <h2>The scenario</h2>
            <pre>{scenario}</pre>
          </>
        )}
      </section>
    </main>
  );
}

const content: PageContent = JSON.parse(document.getElementById('briefing')?.textContent as string);
document.title = `${'postmortem' in content ? 'What happened' : content.description.title} · stampede-lab`;
render(
  'postmortem' in content ? <PostmortemPage {...content.postmortem} /> : <ReportPage {...content} />,
  document.body,
);
