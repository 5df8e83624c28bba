import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  type Node,
  type Pair,
} from 'yaml';
import { quote } from '../../params/input-error.ts';
import { formatNumber } from '../../stats/format.ts';

/** Room for the longest file to repeat all of itself in each variant. */
const MAX_EXPANDED_CHARACTERS = 3_000_000;
/** No key of a scenario is ten levels down, but a chain of merges adds a level for each link. */
const MAX_DEPTH = 100;

export const TOO_DEEP = `The lists or groups here are nested more than ${MAX_DEPTH} levels deep, which is the limit. Check the brackets and the indentation.`;
const TOO_LONG = `With its aliases written out, the scenario would be over ${formatNumber(MAX_EXPANDED_CHARACTERS)} characters, which is the limit. Use fewer aliases of aliases.`;

/** A node whose aliases are resolved, with the size that it would have if they were written out. */
interface Expanded {
  node: unknown;
  characters: number;
  levels: number;
}

const lengthOf = ({ range }: Node) => (range ? range[1] - range[0] : 0);

/**
 * Puts each alias's target in its place, and refuses a tree that is too big or too deep, or that repeats a key. It
 * takes one pass. The yaml package's own checks take quadratic time, and do not count aliases of empty lists.
 */
export function resolveTree(document: Document, refuse: (problem: string, at: Node) => never): void {
  /** An anchor has no entry of its own until its node has ended. */
  const anchors = new Map<string, Expanded | 'open'>();
  let added = 0;

  function expand(node: unknown, depth: number): Expanded {
    if (!isNode(node)) return { node, characters: 0, levels: 0 };
    const expanded = isAlias(node) ? targetOf(node.source, node) : expandInPlace(node, depth);
    if (depth + expanded.levels > MAX_DEPTH) refuse(TOO_DEEP, node);
    return expanded;
  }

  function targetOf(name: string, alias: Node): Expanded {
    const target = anchors.get(name);
    if (!target) refuse(`The alias ${quote(`*${name}`)} has no anchor above it. Add one, or quote the value.`, alias);
    if (target === 'open')
      refuse(`The alias ${quote(`*${name}`)} is circular: it is inside its own anchor. Move it outside.`, alias);
    added += target.characters;
    if (added > MAX_EXPANDED_CHARACTERS) refuse(TOO_LONG, alias);
    return target;
  }

  function expandInPlace(node: Exclude<Node, { source: string }>, depth: number): Expanded {
    const { anchor } = node;
    const addedBefore = added;
    let levels = 0;
    const child = (inner: unknown) => {
      // On the way down too, so that this recursion has a bound.
      if (depth === MAX_DEPTH) refuse(TOO_DEEP, node);
      const expanded = expand(inner, depth + 1);
      levels = Math.max(levels, expanded.levels + 1);
      return expanded.node;
    };
    const keys = new Set<unknown>();
    const pair = (item: Pair) => {
      const written = item.key as Node;
      item.key = child(written);
      if (isCollection(item.key))
        refuse('A key must be a name, and this is a list or a group. Check the brackets.', written);
      const name = isScalar(written) ? written.value : written;
      if (keys.has(name)) refuse(`The key ${quote(String(name))} appears twice here. Remove one of them.`, written);
      keys.add(name);
      item.value = child(item.value);
      // The yaml package reads << as a symbol.
      if (typeof name === 'symbol' && !(isSeq(item.value) ? item.value.items : [item.value]).every(isMap))
        refuse('"<<" needs an alias of a group of keys, as in "<<: *defaults".', written);
      return item;
    };

    if (anchor) anchors.set(anchor, 'open');
    if (isCollection(node)) node.items = node.items.map((item) => (isPair(item) ? pair(item) : child(item)));
    const expanded = { node, characters: lengthOf(node) + added - addedBefore, levels };
    // If a node inside this one reused the anchor's name, the inner node keeps it.
    if (anchor && anchors.get(anchor) === 'open') anchors.set(anchor, expanded);
    return expanded;
  }

  expand(document.contents, 0);
}
