export interface CaseActivity {
  kind: 'case';
  id: string;
  params: Record<string, string>;
  /** What the slide calls each variant, in the order of its rows. */
  labels: Record<string, string>;
  /** What stands beside each row: its failed requests, or when it recovered. */
  figure: 'failed' | 'recovery';
  /** The event on the time axis: its mark in the timeline, and the words for it. */
  moment: { mark: string; label: string };
}

export interface AdviceActivity {
  kind: 'advice';
  starter: string;
  /** What the slide calls each defence that it shows. */
  labels: Record<string, string>;
}

export type Activity =
  | { kind: 'join' | 'exercise' | 'wrap-up' }
  | { kind: 'herd'; variant: 'naive' | 'singleflight' }
  | CaseActivity
  | AdviceActivity;

export interface Prediction {
  question: string;
  options: string[];
  /** The positions of the options that are right. */
  right: number[];
  /** One sentence, which the slide shows after the run. Its figures must be among those of the step's `terminal`. */
  lesson: string;
  /** The rest of the explanation, for the attendees' own screens. The same holds for its figures. */
  details: string;
}

export interface WorkshopStep {
  id: string;
  title: string;
  minutes: number;
  activity: Activity;
  /** What everyone needs to know first. */
  story: string;
  prediction?: Prediction;
  /** For the presenter alone. */
  notes: string;
  /** The same without a browser. Each code span in `see` must be in the command's output. */
  terminal: { command: string; see: string };
}

export function answerOf({ options, right }: Prediction): string {
  const [first, ...others] = right.map((option) => options[option] as string);
  return [first, ...others.map((text) => text.toLowerCase())].join(', or ');
}
