import type { CompletionContext, CompletionResult } from '@codemirror/autocomplete';
import { yaml, yamlLanguage } from '@codemirror/lang-yaml';
import { EditorView } from '@codemirror/view';
import { useState } from 'preact/hooks';
import type { ErrorReply } from '../../http/errors.ts';
import { CodeEditor } from '../editor/code-editor.tsx';
import { helpFor, suggestionsAfter } from './schema-help.ts';

const WORD_START = /[\w.%-]*$/;
const HOW_TO_GET_HELP = 'Put the cursor on a key to see what it means. Ctrl+Space lists the keys that fit there.';

function complete({ state, pos, explicit }: CompletionContext): CompletionResult | null {
  const line = state.doc.lineAt(pos);
  const from = line.from + line.text.slice(0, pos - line.from).search(WORD_START);
  if (from === pos && !explicit) return null;
  const { isValue, suggestions } = suggestionsAfter(state.sliceDoc(0, from));
  const hasColon = /^[\w-]*:/.test(state.sliceDoc(pos, line.to));
  const options = suggestions.map(({ label, description }) => ({
    label,
    info: description,
    apply: isValue || hasColon ? label : `${label}: `,
  }));
  return { from, options, validFor: /^[\w-]*$/ };
}

interface ScenarioEditorProps {
  text: string;
  error: ErrorReply | undefined;
  onInput(text: string): void;
  onSubmit(): void;
}

export function ScenarioEditor({ text, error, onInput, onSubmit }: ScenarioEditorProps) {
  const [help, setHelp] = useState<string>();
  const explain = EditorView.updateListener.of(({ state, selectionSet }) => {
    if (!selectionSet) return;
    const { head } = state.selection.main;
    const line = state.doc.lineAt(head);
    const start = line.text.slice(0, head - line.from).search(WORD_START);
    setHelp(helpFor(state.sliceDoc(0, line.from + start), /^[\w-]*/.exec(line.text.slice(start))?.[0] ?? ''));
  });
  const language = [yaml(), yamlLanguage.data.of({ autocomplete: complete }), explain];
  return (
    <>
      <CodeEditor
        label="Scenario"
        code={text}
        language={language}
        fault={error}
        onInput={onInput}
        onSubmit={onSubmit}
      />
      <p class="error scenario-error" role="alert">
        {error?.line && `Line ${error.line}: `}
        {error?.error}
      </p>
      <p class="muted key-help">{help ?? `${HOW_TO_GET_HELP} Esc and then Tab leaves the editor.`}</p>
    </>
  );
}
