import { indentWithTab } from '@codemirror/commands';
import { javascript } from '@codemirror/lang-javascript';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorView, keymap } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { basicSetup } from 'codemirror';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';

interface CodeEditorProps {
  code: string;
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
  '.cm-activeLine, .cm-activeLineGutter': { background: 'transparent' },
  '&.cm-editor .cm-scroller .cm-selectionLayer .cm-selectionBackground': { background: 'var(--line)' },
});
const colours = HighlightStyle.define([
  { tag: tags.keyword, color: 'var(--best)', fontWeight: '600' },
  { tag: tags.literal, color: 'var(--bad)' },
  { tag: tags.comment, color: 'var(--muted)', fontStyle: 'italic' },
]);

export function CodeEditor(props: CodeEditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | undefined>(undefined);
  const latest = useRef(props);
  latest.current = props;

  useEffect(() => {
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
        javascript(),
        theme,
        syntaxHighlighting(colours),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ 'aria-label': 'Your cache', tabindex: '0' }),
        EditorView.updateListener.of(
          ({ docChanged, state }) => docChanged && latest.current.onInput(state.doc.toString()),
        ),
      ],
    });
    return () => view.current?.destroy();
  }, []);

  // Code from outside, such as a solution, arrives as an edit, which can be undone.
  useLayoutEffect(() => {
    const doc = view.current?.state.doc;
    if (doc && doc.toString() !== props.code)
      view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: props.code } });
  }, [props.code]);

  return <div class="code-editor" ref={host} />;
}
