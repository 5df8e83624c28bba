import type { YAMLError } from 'yaml';

/** Explains a parser error to someone who does not know YAML's grammar. `lines` is the text, and `line` counts from 1. */
export function explainYamlError({ code, message }: YAMLError, lines: string[], line: number): string {
  const text = lines[line - 1] ?? '';
  if (lines.length === 1 && !text.startsWith('{'))
    return 'The text has no line breaks, and each key needs a line of its own. With curl, use --data-binary.';
  if (/:\s*>/.test(text)) return 'A value cannot begin with ">". Put a comparison in quotes, as in \'>= 99%\'.';
  if (code === 'TAB_AS_INDENT') return 'This line is indented with a tab. Use spaces.';
  const isItem = /^\s*- /.test(text);
  if (/^Implicit (map )?keys/.test(message) && !isItem && !/:\s/.test(text))
    return 'This line needs a colon and a space between its key and its value, as in "rps: 900".';
  if (message.startsWith('Nested mappings')) {
    return /:\s.*:\s/.test(text)
      ? 'This line has two colons. If the second is part of a text, put that text in quotes. Otherwise give each key a line of its own, or use braces, as in "retry: { times: 2 }".'
      : `This key has a value, so the next line cannot be indented under it. Indent line ${line + 1} to match line ${line}.`;
  }
  const unclosed = /^Flow (?:map|sequence) .*end with a (.)/.exec(message)?.[1];
  if (unclosed)
    return `A "${unclosed}" is missing before this point. Add it, or indent the lines that belong inside it.`;
  if (
    code === 'BAD_INDENT' ||
    /^(A block sequence|Sequence item)/.test(message) ||
    (isItem && message.startsWith('Implicit'))
  )
    return 'This line does not line up with those above it. Give the keys of one group the same indentation, and start each item of a list with "- ".';
  if (code === 'BLOCK_IN_FLOW' || /^(Missing ,|Implicit)/.test(message))
    return 'A comma is missing near here. Between braces, put a comma before each further key, as in "{ at: 10s, do: flush }".';
  if (message.startsWith('Missing closing'))
    return 'A quotation mark before this point is never closed. Add the closing one.';
  if (message.startsWith('Comments must')) return 'A comment needs a space before its "#".';
  if (code === 'BAD_SCALAR_START' || code === 'TAG_RESOLVE_FAILED' || code === 'BAD_DQ_ESCAPE')
    return 'This value has a character that means something in YAML. Put the value in single quotes.';
  if (code === 'UNEXPECTED_TOKEN')
    return 'This line has something extra, such as a bracket or a comma too many. Remove it, or if it is part of a text, put that text in quotes.';
  return `This line is not valid YAML. ${message}.`;
}
