import { render } from 'preact';
import type { Briefing } from '../../tools/briefing/briefing.ts';
import { Findings } from '../system/findings.tsx';
import { SystemDiagram } from '../system/system-diagram.tsx';
import '../styles/base.css';
import '../styles/cases.css';
import '../styles/system.css';

function ReportPage({ scenario, diagram, command, ...findings }: Briefing) {
  return (
    <main>
      <h1>{findings.description.question}</h1>
      <Findings {...findings}>{diagram && <SystemDiagram diagram={diagram} />}</Findings>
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

const briefing: Briefing = JSON.parse(document.getElementById('briefing')?.textContent as string);
document.title = `${briefing.description.title} · stampede-lab`;
render(<ReportPage {...briefing} />, document.body);
