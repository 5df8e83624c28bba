import { formatMetric } from '../../../shared/engine/metrics.ts';
import { formatNumber, plural } from '../../../shared/stats/format.ts';
import { headingOf } from '../../tools/diagnose/incident/labels.ts';
import type { Postmortem } from '../../tools/diagnose/incident/postmortem.ts';
import { clockTime, dateAndTime } from '../../tools/diagnose/incident/times.ts';
import type { Finding } from '../../tools/findings/assessment.ts';
import { Table } from '../controls/table.tsx';
import { LogCharts } from './log-charts.tsx';

function FindingPanel({ summary, evidence, to_be_sure, fix }: Finding) {
  return (
    <div class="panel">
      <h3>{summary}</h3>
      <p>{evidence}</p>
      {to_be_sure && (
        <p>
          <b>To confirm:</b> {to_be_sure}
        </p>
      )}
      <p>
        <b>Fix:</b> {fix}
      </p>
    </div>
  );
}

function EpisodePanel({ timeline, ...account }: Postmortem['episodes'][number]) {
  const rows = account.pages.map(({ route, from, failed, slow }) => [
    route,
    clockTime(from),
    formatNumber(failed),
    formatNumber(slow),
  ]);
  return (
    <div class="panel">
      <h3>{headingOf(account)}</h3>
      <p>{account.story}</p>
      {rows.length > 1 && (
        <Table
          label={`The pages that waited from ${account.from}`}
          head={['page', 'waited from', 'failed', 'slow']}
          rows={rows}
        />
      )}
      {timeline && <LogCharts timeline={timeline} />}
    </div>
  );
}

export function PostmortemPage({
  summary,
  impact,
  findings,
  advice,
  episodes,
  episode_count,
  timeline,
  comparison,
  records,
  span,
  notes,
}: Postmortem) {
  const compared = comparison?.figures.map(({ metric, observed, simulated }) => [
    metric,
    formatMetric(metric, observed),
    formatMetric(metric, simulated),
  ]);
  return (
    <main class="postmortem">
      <h1>What happened</h1>
      <p class="verdict">
        {impact ? impact.sentences.join(' ') : `The log shows no period of errors or slow requests. ${summary}`}
      </p>
      {timeline && <LogCharts timeline={timeline} isWide />}
      {findings.length > 0 && <h2>The cause, and what to change</h2>}
      {findings.map((finding) => (
        <FindingPanel key={finding.summary} {...finding} />
      ))}
      {episodes.length > 0 && (
        <h2>
          {episode_count > episodes.length
            ? `The worst ${episodes.length} of ${formatNumber(episode_count)} episodes`
            : 'Each episode'}
        </h2>
      )}
      {episodes.map((episode) => (
        <EpisodePanel key={episode.from} {...episode} />
      ))}
      {comparison && (
        <>
          <h2>The incident in a simulation</h2>
          <p>{comparison.sentence}</p>
          <Table
            label="The log beside the simulation"
            head={['figure', 'observed', 'simulated']}
            rows={compared ?? []}
          />
        </>
      )}
      {advice.length > 0 && <h2>What the log cannot tell</h2>}
      {advice.map((doubt) => (
        <FindingPanel key={doubt.summary} {...doubt} />
      ))}
      <p class="muted">
        stampede diagnose made this report from {plural(records, 'request')} between {dateAndTime(span.from)} and{' '}
        {dateAndTime(span.to)} UTC. {notes.join(' ')} Each request is counted at the time when it arrived. It counts as
        failed if it got a 5xx or its client hung up, and as slow if it took far longer than is normal for its page.
      </p>
    </main>
  );
}
