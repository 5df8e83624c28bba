import { formatMetric } from '../../../../shared/engine/metrics.ts';
import { formatMs, formatNumber, plural } from '../../../../shared/stats/format.ts';
import type { Finding } from '../../verdict.ts';
import type { Diagnosis } from '../diagnose-log.ts';
import { FIRST_SKIPPED } from '../log/read-log.ts';
import type { Comparison } from '../scenario/compare.ts';
import type { Account } from './account.ts';
import { clockTime, headingOf, seriesOf, type Timeline, timelineOf } from './timeline.ts';

class Markup {
  constructor(readonly text: string) {}
}

type Part = Markup | string | number | undefined | false | Part[];

function render(part: Part): string {
  if (Array.isArray(part)) return part.map(render).join('');
  if (part instanceof Markup) return part.text;
  return part === undefined || part === false
    ? ''
    : String(part).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/** Whatever is put in stays text, unless it came from here too. */
const html = (strings: TemplateStringsArray, ...parts: Part[]) =>
  new Markup(String.raw({ raw: strings }, ...parts.map(render)));

/** The page is passed around, and a key's query may hold a token. */
const withoutQueries = (text: string) => text.replace(/\?[^\s"]+/g, '?…');

const STYLE = html`<style>
  body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem; font: 1rem/1.5 system-ui, sans-serif; color: #14181f; overflow-wrap: anywhere }
  figure { display: grid; grid-template-columns: 8.5rem 1fr; gap: 0.3rem 0.5rem; align-items: end; margin: 1rem 0; break-inside: avoid }
  svg { width: 100%; height: 3rem; border-bottom: 1px solid #8b94a1 }
  small, figcaption { color: #555e6b; font-size: 0.85rem }
  small { display: block }
  figcaption { grid-column: 2; display: flex; justify-content: space-between; gap: 1rem }
  .requests { fill: #8b94a1 } .to_origin { fill: #d55e00 } .slow { fill: #e69f00 } .failed { fill: #a8508a }
  table { border-collapse: collapse } th, td { padding: 0.2rem 0.7rem; border-bottom: 1px solid #d8dce2; text-align: right }
  tr > :first-child { text-align: left }
</style>`;

function chart(timeline: Timeline): Markup {
  const { length } = timeline.requests;
  const start = Date.parse(timeline.from);
  const rows = seriesOf(timeline).map(({ name, label, values }) => {
    const top = Math.max(...values);
    const bars = values.map(
      (value, at) => value > 0 && html`<rect x="${at}" y="${top - value}" width="0.9" height="${value}"/>`,
    );
    return html`<span>${label}<small>up to ${formatNumber(top)}</small></span>
      <svg class="${name}" viewBox="0 0 ${length} ${top || 1}" preserveAspectRatio="none" role="img" aria-label="${label}, up to ${top}">${bars}</svg>`;
  });
  return html`<figure>${rows}<figcaption><span>${clockTime(start)}</span><span>by arrival, per ${formatMs(timeline.step_ms)}</span><span>${clockTime(start + length * timeline.step_ms)} UTC</span></figcaption></figure>`;
}

function table(head: string[], rows: Part[][]): Markup {
  return html`<table><tr>${head.map((title) => html`<th>${title}</th>`)}</tr>${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</table>`;
}

function episode(account: Account, timeline: Timeline | undefined): Markup {
  const victims = account.victims.map(({ route, failed, slow }) => [route, formatNumber(failed), formatNumber(slow)]);
  return html`<h3>${headingOf(account)}</h3><p>${withoutQueries(account.story)}</p>${victims.length > 3 && table(['page', 'failed', 'slow'], victims)}${timeline && chart(timeline)}`;
}

const finding = ({ summary, evidence, fix }: Finding) =>
  html`<h3>${withoutQueries(summary)}</h3><p>${evidence}</p><p><b>Fix:</b> ${fix}</p>`;

/** One file with no script, to attach to a postmortem. */
export function postmortemPage({ outcome, scene, incidents }: Diagnosis, comparison: Comparison | undefined): string {
  const { summary, findings, advice, episodes, timeline, records, span, notes } = outcome;
  const compared = comparison?.figures.map(({ metric, observed, simulated }) => [
    metric,
    formatMetric(metric, observed),
    formatMetric(metric, simulated),
  ]);
  const closeUp = (at: number) => (episodes.length > 1 && incidents[at] ? timelineOf(scene, incidents[at]) : undefined);
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>What the access log shows</title>
${STYLE}
<main>
<h1>What the access log shows</h1>
<p><b>${summary}</b> ${plural(records, 'request')} from ${span.from} to ${span.to}. ${notes.filter((note) => !note.startsWith(FIRST_SKIPPED)).join(' ')}</p>
${timeline && chart(timeline)}
${findings.length > 0 && html`<h2>Causes</h2>${findings.map(finding)}`}
${episodes.length > 0 && html`<h2>What happened</h2>${episodes.map((account, at) => episode(account, closeUp(at)))}`}
${comparison && html`<h2>Played again in a simulation</h2><p>${comparison.sentence}</p>${table(['figure', 'observed', 'simulated'], compared ?? [])}`}
${advice.length > 0 && html`<h2>What the log cannot tell</h2>${advice.map(finding)}`}
<small>Made by stampede diagnose. A request failed if it got a 5xx or its client left. It was slow if it took far longer than its page does in calm times.</small>
</main>
</html>
`.text;
}
