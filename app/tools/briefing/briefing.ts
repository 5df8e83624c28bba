import type { Report } from '../../../shared/engine/report.ts';
import type { Advice } from '../advise/advice.ts';
import type { SafeRegion } from '../advise/safe-region.ts';
import type { Postmortem } from '../diagnose/incident/postmortem.ts';
import type { CaseDescription } from '../runs/case-description.ts';
import type { Diagram } from './diagram.ts';

/** All that a report page shows. */
export interface Briefing {
  description: CaseDescription;
  result: Report | Report[] | Advice;
  /** The parameter that several reports differ in. */
  swept?: string;
  /** Some cases need more than a scenario can describe, and have neither of these. */
  scenario?: string;
  diagram?: Diagram;
  region?: SafeRegion;
  command: string;
}

/** What one page is about: a run or advice, or an access log. */
export type PageContent = Briefing | { postmortem: Postmortem };

/** The files of the build that `briefingPage` takes. */
export const PAGE_PARTS = ['report.js', 'report.css'];

/** A self-contained HTML page. The user's text is embedded as JSON with every "<" escaped, so it cannot open a tag. */
export function briefingPage(content: PageContent, [script, style]: string[]): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>stampede-lab</title>
<style>${style}</style>
<body>
<noscript>This report needs JavaScript, but no network.</noscript>
<script type="application/json" id="briefing">${JSON.stringify(content).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</html>
`;
}
