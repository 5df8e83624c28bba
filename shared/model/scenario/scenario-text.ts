import { Document, isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments } from 'yaml';
import type { Path } from './patch.ts';
import { explainYamlError } from './yaml-errors.ts';
import { resolveTree, TOO_DEEP } from './yaml-tree.ts';

export const MAX_SCENARIO_BYTES = 100_000;

/** A fault in a scenario, at a line of its text. */
export class ScenarioTextError extends Error {
  override name = 'ScenarioTextError';

  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

/** A value such as 200,000. Between braces YAML would end it at the comma. */
const GROUPED_NUMBER = /(?:^|:)[ \t]*[1-9]\d{0,2}(?:,\d{3})+(?=(?:\.\d+)? ?(?:ms|s|m|h|d)?[ \t]*(?:[,}#]|$))/gm;

/** `resolveTree` looks for repeated keys. */
export const YAML_OPTIONS = { merge: true, uniqueKeys: false, prettyErrors: false, logLevel: 'silent' } as const;

/** Normalises line endings, the no-break spaces that come with text copied from a web page, and thousands separators. */
export const cleanedSource = (text: string) =>
  text
    .replace(/\r\n?/g, '\n')
    .replaceAll('\u00A0', ' ')
    .replace(GROUPED_NUMBER, (number) => number.replaceAll(',', '_'));

/** A scenario's YAML or JSON, which knows the line of each key. */
export class ScenarioText {
  readonly content: unknown;
  readonly #document: Document;
  readonly #lines = new LineCounter();

  constructor(text: string) {
    const source = cleanedSource(text);
    const refuse = (problem: string, offset = 0): never => {
      throw new ScenarioTextError(problem, this.#lines.linePos(offset).line);
    };
    const [first = new Document(null), ...others] = this.#parse(source);
    this.#document = first;
    const second = others.find(({ contents }) => !isScalar(contents) || contents.value !== null);
    if (second)
      refuse(
        'A second YAML document begins here, but a scenario must be a single document. Remove the "---".',
        second.range[0],
      );
    const [fault] = [...this.#document.errors, ...this.#document.warnings];
    if (fault?.code === 'RESOURCE_EXHAUSTION') refuse(TOO_DEEP, fault.pos[0]);
    if (fault)
      refuse(explainYamlError(fault, source.split('\n'), this.#lines.linePos(fault.pos[0]).line), fault.pos[0]);
    resolveTree(this.#document, (problem, { range }) => refuse(problem, range?.[0]));
    try {
      // Through JSON, so that only plain values are left.
      this.content = JSON.parse(
        JSON.stringify(this.#document.toJS(), (_key, member) => (member === Infinity ? 'unlimited' : member)),
      );
    } catch (error) {
      throw new ScenarioTextError(`${(error as Error).message.split('\n')[0]}.`);
    }
  }

  /** The line of the last key of the path that the text has, and how many steps of the path that is. */
  locate(path: Path): { line: number; depth: number } {
    let node: unknown = this.#document.contents;
    let [offset, depth] = [isNode(node) ? (node.range?.[0] ?? 0) : 0, 0];
    for (const step of path) {
      const pair = isMap(node)
        ? node.items.find(({ key }) => isScalar(key) && String(key.value) === String(step))
        : undefined;
      const named = isSeq(node) ? node.items[Number(step)] : pair?.key;
      if (!isNode(named)) break;
      offset = named.range?.[0] ?? offset;
      node = pair ? pair.value : named;
      depth++;
    }
    return { line: this.#lines.linePos(offset).line, depth };
  }

  #parse(source: string): Document.Parsed[] {
    try {
      return parseAllDocuments(source, { ...YAML_OPTIONS, lineCounter: this.#lines });
    } catch (error) {
      // The parser returns its other errors in a list, but throws when it overflows the stack.
      throw error instanceof RangeError ? new ScenarioTextError(TOO_DEEP, this.#lines.lineStarts.length) : error;
    }
  }
}
