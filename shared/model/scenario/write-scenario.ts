import { Document, isDocument, type Node, parseDocument, visit } from 'yaml';
import { type Path, withValue } from './patch.ts';
import { cleanedSource, ScenarioText, YAML_OPTIONS } from './scenario-text.ts';

const NO_ALIASES = { aliasDuplicateObjects: false };

/** Indented as it would stand under `variants`. */
export function variantYaml(name: string, patch: object): string {
  return toYaml({ [name]: patch })
    .trimEnd()
    .replace(/^/gm, '  ');
}

/** As a person would write it: a short group of plain values goes on one line. */
function compacted<Tree extends Document | Node>(tree: Tree): Tree {
  visit(tree, {
    Map(_key, map, parents) {
      if (!isDocument(parents.at(-1)) && JSON.stringify(map).length <= 72) map.flow = true;
    },
  });
  return tree;
}

export const toYaml = (content: object) => compacted(new Document(content, NO_ALIASES)).toString({ lineWidth: 0 });

/** A value for one key. Undefined removes the key. */
export type Edit = [path: Path, value: unknown];

/** Changes some values in a scenario's text. It stays YAML or JSON, and keeps its comments unless an edit goes through an alias. */
export function withEdits(text: string, edits: Edit[]): string {
  const { content } = new ScenarioText(text);
  const wanted = edits.reduce((all, [path, value]) => withValue(all, path, value), content) as object;
  if (text.trimStart().startsWith('{')) return `${JSON.stringify(wanted, null, 2)}\n`;
  try {
    const document: Document = parseDocument(cleanedSource(text), YAML_OPTIONS);
    for (const [path, value] of edits) {
      if (value !== undefined)
        document.setIn(path, typeof value === 'object' ? compacted(document.createNode(value, NO_ALIASES)) : value);
      else if (document.hasIn(path)) document.deleteIn(path);
    }
    const edited = document.toString({ lineWidth: 0 });
    if (JSON.stringify(new ScenarioText(edited).content) === JSON.stringify(wanted)) return edited;
  } catch {
    // The path leads through an alias.
  }
  return toYaml(wanted);
}

/** A file that had no variants also gets `as-is`. */
export function withVariant(text: string, name: string, patch: object): string {
  const { variants } = new ScenarioText(text).content as { variants?: object };
  const added = Object.entries({ ...(!variants && { 'as-is': {} }), [name]: patch });
  return withEdits(
    text,
    added.map(([key, value]) => [['variants', key], value]),
  );
}
