import { indentWithTab } from '@codemirror/commands';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import type { Extension } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { basicSetup } from 'codemirror';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';

interface CodeEditorProps {
  label: string;
  code: string;
  /** The language and its help. It is read once. */
  language: Extension;
  fault?: { line?: number; error: string };
  onInput(code: string): void;
  onSubmit(): void;
}

// The page's own colours, so that it follows light and dark.
const theme = EditorView.theme({
  '&': { height: '100%' },
  '&.cm-focused': { outline: '3px solid var(--best)' },
  '.cm-scroller': { fontFamily: 'ui-monospace, monospace' },
  '.cm-cursor': { borderLeftColor: 'var(--text)' },
  '.cm-gutters, .cm-tooltip, .cm-panels': { background: 'var(--panel)', color: 'var(--muted)', border: 'none' },
  '.cm-tooltip': { color: 'var(--text)', outline: '1px solid var(--other)' },
  '.cm-lintRange-error': { background: 'none', textDecoration: 'underline wavy var(--bad)' },
  '.cm-activeLine, .cm-activeLineGutter': { background: 'transparent' },
  '&.cm-editor .cm-scroller .cm-selectionLayer .cm-selectionBackground': { background: 'var(--line)' },
});
const colours = HighlightStyle.define([
  { tag: tags.keyword, color: 'var(--best)', fontWeight: '600' },
  { tag: tags.definition(tags.propertyName), color: 'var(--best)' },
  { tag: tags.literal, color: 'var(--bad)' },
  { tag: tags.comment, color: 'var(--muted)', fontStyle: 'italic' },
]);

export function CodeEditor(props: CodeEditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | undefined>(undefined);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    // In a shadow root CodeMirror adopts its style sheet, and needs no <style> that the page's policy would refuse.
    const root = (host.current as HTMLElement).attachShadow({ mode: 'open' });
    const submit = () => {
      latest.current.onSubmit();
      return true;
    };
    view.current = new EditorView({
      doc: latest.current.code,
      root,
      parent: root,
      extensions: [
        keymap.of([{ key: 'Mod-Enter', run: submit }, indentWithTab]),
        basicSetup,
        latest.current.language,
        theme,
        syntaxHighlighting(colours),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ 'aria-label': latest.current.label, tabindex: '0' }),
        EditorView.updateListener.of(
          ({ docChanged, state }) => docChanged && latest.current.onInput(state.doc.toString()),
        ),
      ],
    });
    return () => view.current?.destroy();
  }, []);

  // Code from outside, such as a solution, arrives as an edit, so that Undo works on it too.
  useLayoutEffect(() => {
    const doc = view.current?.state.doc;
    if (doc && doc.toString() !== props.code)
      view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: props.code } });
  }, [props.code]);

  useEffect(() => {
    const { state } = view.current as EditorView;
    const { line = 0, error: message = '' } = props.fault ?? {};
    const { from, to } = state.doc.line(Math.min(line || 1, state.doc.lines));
    view.current?.dispatch(setDiagnostics(state, line ? [{ from, to, message, severity: 'error' }] : []));
  }, [props.fault]);

  return <div class="code-editor" ref={host} />;
}
